/* What generated code does that no product can show: its prefetches, and its folding. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#include <cmocka.h>

#include "harness/base/memory.h"
#include "tests/unit/gemm_examples.h"
#include "variants/gemm/generate/generate.h"
#include "variants/gemm/generate/generator.h"
#include "variants/gemm/plan.h"

static struct {
    unsigned char *bytes;
    size_t size;
} code;

static void *map_code(size_t size)
{
    code.size = size;
    code.bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(code.bytes, MAP_FAILED);
    return code.bytes;
}

typedef struct {
    size_t count;
    int32_t offsets[64];
} prefetches;

/* Those from one pointer into one cache, in the order of the code. Each is 0f 18, a byte for the
 * cache and the register, and an offset. */
static prefetches prefetches_on(tb_machine machine, gemm_tuning tuning, gemm_problem problem,
                                gemm_blocking blocking, x86_cache into, int operand)
{
    machine.scratch = map_code;
    assert_non_null(gemm_generate(&problem, blocking, &tuning, &machine));
    const unsigned char opcode[] = {0x0f, 0x18,
                                    (unsigned char)(0x80 | into << 3 | pointers[operand])};
    prefetches found = {0};
    for (size_t at = 0; at + sizeof opcode + sizeof(int32_t) <= code.size; at++)
        if (memcmp(code.bytes + at, opcode, sizeof opcode) == 0) {
            assert_in_range(found.count, 0, COUNT_OF(found.offsets) - 1);
            memcpy(&found.offsets[found.count++], code.bytes + at + sizeof opcode, sizeof(int32_t));
        }
    munmap(code.bytes, code.size);
    return found;
}

static prefetches prefetches_in(gemm_problem problem, gemm_blocking blocking, x86_cache into,
                                int operand)
{
    return prefetches_on(zen, (gemm_tuning){0}, problem, blocking, into, operand);
}

static void assert_evenly_spaced(prefetches found, size_t count, size_t first, size_t step)
{
    assert_int_equal(found.count, count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(found.offsets[i], first + i * step);
}

/* One tile, a line wide, of a B whose rows are `pitch` bytes apart. Beyond 20 steps, it loops. */
static gemm_problem one_tile(size_t k, size_t pitch)
{
    gemm_problem part = product(1, 4, 16, k);
    part.b.row = part.c.row = (ptrdiff_t)pitch;
    return part;
}

static gemm_blocking going_down(size_t depth, size_t lead)
{
    return (gemm_blocking){
        .depth = depth, .share_rows = 4, .way = GEMM_READS_DOWN, .down_lead = lead};
}

static void a_tile_prefetches_down_its_columns_and_then_the_top_of_the_next_tile(void **state)
{
    (void)state;
    for (size_t lead = 4; lead <= 12; lead += 4) {
        prefetches found = prefetches_in(one_tile(16, 1200), going_down(16, lead), X86_L1, B);
        assert_int_equal(found.count, 16);
        for (size_t step = 0, ahead = lead; step < 16; step++, ahead++)
            assert_int_equal(found.offsets[step], ahead % 16 * 1200 + ahead / 16 * 64 + 63);
    }
    gemm_blocking plain = {.depth = 16, .share_rows = 4};
    assert_int_equal(prefetches_in(one_tile(16, 1200), plain, X86_L1, B).count, 0);
}

static void a_tile_with_a_loop_wraps_after_it(void **state)
{
    (void)state;
    enum { PITCH = 1200, LOOPED_STEPS = 52, LEAD = 8 };
    prefetches found = prefetches_in(one_tile(64, PITCH), going_down(64, LEAD), X86_L1, B);
    assert_int_equal(found.count, 64 - LOOPED_STEPS + GEMM_KU);
    for (size_t row = 0; row < LEAD; row++) /* the loop has moved the pointer down */
        assert_int_equal(found.offsets[found.count - LEAD + row] + LOOPED_STEPS * PITCH,
                         row * PITCH + 64 + 63);
}

static void short_rows_are_prefetched_on_into_the_next_block(void **state)
{
    (void)state;
    gemm_blocking down = going_down(16, 8);
    assert_int_equal(prefetches_in(one_tile(32, 400), down, X86_L1, B).offsets[8], 16 * 400 + 63);
    assert_int_equal(prefetches_in(one_tile(32, 1200), down, X86_L1, B).offsets[8], 64 + 63);
}

static void rows_that_share_a_line_are_prefetched_once(void **state)
{
    (void)state;
    const size_t cases[][2] = {{4, 4}, {8, 8}, {9, 16}}; /* columns; prefetches for 16 rows */
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem narrow = product(1, 4, cases[i][0], 16);
        assert_int_equal(prefetches_in(narrow, going_down(16, 8), X86_L1, B).count, cases[i][1]);
    }
}

static void a_tile_that_reads_along_prefetches_a_later_line_of_each_row(void **state)
{
    (void)state;
    gemm_blocking along = {.depth = 8, .share_rows = 4, .way = GEMM_READS_ALONG};
    assert_evenly_spaced(prefetches_on(zen5, follows_strides, one_tile(16, 4092), along, X86_L1, B),
                         16, 64, 4092);
    assert_evenly_spaced(prefetches_in(one_tile(16, 4092), along, X86_L1, B), 16, 256, 4092);
    assert_int_equal(prefetches_in(one_tile(16, 4092), along, X86_L2, AHEAD).count, 0);
}

static void a_plain_block_prefetches_the_one_below_it_or_else_the_one_beside_it(void **state)
{
    (void)state;
    gemm_blocking blocks = {.depth = 8, .share_rows = 4};
    assert_evenly_spaced(prefetches_in(one_tile(16, 1200), blocks, X86_L2, AHEAD), 8, 9600, 1200);
    assert_int_equal(prefetches_in(one_tile(8, 1200), blocks, X86_L2, AHEAD).count, 0);
    blocks.fetches_beside = true;
    assert_evenly_spaced(prefetches_in(one_tile(8, 1200), blocks, X86_L2, AHEAD), 8, 64, 1200);
}

static void in_stages_a_block_goes_into_l2_and_then_its_lines_into_l1(void **state)
{
    (void)state;
    gemm_blocking stages = going_down(8, 4);
    assert_int_equal(prefetches_in(one_tile(16, 1200), stages, X86_L2, AHEAD).count, 0);
    stages.way = GEMM_READS_IN_STAGES;
    assert_evenly_spaced(prefetches_in(one_tile(16, 1200), stages, X86_L2, AHEAD), 8, 9600, 1200);
    prefetches lines = prefetches_in(one_tile(16, 1200), stages, X86_L1, B);
    assert_int_equal(lines.count, 16);
    assert_int_equal(lines.offsets[0], 4 * 1200 + 63);
}

/* For one tile, whose B is a copy of columns that adjoin. */
static prefetches prefetches_of_given_b(size_t k, size_t depth, gemm_b_fetcher fetcher)
{
    gemm_blocking blocking = {
        .depth = depth, .share_rows = 4, .given_b_column = 4 * (ptrdiff_t)k, .b_fetcher = fetcher};
    return prefetches_in(one_tile(k, 64), blocking, X86_L2, AHEAD);
}

static void tiles_prefetch_each_line_of_the_b_that_the_next_task_transposes(void **state)
{
    (void)state;
    assert_evenly_spaced(prefetches_of_given_b(16, 16, GEMM_TILES_FETCH), 16, 4096, 64);
    assert_evenly_spaced(prefetches_of_given_b(16, 8, GEMM_TILES_FETCH), 16, 4096, 64);
    assert_int_equal(prefetches_of_given_b(16, 16, GEMM_NO_FETCHER).count, 0);
    assert_int_equal(prefetches_of_given_b(200, 200, GEMM_TILES_FETCH).offsets[0], 200 * 64);
}

static void a_and_c_but_not_b_go_into_l1_where_the_cpu_is_quicker_so(void **state)
{
    (void)state;
    const struct {
        gemm_problem problem;
        gemm_blocking blocking;
        int operand;
    } cases[] = {
        {product(1, 6, 16, 64), {.depth = 64, .share_rows = 100000}, AHEAD}, /* a far A */
        {product(1, 4, 32, 2), {.depth = 2, .share_rows = 100000}, C},
    };
    const gemm_tuning into_l1 = {.fetches_into_l1 = true};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = cases[i].problem;
        gemm_blocking blocking = cases[i].blocking;
        size_t usual = prefetches_in(problem, blocking, X86_L2, cases[i].operand).count;
        assert_true(usual > 0);
        assert_int_equal(
            prefetches_on(zen, into_l1, problem, blocking, X86_L1, cases[i].operand).count, usual);
        assert_int_equal(
            prefetches_on(zen, into_l1, problem, blocking, X86_L2, cases[i].operand).count, 0);
    }
    gemm_blocking blocks = {.depth = 8, .share_rows = 4};
    assert_int_equal(prefetches_on(zen, into_l1, one_tile(16, 4096), blocks, X86_L2, AHEAD).count,
                     8);
}

static void a_shallow_tile_prefetches_the_tile_below_it_if_c_is_beyond_l2(void **state)
{
    (void)state;
    gemm_blocking far = {.depth = 8, .share_rows = 10000}, near = {.depth = 8, .share_rows = 1000};
    assert_evenly_spaced(prefetches_in(one_tile(8, 1200), far, X86_L2, C), 4, 4800, 1200);
    assert_int_equal(prefetches_in(one_tile(8, 1200), near, X86_L2, C).count, 0);
}

static void
a_long_row_of_c_is_prefetched_along_unless_it_comes_from_memory_and_l2_holds_it(void **state)
{
    (void)state;
    gemm_problem wide = product(1, 4, 2400, 1);
    gemm_blocking in_l3 = {.depth = 1, .share_rows = 1000, .c_is_near = true},
                  far = {.depth = 1, .share_rows = 3000};
    prefetches along = prefetches_in(wide, in_l3, X86_L1, C);
    assert_int_equal(along.count, 8); /* a tile has four rows of a line and a half */
    for (size_t i = 0; i < along.count; i++)
        assert_int_equal(along.offsets[i], i / 2 * 9600 + 256 + i % 2 * 64);
    assert_int_equal(prefetches_in(wide, in_l3, X86_L2, C).count, 0);
    assert_int_equal(prefetches_in(wide, far, X86_L1, C).count, 0);
    assert_int_equal(prefetches_in(wide, far, X86_L2, C).offsets[0], 4 * 9600);
    assert_int_equal(prefetches_in(product(1, 4, 3000, 1), far, X86_L1, C).offsets[0], 256);
    assert_int_equal(prefetches_in(product(1, 4, 3000, 1), far, X86_L2, C).count, 0);
}

static void a_tile_prefetches_the_addend_below_it_if_that_and_c_exceed_l2(void **state)
{
    (void)state;
    gemm_problem part = one_tile(8, 1200);
    part.has_epilogue = part.has_addend = true;
    part.addend = (gemm_matrix){NULL, 1600, 4};
    gemm_blocking far = {.depth = 4, .share_rows = 200}, near = {.depth = 4, .share_rows = 100};
    assert_evenly_spaced(prefetches_in(part, far, X86_L2, ADDEND), 4, 6400, 1600);
    assert_int_equal(prefetches_in(part, near, X86_L2, ADDEND).count, 0);
}

static void a_cpu_that_follows_strides_prefetches_one_of_those_rows_in_each_turn(void **state)
{
    (void)state;
    const size_t cases[][2] = {{100, 1}, {8, 4}}; /* the second has no loop */
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem part = one_tile(cases[i][0], 1200);
        part.has_epilogue = part.has_addend = true;
        part.addend = (gemm_matrix){NULL, 1600, 4};
        gemm_blocking far = {.depth = part.k, .share_rows = 200};
        assert_evenly_spaced(prefetches_on(zen, follows_strides, part, far, X86_L2, ADDEND),
                             cases[i][1], 6400, 1600);
        assert_int_equal(prefetches_in(part, far, X86_L2, ADDEND).count, 4);
    }
}

/* Of a task that is `columns` wide, on a Zen 5. */
static generator tiling_for(gemm_way_to_read way, gemm_problem problem, size_t columns)
{
    return tiling_on(&zen5, follows_strides, way, problem, columns);
}

static generator followed_tiling(gemm_problem problem, size_t columns)
{
    return tiling_for(GEMM_READS_PLAINLY, problem, columns);
}

static void a_cpu_that_follows_strides_prefetches_only_a_far_c(void **state)
{
    (void)state;
    assert_int_equal(followed_tiling(product(1, 2400, 400, 2), 400).fetches_c, C_UNFETCHED);
    assert_int_equal(followed_tiling(product(1, 2400, 2400, 2), 256).fetches_c, C_FETCHED_BELOW);
    /* This task's own columns would fit L2. */
    assert_int_equal(followed_tiling(product(1, 900, 5500, 4), 256).fetches_c, C_FETCHED_BELOW);
}

static void it_leaves_a_far_c_to_the_hardware_for_one_step_or_beside_an_addend(void **state)
{
    (void)state;
    assert_int_equal(followed_tiling(product(1, 2400, 2400, 1), 2400).fetches_c, C_UNFETCHED);
    gemm_problem problem = product(1, 2400, 2400, 4);
    problem.has_epilogue = problem.has_addend = true;
    problem.addend = problem.c;
    generator tiling = followed_tiling(problem, 256);
    assert_int_equal(tiling.fetches_c, C_UNFETCHED);
    assert_true(tiling.fetches_addend);
    assert_int_equal(tiling.mr, 3);
}

static void on_such_a_cpu_a_near_and_shallow_c_has_tiles_of_twelve_sums(void **state)
{
    (void)state;
    const struct {
        size_t m, n, k;
        bool is_small;
    } cases[] = {
        {300, 400, 12, true}, {300, 400, 13, false},                      /* deeper */
        {300, 512, 12, true}, {300, 528, 12, false},                      /* B leaves L1 */
        {512, 512, 4, true},  {513, 512, 4, false},                       /* C leaves L2 */
        {60, 200, 6, true},   {60, 200, 7, false},   {70, 200, 6, false}, /* unaligned */
        {12, 32, 4, true},    {11, 32, 4, false},                         /* too few strips */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        generator tiling =
            followed_tiling(product(1, cases[i].m, cases[i].n, cases[i].k), cases[i].n);
        assert_int_equal(tiling.mr * tiling.nr == 12, cases[i].is_small);
    }
}

static void on_such_a_cpu_long_rows_go_singly_beside_an_addend_for_up_to_four_steps(void **state)
{
    (void)state;
    const size_t cases[][3] = {{256, 4, 1}, {256, 5, 3}, {240, 4, 3}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = product(1, 70, cases[i][0], cases[i][1]);
        problem.has_epilogue = problem.has_addend = true;
        problem.addend = problem.c;
        assert_int_equal(followed_tiling(problem, cases[i][0]).mr, cases[i][2]);
    }
}

static void on_such_a_cpu_a_large_and_shallow_c_has_its_own_tiles(void **state)
{
    (void)state;
    const size_t cases[][5] = {
        {300, 400, 1, 1, 4},   {2400, 256, 1, 1, 4},  {2400, 2400, 1, 6, 4}, /* its rows are cut */
        {2400, 2400, 2, 8, 2},                                               /* prefetched */
        {2400, 400, 2, 3, 4},  {2400, 400, 3, 4, 4},  {2400, 2400, 96, 8, 2},
        {2400, 400, 96, 4, 4}, {2400, 400, 97, 6, 4}, {300, 400, 13, 6, 4}, /* in L2 */
        {2400, 256, 48, 4, 4}, {2400, 256, 64, 8, 2}, /* so many rows of B crowd */
        {2400, 512, 2, 6, 4},                         /* crowded */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const size_t *row = cases[i];
        generator tiling = followed_tiling(product(1, row[0], row[1], row[2]), 256);
        assert_int_equal(tiling.mr, row[3]);
        assert_int_equal(tiling.nr, row[4]);
    }
}

static void
on_such_a_cpu_a_tile_of_one_vector_fills_the_registers_unless_its_rows_crowd(void **state)
{
    (void)state;
    assert_int_equal(followed_tiling(product(1, 300, 14, 500), 14).mr, 30);
    assert_int_equal(followed_tiling(product(1, 300, 14, 512), 14).mr, 16);
    assert_int_equal(followed_tiling(product(1, 300, 14, 1024), 14).mr, 8);
}

static void
on_such_a_cpu_a_crowded_b_takes_wider_tiles_for_few_rows_and_taller_ones_for_more(void **state)
{
    (void)state;
    const size_t widths[] = {15, 10, 7};
    for (size_t m = 1; m <= COUNT_OF(widths); m++)
        assert_int_equal(tiling_for(GEMM_READS_ALONG, product(1, m, 1023, 100), 1023).nr,
                         widths[m - 1]);
    assert_int_equal(followed_tiling(product(1, 16, 1024, 16), 1024).mr, 8);
    assert_int_equal(followed_tiling(product(1, 16, 1088, 16), 1088).mr, 6);
}

static void on_such_a_cpu_few_rows_unroll_a_shallow_b_that_is_beyond_l1(void **state)
{
    (void)state;
    const size_t cases[][4] = {
        {8, 2000, 32, true}, {9, 2000, 32, false}, {8, 2000, 33, false}, {8, 300, 32, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const size_t *row = cases[i];
        assert_int_equal(followed_tiling(product(1, row[0], row[1], row[2]), row[1]).unrolls,
                         row[3]);
    }
}

static void a_narrow_shallow_tile_has_sums_enough_for_the_latency_of_an_fma(void **state)
{
    (void)state;
    for (size_t m = 2; m <= 6; m++) {
        gemm_problem problem = product(1, m, 4800, 11);
        generator self = {.problem = &problem,
                          .depth = problem.k,
                          .share_rows = m,
                          .row_bytes = 4 * problem.n,
                          .widest = 32,
                          .registers = 16};
        generator_choose_tiling(&self, &(gemm_tuning){0}, &zen);
        assert_in_range(least(self.mr, m) * self.nr, 8, 12);
    }
}

static void a_narrow_shallow_tile_is_short_beside_a_crowded_addend(void **state)
{
    (void)state;
    const size_t cases[][3] = {{1024, 4, 1}, {1024, 8, 2}, {1024, 9, 6}, {1000, 8, 6}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = product(1, 300, cases[i][0], cases[i][1]);
        problem.addend = problem.c;
        generator self = {.problem = &problem,
                          .depth = problem.k,
                          .share_rows = problem.m,
                          .row_bytes = 4 * problem.n,
                          .widest = 32,
                          .registers = 15};
        generator_choose_tiling(&self, &(gemm_tuning){0}, &zen);
        assert_int_equal(self.mr, cases[i][2]);
    }
}

/* Of a task that has `k` steps, out of rows of A that have 4000. */
static bool prefetches_a(size_t k, size_t depth)
{
    gemm_problem part = product(1, 800, 8, 4000);
    part.k = k;
    generator self = {.problem = &part,
                      .depth = depth,
                      .share_rows = part.m,
                      .way = GEMM_READS_DOWN,
                      .row_bytes = 32,
                      .widest = 32,
                      .registers = 16};
    generator_choose_tiling(&self, &(gemm_tuning){0}, &zen);
    return self.run == RUN_OF_A;
}

static void a_far_a_is_prefetched_only_by_tiles_that_read_nearly_all_of_it(void **state)
{
    (void)state;
    assert_true(prefetches_a(4000, 4000));
    assert_true(prefetches_a(3990, 3990));
    assert_false(prefetches_a(2000, 2000));
    assert_false(prefetches_a(4000, 128));
}

static void a_tail_is_folded_where_that_saves_more_than_it_costs(void **state)
{
    (void)state;
    const struct {
        size_t m, n, k;
        bool halves_vectors, folds;
    } cases[] = {{36, 36, 36, false, true},    {200, 24, 200, false, true},
                 {200, 25, 200, false, false}, {200, 32, 200, false, false},
                 {2, 20, 400, false, false},   {200, 20, 4, false, false},
                 {200, 24, 200, true, false},  {200, 18, 200, true, true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = product(1, cases[i].m, cases[i].n, cases[i].k);
        gemm_tuning tuning = {.halves_vectors = cases[i].halves_vectors};
        assert_int_equal(gemm_turns_saved_by_folding(&problem, &tuning) > 0, cases[i].folds);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tile_prefetches_down_its_columns_and_then_the_top_of_the_next_tile),
        cmocka_unit_test(a_tile_with_a_loop_wraps_after_it),
        cmocka_unit_test(short_rows_are_prefetched_on_into_the_next_block),
        cmocka_unit_test(rows_that_share_a_line_are_prefetched_once),
        cmocka_unit_test(a_tile_that_reads_along_prefetches_a_later_line_of_each_row),
        cmocka_unit_test(a_plain_block_prefetches_the_one_below_it_or_else_the_one_beside_it),
        cmocka_unit_test(in_stages_a_block_goes_into_l2_and_then_its_lines_into_l1),
        cmocka_unit_test(tiles_prefetch_each_line_of_the_b_that_the_next_task_transposes),
        cmocka_unit_test(a_and_c_but_not_b_go_into_l1_where_the_cpu_is_quicker_so),
        cmocka_unit_test(a_shallow_tile_prefetches_the_tile_below_it_if_c_is_beyond_l2),
        cmocka_unit_test(
            a_long_row_of_c_is_prefetched_along_unless_it_comes_from_memory_and_l2_holds_it),
        cmocka_unit_test(a_tile_prefetches_the_addend_below_it_if_that_and_c_exceed_l2),
        cmocka_unit_test(a_cpu_that_follows_strides_prefetches_one_of_those_rows_in_each_turn),
        cmocka_unit_test(a_cpu_that_follows_strides_prefetches_only_a_far_c),
        cmocka_unit_test(it_leaves_a_far_c_to_the_hardware_for_one_step_or_beside_an_addend),
        cmocka_unit_test(on_such_a_cpu_a_near_and_shallow_c_has_tiles_of_twelve_sums),
        cmocka_unit_test(on_such_a_cpu_long_rows_go_singly_beside_an_addend_for_up_to_four_steps),
        cmocka_unit_test(on_such_a_cpu_a_large_and_shallow_c_has_its_own_tiles),
        cmocka_unit_test(
            on_such_a_cpu_a_tile_of_one_vector_fills_the_registers_unless_its_rows_crowd),
        cmocka_unit_test(
            on_such_a_cpu_a_crowded_b_takes_wider_tiles_for_few_rows_and_taller_ones_for_more),
        cmocka_unit_test(on_such_a_cpu_few_rows_unroll_a_shallow_b_that_is_beyond_l1),
        cmocka_unit_test(a_narrow_shallow_tile_has_sums_enough_for_the_latency_of_an_fma),
        cmocka_unit_test(a_narrow_shallow_tile_is_short_beside_a_crowded_addend),
        cmocka_unit_test(a_far_a_is_prefetched_only_by_tiles_that_read_nearly_all_of_it),
        cmocka_unit_test(a_tail_is_folded_where_that_saves_more_than_it_costs),
    };
    return cmocka_run_group_tests_name("gemm generator", tests, NULL, NULL);
}

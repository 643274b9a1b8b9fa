/* What generated code does that no product can show: its prefetches, and the order of its loads. */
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

static void tiles_prefetch_a_b_in_place_from_where_this_one_ends(void **state)
{
    (void)state;
    gemm_blocking batch = {.depth = 16, .b_fetcher = GEMM_TILES_FETCH};
    assert_evenly_spaced(prefetches_in(one_tile(16, 64), batch, X86_L2, AHEAD), 16, 4096, 64);
    batch.depth = 200;
    assert_int_equal(prefetches_in(one_tile(200, 64), batch, X86_L2, AHEAD).offsets[0], 200 * 64);
}

static void they_then_prefetch_long_rows_of_a_later_a_too(void **state)
{
    (void)state;
    gemm_blocking batch = {.depth = 4, .b_fetcher = GEMM_TILES_FETCH};
    gemm_problem part = one_tile(4, 64);
    part.a.row = 256;
    assert_evenly_spaced(prefetches_in(part, batch, X86_L2, A), 4, 4096, 256 + 4);
    part.a.row = 252;
    assert_int_equal(prefetches_in(part, batch, X86_L2, A).count, 0);
}

static gemm_problem with_crowded_addend(gemm_problem part)
{
    part.has_epilogue = part.has_addend = true;
    part.addend = (gemm_matrix){NULL, 4096, 4};
    return part;
}

static void a_narrow_tile_prefetches_a_crowded_addend_along_its_rows(void **state)
{
    (void)state;
    gemm_problem part = with_crowded_addend(one_tile(8, 4096));
    gemm_blocking near = {.depth = 4, .share_rows = 4}, far = {.depth = 4, .share_rows = 4000};
    assert_evenly_spaced(prefetches_in(part, near, X86_L1, ADDEND), 4, CACHE_LINE, 4096);
    assert_evenly_spaced(prefetches_in(part, far, X86_L1, ADDEND), 4, CACHE_LINE, 4096);
    assert_int_equal(prefetches_in(part, far, X86_L2, ADDEND).count, 0);
}

/* An AVX2 instruction is c4, two more bytes of prefix, its opcode, and a byte for its operands. */
static bool accesses(const unsigned char *instruction, unsigned char opcode, int operand)
{
    return instruction[0] == 0xc4 && instruction[3] == opcode && instruction[4] < 0xc0 &&
           (instruction[4] & 7) == pointers[operand];
}

/* How often a tile of four rows and two vectors adds a term before its first store. */
static size_t early_adds(size_t k, int term, bool has_relu)
{
    enum { ADD = 0x58, STORE = 0x11 };
    tb_machine machine = zen;
    machine.scratch = map_code;
    gemm_problem part = with_crowded_addend(one_tile(k, 4096));
    part.bias.column = sizeof(float);
    part.has_relu = has_relu;
    assert_non_null(gemm_generate(&part, (gemm_blocking){.depth = k}, &(gemm_tuning){0}, &machine));
    size_t adds = 0;
    for (size_t at = 0; at + 4 < code.size && !accesses(code.bytes + at, STORE, C); at++)
        adds += accesses(code.bytes + at, ADD, term);
    munmap(code.bytes, code.size);
    return adds;
}

static void a_tile_adds_its_addend_and_if_shallow_its_bias_before_it_stores(void **state)
{
    (void)state;
    assert_int_equal(early_adds(9, ADDEND, false), 8);
    assert_int_equal(early_adds(49, ADDEND, false), 8);
    assert_int_equal(early_adds(48, BIAS, false), 8);
    assert_int_equal(early_adds(49, BIAS, false), 1);
    assert_int_equal(early_adds(16, BIAS, true), 8);
    assert_int_equal(early_adds(17, BIAS, true), 1);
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
        cmocka_unit_test(tiles_prefetch_a_b_in_place_from_where_this_one_ends),
        cmocka_unit_test(they_then_prefetch_long_rows_of_a_later_a_too),
        cmocka_unit_test(a_narrow_tile_prefetches_a_crowded_addend_along_its_rows),
        cmocka_unit_test(a_tile_adds_its_addend_and_if_shallow_its_bias_before_it_stores),
    };
    return cmocka_run_group_tests_name("gemm generator", tests, NULL, NULL);
}

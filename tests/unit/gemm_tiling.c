/* What the generator chooses: the shape of its tiles, what they prefetch, and their folding. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "harness/base/memory.h"
#include "tests/unit/gemm_examples.h"
#include "variants/gemm/generate/generate.h"
#include "variants/gemm/generate/generator.h"
#include "variants/gemm/plan.h"

/* Of a task that is `columns` wide, on a Zen 5. */
static generator tiling_for(gemm_way_to_read way, gemm_problem problem, size_t columns)
{
    return tiling_on(&zen5, follows_strides, way, problem, columns, problem.k);
}

static generator followed_tiling(gemm_problem problem, size_t columns)
{
    return tiling_for(GEMM_READS_PLAINLY, problem, columns);
}

static void a_cpu_that_follows_strides_prefetches_only_a_far_c(void **state)
{
    (void)state;
    assert_int_equal(followed_tiling(product(1, 2400, 400, 2), 400).fetches_c, UNFETCHED);
    assert_int_equal(followed_tiling(product(1, 2400, 2400, 2), 256).fetches_c, FETCHED_BELOW);
    /* This task's own columns would fit L2. */
    assert_int_equal(followed_tiling(product(1, 900, 5500, 4), 256).fetches_c, FETCHED_BELOW);
    /* Few strips look along long runs. */
    assert_int_equal(followed_tiling(product(1, 128, 90000, 4), 2048).fetches_c, FETCHED_ALONG);
    assert_int_equal(followed_tiling(product(1, 129, 90000, 4), 2048).fetches_c, FETCHED_BELOW);
}

static void it_leaves_a_far_c_to_the_hardware_for_one_step_or_beside_an_addend(void **state)
{
    (void)state;
    assert_int_equal(followed_tiling(product(1, 2400, 2400, 1), 2400).fetches_c, UNFETCHED);
    gemm_problem problem = product(1, 2400, 2400, 4);
    problem.has_epilogue = problem.has_addend = true;
    problem.addend = problem.c;
    generator tiling = followed_tiling(problem, 256);
    assert_int_equal(tiling.fetches_c, UNFETCHED);
    assert_true(tiling.fetches_addend);
    assert_int_equal(tiling.mr, 3);
}

static void on_such_a_cpu_short_rows_of_a_very_shallow_c_need_no_prefetches(void **state)
{
    (void)state;
    assert_false(followed_tiling(product(1, 160000, 58, 6), 58).fetches_c);
    assert_true(followed_tiling(product(1, 160000, 58, 7), 58).fetches_c);
    assert_true(followed_tiling(product(1, 160000, 65, 6), 65).fetches_c);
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

static void on_such_a_cpu_a_narrow_c_has_short_tiles_unless_it_is_deep_or_folded(void **state)
{
    (void)state;
    const size_t cases[][3] = {{28, 28, 7}, {43, 43, 5}, {61, 61, 5}, {28, 65, 14}, {20, 40, 14}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const size_t *row = cases[i];
        assert_int_equal(followed_tiling(product(1, 140, row[0], row[1]), row[0]).mr, row[2]);
    }
}

static void on_such_a_cpu_tiles_that_prefetch_down_b_are_three_vectors_wide(void **state)
{
    (void)state;
    assert_int_equal(tiling_for(GEMM_READS_DOWN, product(1, 24, 1551, 134), 192).nr, 3);
    assert_int_equal(tiling_for(GEMM_READS_PLAINLY, product(1, 24, 1551, 134), 192).nr, 4);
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

static void on_such_a_cpu_one_step_goes_by_single_rows_only_while_b_stays_beside_them(void **state)
{
    (void)state;
    assert_int_equal(followed_tiling(product(1, 14, 6144, 1), 6144).mr, 1);
    assert_int_equal(followed_tiling(product(1, 14, 6160, 1), 6160).mr, 14);
    assert_int_equal(followed_tiling(product(1, 1400, 4080, 1), 4080).mr, 1); /* C is far */
    assert_int_equal(followed_tiling(product(1, 1400, 4200, 1), 4200).mr, 14);
    assert_int_equal(followed_tiling(product(1, 54, 105673, 1), 105673).mr, 14);
}

static void on_such_a_cpu_a_shallow_b_in_l2_has_tiles_of_two_vectors(void **state)
{
    (void)state;
    const size_t cases[][4] = {
        {20, 2151, 10, true}, {20, 1000, 10, false}, /* in L1 */
        {9, 2151, 16, false}, {20, 2151, 17, false}, {20, 9000, 3, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const size_t *row = cases[i];
        generator tiling = followed_tiling(product(1, row[0], row[1], row[2]), row[1]);
        assert_int_equal(tiling.nr == 2, row[3]);
    }
}

static void on_such_a_cpu_up_to_fourteen_rows_pass_over_a_shallow_b_once(void **state)
{
    (void)state;
    const size_t cases[][4] = {
        {1, 5749, 5, true},    {2, 9699, 3, true},    {9, 2151, 15, true},
        {14, 52000, 3, true},  {10, 582896, 5, true}, /* even if C is prefetched */
        {15, 52000, 3, false}, {8, 9011, 2, false},   {2, 3000, 3, false}, /* B is in L1 */
        {8, 8191, 12, false},                                              /* crowded */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const size_t *row = cases[i];
        generator tiling = followed_tiling(product(1, row[0], row[1], row[2]), row[1]);
        assert_int_equal(tiling.nr == 2 && tiling.mr >= row[0], row[3]);
    }
}

static void on_such_a_cpu_tiles_that_read_along_b_are_narrow_if_it_is_beyond_l2(void **state)
{
    (void)state;
    const size_t cases[][3] = {{62091, 10, 2}, {20000, 10, 10}, {32768, 12, 10} /* crowded */};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = product(1, 2, cases[i][0], cases[i][1]);
        assert_int_equal(tiling_for(GEMM_READS_ALONG, problem, problem.n).nr, cases[i][2]);
    }
}

static void on_such_a_cpu_a_block_of_b_beyond_l1_has_no_square_tiles(void **state)
{
    (void)state;
    const size_t cases[][6] = {
        /* the shape; the block's width; the tile */
        {22, 122509, 16, 3072, 10, 2}, {40, 29994, 48, 1024, 10, 2}, {40, 29994, 49, 960, 9, 3},
        {34, 11570, 82, 576, 9, 3},    {22, 122509, 16, 192, 4, 4}, /* in L1 */
        {54, 8191, 32, 1536, 6, 4},                                 /* crowded */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const size_t *row = cases[i];
        generator tiling = tiling_for(GEMM_READS_DOWN, product(1, row[0], row[1], row[2]), row[3]);
        assert_int_equal(tiling.mr, row[4]);
        assert_int_equal(tiling.nr, row[5]);
    }
}

static size_t width_of_fetching_tile(size_t n, size_t columns)
{
    return tiling_on(&zen5, follows_strides, GEMM_READS_PLAINLY, product(1, 20, n, 2000), columns,
                     256)
        .nr;
}

static void on_such_a_cpu_tall_tiles_fetch_the_next_block_of_a_wide_and_uncrowded_b(void **state)
{
    (void)state;
    assert_int_equal(width_of_fetching_tile(2275, 256), 2);
    assert_in_range(width_of_fetching_tile(4096, 256), 3, 6);
    assert_in_range(width_of_fetching_tile(80, 80), 3, 6);
}

static void on_such_a_cpu_a_large_and_crowded_c_has_square_tiles_over_a_copy(void **state)
{
    (void)state;
    const size_t cases[][3] = {
        {2400, 20, 4}, {200, 20, 6}, {2400, 60, 6}}; /* C in L2; B not in L1 */
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = product(1, cases[i][0], 1024, cases[i][1]);
        problem.b.row = 1088; /* of the copy */
        assert_int_equal(followed_tiling(problem, 256).mr, cases[i][2]);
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
    assert_int_equal(followed_tiling(product(1, 16, 1024, 17), 1024).mr, 8);
    assert_int_equal(followed_tiling(product(1, 16, 1088, 17), 1088).mr, 6);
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

/* Of a whole product, on a Zen 3. */
static generator narrow_tiling(gemm_problem problem)
{
    return tiling_on(&zen, (gemm_tuning){0}, GEMM_READS_PLAINLY, problem, problem.n, problem.k);
}

static void a_narrow_shallow_tile_has_sums_enough_for_the_latency_of_an_fma(void **state)
{
    (void)state;
    for (size_t m = 2; m <= 6; m++) {
        gemm_problem problem = product(1, m, 4800, 11);
        generator self = narrow_tiling(problem);
        assert_in_range(least(self.mr, m) * self.nr, 8, 12);
    }
}

static void a_narrow_shallow_tile_is_short_beside_a_crowded_addend(void **state)
{
    (void)state;
    const size_t cases[][3] = {{1024, 1, 2}, {1024, 8, 2}, {1024, 9, 6}, {1000, 8, 6}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = product(1, 300, cases[i][0], cases[i][1]);
        problem.addend = problem.c;
        generator self = narrow_tiling(problem);
        assert_int_equal(self.mr, cases[i][2]);
    }
}

static void narrow_tiles_take_whole_lines_of_a_b_beyond_l1(void **state)
{
    (void)state;
    assert_int_equal(narrow_tiling(product(1, 7, 30, 2048)).nr, 2);
    assert_int_equal(narrow_tiling(product(1, 14, 21, 571)).nr, 3);
    assert_int_equal(narrow_tiling(product(1, 9, 24, 1303)).nr, 3);
}

static void narrow_tiles_are_wider_in_the_thinnest_blocks(void **state)
{
    (void)state;
    gemm_problem problem = product(1, 6, 3071, 16);
    for (size_t depth = 4; depth <= 8; depth += 4)
        assert_int_equal(
            tiling_on(&zen, (gemm_tuning){0}, GEMM_READS_ALONG, problem, problem.n, depth).nr,
            depth == 4 ? 3 : 2);
}

static void a_far_a_has_taller_tiles_if_rows_of_b_are_loaded_in_halves(void **state)
{
    (void)state;
    const size_t cases[][3] = {{5, 700, 8}, {7, 700, 8}, {8, 700, 6}, {7, 1024, 6}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = product(1, 3000, cases[i][0], cases[i][1]);
        generator self = narrow_tiling(problem);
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

static void on_a_zen_5_few_rows_fold_no_tail_beside_one_whole_vector(void **state)
{
    (void)state;
    const size_t cases[][3] = {{8, 23, false}, {9, 23, true}, {3, 18, false},
                               {4, 18, true},  {5, 7, true},  {5, 39, true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = product(1, cases[i][0], cases[i][1], 4000);
        assert_int_equal(gemm_turns_saved_by_folding(&problem, &follows_strides) > 0, cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cpu_that_follows_strides_prefetches_only_a_far_c),
        cmocka_unit_test(it_leaves_a_far_c_to_the_hardware_for_one_step_or_beside_an_addend),
        cmocka_unit_test(on_such_a_cpu_short_rows_of_a_very_shallow_c_need_no_prefetches),
        cmocka_unit_test(on_such_a_cpu_a_near_and_shallow_c_has_tiles_of_twelve_sums),
        cmocka_unit_test(on_such_a_cpu_a_narrow_c_has_short_tiles_unless_it_is_deep_or_folded),
        cmocka_unit_test(on_such_a_cpu_tiles_that_prefetch_down_b_are_three_vectors_wide),
        cmocka_unit_test(on_such_a_cpu_long_rows_go_singly_beside_an_addend_for_up_to_four_steps),
        cmocka_unit_test(on_such_a_cpu_one_step_goes_by_single_rows_only_while_b_stays_beside_them),
        cmocka_unit_test(on_such_a_cpu_a_shallow_b_in_l2_has_tiles_of_two_vectors),
        cmocka_unit_test(on_such_a_cpu_up_to_fourteen_rows_pass_over_a_shallow_b_once),
        cmocka_unit_test(on_such_a_cpu_tiles_that_read_along_b_are_narrow_if_it_is_beyond_l2),
        cmocka_unit_test(on_such_a_cpu_a_block_of_b_beyond_l1_has_no_square_tiles),
        cmocka_unit_test(on_such_a_cpu_tall_tiles_fetch_the_next_block_of_a_wide_and_uncrowded_b),
        cmocka_unit_test(on_such_a_cpu_a_large_and_crowded_c_has_square_tiles_over_a_copy),
        cmocka_unit_test(on_such_a_cpu_a_large_and_shallow_c_has_its_own_tiles),
        cmocka_unit_test(
            on_such_a_cpu_a_tile_of_one_vector_fills_the_registers_unless_its_rows_crowd),
        cmocka_unit_test(
            on_such_a_cpu_a_crowded_b_takes_wider_tiles_for_few_rows_and_taller_ones_for_more),
        cmocka_unit_test(on_such_a_cpu_few_rows_unroll_a_shallow_b_that_is_beyond_l1),
        cmocka_unit_test(a_narrow_shallow_tile_has_sums_enough_for_the_latency_of_an_fma),
        cmocka_unit_test(a_narrow_shallow_tile_is_short_beside_a_crowded_addend),
        cmocka_unit_test(narrow_tiles_take_whole_lines_of_a_b_beyond_l1),
        cmocka_unit_test(narrow_tiles_are_wider_in_the_thinnest_blocks),
        cmocka_unit_test(a_far_a_has_taller_tiles_if_rows_of_b_are_loaded_in_halves),
        cmocka_unit_test(a_far_a_is_prefetched_only_by_tiles_that_read_nearly_all_of_it),
        cmocka_unit_test(on_a_zen_5_few_rows_fold_no_tail_beside_one_whole_vector),
        cmocka_unit_test(a_tail_is_folded_where_that_saves_more_than_it_costs),
    };
    return cmocka_run_group_tests_name("gemm tiling", tests, NULL, NULL);
}

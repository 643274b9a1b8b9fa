/* Where the rules for a Sapphire Rapids differ from those for an Ice Lake. */
#include "harness/base/memory.h"
#include "tests/unit/gemm_plans.h"

static gemm_plan plan_of(const size_t *shape, int threads)
{
    if (!can_generate())
        skip();
    gemm_problem problem = product(1, shape[0], shape[1], shape[2]);
    gemm_tuning tuning = tuning_for(SIMD_SAPPHIRE_RAPIDS);
    return gemm_choose_plan(&problem, &tuning, &xeon, threads);
}

static void a_row_of_one_vector_keeps_avx512(void **state)
{
    (void)state;
    gemm_problem cube = product(1, 16, 16, 16);
    gemm_tuning old = tuning_for(SIMD_ICE_LAKE), new = tuning_for(SIMD_SAPPHIRE_RAPIDS);
    assert_true(generator_prefers_avx2(&cube, &old, &xeon));
    assert_false(generator_prefers_avx2(&cube, &new, &xeon));
}

static void a_tail_is_folded_but_a_lone_one_needs_a_longer_k(void **state)
{
    (void)state;
    const size_t cases[][4] = {{36, 36, 36, 4}, {3000, 4, 10, 1}, {3000, 4, 40, 4}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const size_t *shape = cases[i];
        generator tiling = tiling_on(&xeon, tuning_for(SIMD_SAPPHIRE_RAPIDS), GEMM_READS_PLAINLY,
                                     product(1, shape[0], shape[1], shape[2]), shape[1], shape[2]);
        assert_int_equal(tiling.folding.steps, shape[3]);
    }
}

static void a_narrow_b_keeps_plain_tiles_while_they_reach_the_peak(void **state)
{
    (void)state;
    const size_t cases[][3] = {{4207, 2, 10}, {3000, 8, 20}, {3000, 13, 19}, {3000, 16, 500}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(plan_of(cases[i], 1).strategy, GEMM_GENERATED);
        assert_false(plan_of(cases[i], 1).swapped);
    }
}

static void an_unaligned_b_is_read_in_place(void **state)
{
    (void)state;
    const size_t cases[][4] = {
        {55, 213, 250, GEMM_READS_DOWN},   {256, 1500, 250, GEMM_READS_DOWN},
        {5000, 505, 64, GEMM_READS_DOWN},  {76, 700, 2200, GEMM_READS_IN_STAGES},
        {28, 1500, 1000, GEMM_READS_DOWN}, {48, 5000, 4096, GEMM_READS_DOWN},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_plan plan = plan_of(cases[i], 1);
        assert_int_equal(plan.reading.way, cases[i][3]);
        assert_false(plan.copies_b);
    }
    assert_true(plan_of((size_t[]){257, 213, 250}, 1).copies_b);
}

static void rows_that_lie_whole_pages_apart_are_copied(void **state)
{
    (void)state;
    const size_t cases[][4] = {{50, 4096, 600, GEMM_PANELWISE},  {50, 4096, 2200, GEMM_PACKED},
                               {30, 4096, 2200, GEMM_GENERATED}, {30, 8192, 600, GEMM_PACKED},
                               {50, 1024, 600, GEMM_GENERATED},  {50, 4112, 600, GEMM_GENERATED}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(plan_of(cases[i], 1).strategy, cases[i][3]);
}

static void threads_pack_their_columns_of_a_deep_b(void **state)
{
    (void)state;
    assert_int_equal(plan_of((size_t[]){55, 505, 500}, 2).strategy, GEMM_PACKED);
    assert_int_equal(plan_of((size_t[]){55, 505, 250}, 2).strategy, GEMM_GENERATED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_of_one_vector_keeps_avx512),
        cmocka_unit_test(a_tail_is_folded_but_a_lone_one_needs_a_longer_k),
        cmocka_unit_test(a_narrow_b_keeps_plain_tiles_while_they_reach_the_peak),
        cmocka_unit_test(an_unaligned_b_is_read_in_place),
        cmocka_unit_test(rows_that_lie_whole_pages_apart_are_copied),
        cmocka_unit_test(threads_pack_their_columns_of_a_deep_b),
    };
    return cmocka_run_group_tests_name("gemm_planner_sapphire", tests, NULL, NULL);
}

/* How the GEMM planner divides a product among the threads of a Zen 5. */
#include "harness/base/memory.h"
#include "tests/unit/gemm_plans.h"

static void a_piece_to_steal_has_about_48_rows_or_more(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    gemm_problem problem = product(1, 245, 123, 601);
    const gemm_tuning tuning = {.follows_strides = true, .l2s_share_lines = true};
    assert_int_equal(gemm_choose_plan(&problem, &tuning, &zen5, 2).task.m, 41);
}

static void a_shallow_c_that_the_caches_keep_is_not_stolen(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    gemm_problem kept = product(1, 1000, 200, 48), in_l3 = product(1, 2668, 1548, 6),
                 deep = product(1, 1000, 200, 49), large = product(1, 14400, 600, 6),
                 batch = product(35, 64, 102, 2);
    assert_int_equal(gemm_choose_plan(&kept, &follows_strides, &zen5, 2).parts.m, 2);
    gemm_plan plan = gemm_choose_plan(&in_l3, &follows_strides, &zen5, 2);
    assert_int_equal(plan.tasks_per_claim, plan.tasks);
    plan = gemm_choose_plan(&batch, &follows_strides, &zen5, 2);
    assert_int_equal(plan.tasks_per_claim, plan.tasks);
    assert_true(gemm_choose_plan(&deep, &follows_strides, &zen5, 2).parts.m > 2);
    assert_true(gemm_choose_plan(&large, &follows_strides, &zen5, 2).parts.m > 2);
}

static void threads_go_up_from_a_cut_through_long_rows_of_a_shallow_c(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][4] = {
        {216, 247, 4, true},    {814, 313, 96, true}, {814, 313, 97, false},
        {814, 713, 1, false},   {3000, 69, 4, false}, /* one stream */
        {816, 2695, 11, false},                       /* large */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = product(1, cases[i][0], cases[i][1], cases[i][2]);
        gemm_plan plan = gemm_choose_plan(&problem, &follows_strides, &zen5, 2);
        assert_int_equal(plan.threads, 2);
        assert_int_equal(plan.ascends_from_cuts, cases[i][3]);
        assert_false(gemm_choose_plan(&problem, &(gemm_tuning){0}, &zen5, 2).ascends_from_cuts);
    }
    gemm_problem problem = product(1, 259, 7093, 3); /* large, but short */
    assert_true(gemm_choose_plan(&problem, &follows_strides, &zen5, 2).ascends_from_cuts);
    problem = product(1, 814, 713, 11);
    assert_false(gemm_choose_plan(&problem, &follows_strides, &zen5, 4).ascends_from_cuts);
}

static void threads_divide_the_columns_of_a_shallow_c_with_very_long_rows(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    gemm_problem wide = product(1, 45, 44670, 9);
    assert_int_equal(gemm_choose_plan(&wide, &follows_strides, &zen5, 2).share_rows, 45);
    gemm_problem shorter = product(1, 54, 13294, 4);
    assert_int_equal(gemm_choose_plan(&shorter, &follows_strides, &zen5, 2).threads, 2);
}

static void threads_divide_rows_rather_than_add_up_large_partial_sums(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    gemm_problem wide = product(1, 43, 146, 524), deep = product(1, 12, 40, 20000);
    const gemm_tuning tuning = {.follows_strides = true, .l2s_share_lines = true};
    assert_int_equal(gemm_choose_plan(&wide, &tuning, &zen5, 2).share_rows, 22);
    assert_int_equal(gemm_choose_plan(&deep, &tuning, &zen5, 2).parts.k, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_piece_to_steal_has_about_48_rows_or_more),
        cmocka_unit_test(a_shallow_c_that_the_caches_keep_is_not_stolen),
        cmocka_unit_test(threads_go_up_from_a_cut_through_long_rows_of_a_shallow_c),
        cmocka_unit_test(threads_divide_the_columns_of_a_shallow_c_with_very_long_rows),
        cmocka_unit_test(threads_divide_rows_rather_than_add_up_large_partial_sums),
    };
    return cmocka_run_group_tests_name("gemm planner, Zen 5 threads", tests, NULL, NULL);
}

/* What the planner chooses on a Zen 5 where B's columns are contiguous, as in a dense layer. */
#include "harness/base/memory.h"
#include "tests/unit/gemm_plans.h"

static gemm_plan plan_of(gemm_problem problem)
{
    return gemm_choose_plan(&problem, &follows_strides, &zen5, 1);
}

static void dots_copy_a_in_blocks_that_stay_in_l1(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const struct {
        tb_dtype type;
        size_t m, n, k, depth;
        gemm_reach reach;
    } cases[] = {
        {TB_F32, 4, 768, 3072, 1024, GEMM_WALKING},
        {TB_F32, 20, 128, 2048, 512, GEMM_NEAR},
        {TB_F32, 9, 400, 4608, 672, GEMM_WALKING},
        {TB_F64, 4, 64, 2048, 512, GEMM_NEAR},
        {TB_F16, 4, 4096, 4096, 1024, GEMM_WALKING},
        {TB_F32, 4, 128, 1024, 1024, GEMM_NEAR},
        {TB_F32, 6, 4096, 4096, 4096, GEMM_FAR}, /* one strip waits for memory */
        {TB_F32, 2, 768, 3072, 3072, GEMM_FAR},
        {TB_F32, 1, 1024, 1024, 1024, GEMM_FAR}, /* even from L3 */
        {TB_F32, 9, 28, 2048, 2048, GEMM_NEAR},  /* too few columns pay for a copy */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = layer(cases[i].type, cases[i].m, cases[i].n, cases[i].k);
        gemm_plan plan = plan_of(problem);
        assert_int_equal(plan.strategy, GEMM_DOTS);
        assert_int_equal(plan.depth, cases[i].depth);
        assert_int_equal(plan.copies_a, cases[i].depth < cases[i].k);
        assert_int_equal(plan.reach, cases[i].reach);
        assert_int_equal(gemm_choose_plan(&problem, &(gemm_tuning){0}, &zen5, 1).depth, cases[i].k);
    }
}

static void up_to_three_rows_of_dots_read_long_columns_as_streams_even_from_l2(void **state)
{
    (void)state;
    const size_t cases[][4] = {
        {1, 260, 867, GEMM_FAR},  {3, 411, 309, GEMM_FAR}, {1, 900, 70, GEMM_FAR},
        {2, 900, 70, GEMM_NEAR},  {1, 900, 60, GEMM_NEAR}, /* short columns */
        {4, 181, 188, GEMM_NEAR}, {1, 40, 256, GEMM_NEAR}, /* in L1 */
        {3, 40, 2369, GEMM_NEAR},                          /* in blocks */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = layer(TB_F32, cases[i][0], cases[i][1], cases[i][2]);
        gemm_plan plan = plan_of(problem);
        assert_int_equal(plan.strategy, GEMM_DOTS);
        assert_int_equal(plan.reach, cases[i][3]);
    }
}

static void a_long_batch_of_small_dots_is_not_read_as_streams(void **state)
{
    (void)state;
    gemm_problem problem = layer(TB_F32, 1, 8, 100);
    problem.batch = 200;
    gemm_plan plan = plan_of(problem);
    assert_int_equal(plan.strategy, GEMM_DOTS);
    assert_int_equal(plan.reach, GEMM_NEAR);
}

static void a_lone_dot_product_in_l2_has_narrower_loads(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    gemm_multiply *narrower = gemm_kernels_for(TB_F32, &zen)->dots;
    const size_t cases[][3] = {
        {1, 30000, true}, {1, 6000, false}, {1, 50000, false}, {2, 15000, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = layer(TB_F32, 1, cases[i][0], cases[i][1]);
        assert_int_equal(plan_of(problem).multiply == narrower, cases[i][2]);
        assert_false(gemm_choose_plan(&problem, &(gemm_tuning){0}, &zen5, 1).multiply == narrower);
    }
    gemm_problem batch = product(100, 1, 1, 300);
    assert_int_equal(plan_of(batch).strategy, GEMM_DOTS);
    assert_false(plan_of(batch).multiply == narrower);
}

static void two_columns_of_dots_are_transposed_only_beyond_l1(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    gemm_plan near = plan_of(layer(TB_F32, 6, 2, 495)), beyond = plan_of(layer(TB_F32, 6, 2, 4950));
    assert_true(near.strategy == GEMM_DOTS && !near.swapped);
    assert_true(beyond.strategy == GEMM_DOTS && beyond.swapped);
}

static void dots_over_a_large_a_that_is_not_copied_have_few_rows(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][3] = {{16, 48, 8192}, {24, 12, 4096}, {48, 16, 4096}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = layer(TB_F32, cases[i][0], cases[i][1], cases[i][2]);
        gemm_plan plan = gemm_choose_plan(&problem, &follows_strides, &zen5, 1);
        assert_true(plan.strategy != GEMM_DOTS || plan.problem.m <= 16);
    }
}

/* As a set of bits. */
static unsigned interleaved_rows(tb_dtype type, size_t n, size_t k, const gemm_tuning *tuning)
{
    unsigned rows = 0;
    for (unsigned m = 2; m <= 20; m++) {
        gemm_problem problem = layer(type, m, n, k);
        if (gemm_choose_plan(&problem, tuning, &zen5, 1).strategy == GEMM_INTERLEAVED)
            rows |= 1U << m;
    }
    return rows;
}

static void a_layer_whose_rows_nearly_fill_their_vectors_is_interleaved(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    unsigned usual = 1U << 7 | 1U << 8 | 1U << 11 | 1U << 12 | 1U << 16;
    assert_int_equal(interleaved_rows(TB_F32, 1000, 150, &follows_strides), usual | 1U << 15);
    assert_int_equal(interleaved_rows(TB_F32, 1000, 120, &follows_strides), usual);
    assert_int_equal(interleaved_rows(TB_F64, 1000, 150, &follows_strides), 1U << 8);
    assert_int_equal(interleaved_rows(TB_F32, 1000, 150, &(gemm_tuning){0}), 0);
}

static void so_is_any_of_7_to_16_rows_with_far_and_long_weights(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_int_equal(interleaved_rows(TB_F32, 4096, 4096, &follows_strides),
                     (1U << 17) - (1U << 7));
    assert_false(interleaved_rows(TB_F32, 40000, 200, &follows_strides) & 1U << 13);
    assert_int_equal(interleaved_rows(TB_F32, 4096, 4096, &(gemm_tuning){0}), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dots_copy_a_in_blocks_that_stay_in_l1),
        cmocka_unit_test(up_to_three_rows_of_dots_read_long_columns_as_streams_even_from_l2),
        cmocka_unit_test(a_long_batch_of_small_dots_is_not_read_as_streams),
        cmocka_unit_test(a_lone_dot_product_in_l2_has_narrower_loads),
        cmocka_unit_test(two_columns_of_dots_are_transposed_only_beyond_l1),
        cmocka_unit_test(dots_over_a_large_a_that_is_not_copied_have_few_rows),
        cmocka_unit_test(a_layer_whose_rows_nearly_fill_their_vectors_is_interleaved),
        cmocka_unit_test(so_is_any_of_7_to_16_rows_with_far_and_long_weights),
    };
    return cmocka_run_group_tests_name("gemm planner, layers on a Zen 5", tests, NULL, NULL);
}

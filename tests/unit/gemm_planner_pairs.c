/* When the planner multiplies bf16 in pairs. */
#include "harness/base/memory.h"
#include "tests/unit/gemm_plans.h"

static gemm_problem row_major(size_t m, size_t n, size_t k)
{
    gemm_problem problem = layer(TB_BF16, m, n, k);
    problem.b = (gemm_matrix){NULL, 2 * (ptrdiff_t)n, 2};
    return problem;
}

static gemm_plan plan_for(simd_design design, unsigned extensions, gemm_problem problem)
{
    if (!can_generate())
        skip();
    tb_machine machine = design == SIMD_ICE_LAKE ? xeon : zen5;
    machine.extensions = extensions;
    gemm_tuning tuning = tuning_for(design);
    return gemm_choose_plan(&problem, &tuning, &machine, 1);
}

static gemm_plan zen5_plan(gemm_problem problem)
{
    return plan_for(SIMD_ZEN_5, TB_CPU_AVX512_BF16, problem);
}

static void pairs_need_bf16_and_a_cpu_whose_instruction_is_quick(void **state)
{
    (void)state;
    gemm_problem cube = row_major(512, 512, 512);
    assert_int_equal(zen5_plan(cube).strategy, GEMM_PAIRED);
    assert_int_equal(plan_for(SIMD_ZEN_5, 0, cube).strategy, GEMM_PACKED);
    assert_int_equal(plan_for(SIMD_ICE_LAKE, TB_CPU_AVX512_BF16, cube).strategy, GEMM_PACKED);
    cube.type = TB_F16;
    assert_int_equal(zen5_plan(cube).strategy, GEMM_PACKED);
}

static void a_few_rows_read_a_large_b_in_one_pass(void **state)
{
    (void)state;
    assert_int_equal(zen5_plan(row_major(6, 1024, 1024)).strategy, GEMM_STREAMED);
    assert_int_equal(zen5_plan(row_major(7, 1024, 1024)).strategy, GEMM_PAIRED);
    assert_int_equal(zen5_plan(row_major(6, 256, 256)).strategy, GEMM_PAIRED);
    assert_int_equal(zen5_plan(row_major(8, 4096, 4096)).strategy, GEMM_STREAMED);
    assert_int_equal(zen5_plan(layer(TB_BF16, 8, 4096, 4096)).strategy, GEMM_PAIRED_DOTS);
}

static void a_deep_layer_of_some_rows_takes_paired_dots(void **state)
{
    (void)state;
    const size_t cases[][4] = {
        {2, 768, 768, GEMM_DOTS},           {3, 768, 768, GEMM_PAIRED_DOTS},
        {6, 4096, 4096, GEMM_DOTS},         {7, 4096, 4096, GEMM_PAIRED_DOTS},
        {24, 1500, 2100, GEMM_PAIRED_DOTS}, {24, 3000, 128, GEMM_PAIRED},
        {96, 768, 768, GEMM_PAIRED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = layer(TB_BF16, cases[i][0], cases[i][1], cases[i][2]);
        assert_int_equal(zen5_plan(problem).strategy, cases[i][3]);
        assert_int_not_equal(plan_for(SIMD_ZEN_5, 0, problem).strategy, GEMM_PAIRED_DOTS);
    }
}

static void a_tall_a_takes_them_transposed_if_they_win_clearly(void **state)
{
    (void)state;
    gemm_plan plan = zen5_plan(row_major(703, 10, 1795));
    assert_int_equal(plan.strategy, GEMM_PAIRED_DOTS);
    assert_true(plan.swapped);
    assert_int_equal(zen5_plan(row_major(443, 18, 932)).strategy, GEMM_PAIRED);
}

static void a_short_a_has_shallow_blocks_of_a_row_major_b(void **state)
{
    (void)state;
    assert_int_equal(zen5_plan(row_major(64, 4096, 4096)).depth, 256);
    assert_int_equal(zen5_plan(row_major(65, 4096, 4096)).depth, 1024);
    assert_int_equal(zen5_plan(layer(TB_BF16, 60, 4096, 1024)).depth, 1024);
}

static void a_narrow_last_panel_is_folded_if_enough_work_pays_for_it(void **state)
{
    (void)state;
    assert_true(zen5_plan(row_major(200, 88, 100)).folds_edge);
    assert_false(zen5_plan(row_major(200, 89, 100)).folds_edge);
    assert_false(zen5_plan(row_major(200, 88, 10)).folds_edge);
    assert_false(zen5_plan(row_major(15, 88, 100)).folds_edge);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_need_bf16_and_a_cpu_whose_instruction_is_quick),
        cmocka_unit_test(a_few_rows_read_a_large_b_in_one_pass),
        cmocka_unit_test(a_deep_layer_of_some_rows_takes_paired_dots),
        cmocka_unit_test(a_tall_a_takes_them_transposed_if_they_win_clearly),
        cmocka_unit_test(a_short_a_has_shallow_blocks_of_a_row_major_b),
        cmocka_unit_test(a_narrow_last_panel_is_folded_if_enough_work_pays_for_it),
    };
    return cmocka_run_group_tests_name("gemm_planner_pairs", tests, NULL, NULL);
}

/* Which strategy the GEMM planner chooses on made-up machines. gemm.c runs such plans. The other
 * files named gemm_planner have the copies and blocks, the ways to read B, the sharing among
 * threads, and the rules for single CPUs. */
#include "harness/base/memory.h"
#include "tests/unit/gemm_plans.h"
#include "variants/gemm/pieces.h"

static void a_row_times_a_far_matrix_is_streamed_in_whole_rows(void **state)
{
    (void)state;
    gemm_plan plan = server_plan(1, 3, 4000, 4000, 2);
    assert_int_equal(plan.strategy, GEMM_STREAMED);
    assert_int_equal(plan.reach, GEMM_FAR);
    assert_int_equal(plan.parts.k, 2);
    assert_int_equal(server_plan(1, 1, 1000, 100, 1).reach, GEMM_NEAR);
}

static void with_avx2_very_long_rows_in_l3_are_streamed_in_their_own_order(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_int_equal(plan_on(&zen, 1, 1, 4096, 768, 1).reach, GEMM_NEAR);
    assert_int_equal(plan_on(&zen, 1, 1, 3072, 768, 1).reach, GEMM_FAR);
    assert_int_equal(plan_on(&zen, 1, 1, 4096, 4096, 1).reach, GEMM_FAR);
}

static void with_avx2_a_single_row_prefetches_any_streams_from_beyond_l2(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    gemm_plan plan = plan_on(&zen, 1, 1, 865, 367, 1);
    assert_true(plan.strategy == GEMM_STREAMED && plan.reach == GEMM_FAR);
    gemm_problem half = product(1, 1, 865, 367);
    half.type = TB_F16, half.a.column = half.b.column = half.c.column = 2;
    plan = gemm_choose_plan(&half, &(gemm_tuning){0}, &zen, 1);
    assert_true(plan.strategy == GEMM_STREAMED && plan.reach == GEMM_NEAR);
}

static void one_or_two_full_strips_of_narrow_dots_beat_a_ragged_vector(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_int_equal(plan_on(&zen, 1, 535, 6, 667, 1).strategy, GEMM_DOTS);
    assert_int_equal(plan_on(&zen, 1, 535, 6, 40, 1).strategy, GEMM_GENERATED);
    assert_int_equal(plan_on(&zen, 1, 535, 7, 667, 1).strategy, GEMM_GENERATED);
}

static void with_avx2_short_rows_are_interleaved_if_there_are_enough(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_int_equal(plan_on(&zen, 1, 2000, 1, 2, 1).strategy, GEMM_INTERLEAVED);
    assert_int_equal(plan_on(&zen, 1, 2000, 1, 4, 1).strategy, GEMM_INTERLEAVED);
    assert_int_equal(plan_on(&zen, 1, 2000, 2, 4, 1).strategy, GEMM_GENERATED);
    const size_t transposed[][2] = {{200, 4}, {2000, 3}, {20000, 7}};
    for (size_t i = 0; i < sizeof transposed / sizeof *transposed; i++) {
        gemm_plan plan = plan_on(&zen, 1, transposed[i][0], 1, transposed[i][1], 1);
        assert_true(plan.swapped && gemm_code_transposes_b(&plan));
    }
}

static void with_avx512_a_narrow_b_is_interleaved_unless_k_is_short_or_a_is_far(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_int_equal(plan_on(&xeon, 1, 49, 4, 400, 1).strategy, GEMM_INTERLEAVED);
    assert_int_equal(plan_on(&xeon, 1, 1000, 6, 200, 1).strategy, GEMM_INTERLEAVED);
    assert_int_equal(plan_on(&xeon, 1, 1000, 10, 16, 1).strategy, GEMM_GENERATED);
    assert_int_equal(plan_on(&xeon, 1, 8, 10, 200, 1).strategy, GEMM_GENERATED);
    assert_int_equal(plan_on(&xeon, 1, 3000, 2, 3000, 1).strategy, GEMM_DOTS);
    /* But for its folded tail, transposed dots would be quicker. */
    assert_int_equal(plan_on(&zen5, 1, 596, 17, 436, 1).strategy, GEMM_GENERATED);
    assert_int_equal(plan_on(&xeon, 1, 1000, 6, 200, 1).reach, GEMM_NEAR);
    assert_int_equal(plan_on(&xeon, 1, 42, 4, 200000, 1).strategy, GEMM_INTERLEAVED);
    gemm_plan tall = plan_on(&xeon, 1, 20000, 6, 200, 1);
    assert_true(tall.strategy == GEMM_INTERLEAVED && tall.reach == GEMM_FAR);

    gemm_problem short_k = product(1, 800, 6, 16);
    assert_int_equal(plan_on(&zen5, 1, 800, 6, 16, 1).strategy, GEMM_INTERLEAVED);
    assert_int_equal(
        gemm_choose_plan(&short_k, &(gemm_tuning){.halves_vectors = true}, &zen5, 1).strategy,
        GEMM_GENERATED);
}

static gemm_strategy strategy_for_doubles(size_t m, size_t n, size_t k)
{
    gemm_problem problem = product(1, m, n, k);
    problem.type = TB_F64;
    gemm_matrix *matrices[] = {&problem.a, &problem.b, &problem.c};
    for (size_t i = 0; i < 3; i++)
        matrices[i]->row *= 2, matrices[i]->column *= 2;
    return gemm_choose_plan(&problem, &(gemm_tuning){0}, &zen5, 1).strategy;
}

static void with_avx512_up_to_six_columns_of_doubles_are_interleaved(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_int_equal(strategy_for_doubles(300, 4, 100), GEMM_INTERLEAVED);
    assert_int_equal(strategy_for_doubles(300, 6, 100), GEMM_INTERLEAVED);
    assert_int_equal(strategy_for_doubles(300, 7, 100), GEMM_GENERATED);
    assert_int_equal(strategy_for_doubles(300, 4, 9), GEMM_GENERATED);
    assert_int_equal(strategy_for_doubles(300, 1, 5), GEMM_GENERATED);
}

static void with_avx512_short_rows_that_adjoin_are_interleaved_for_one_column(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    gemm_plan plan = plan_on(&xeon, 1, 4000, 1, 3, 1);
    assert_true(plan.multiply && plan.multiply == plan.kernels->short_rows && plan.tasks == 1);
    assert_int_equal(plan_on(&xeon, 1, 2000000, 1, 8, 1).reach, GEMM_FAR);
    assert_int_equal(plan_on(&xeon, 1, 20, 1, 3, 1).strategy, GEMM_GENERATED);
    assert_int_equal(plan_on(&xeon, 1, 4000, 2, 3, 1).strategy, GEMM_GENERATED);
    gemm_problem padded = product(1, 4000, 1, 3);
    padded.a.row = 16;
    assert_int_equal(gemm_choose_plan(&padded, &(gemm_tuning){0}, &xeon, 1).strategy,
                     GEMM_GENERATED);
}

static void with_avx512_a_tall_a_meets_a_b_of_one_panel_in_place(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t in_place[][2] = {{33, 800}, {34, 1500}, {96, 2000}, {40, 20000}},
                 packed[][2] = {{112, 2000}, {64, 10000}, {40, 100000}};
    for (size_t i = 0; i < sizeof in_place / sizeof *in_place; i++) {
        gemm_plan plan = plan_on(&zen5, 1, 3000, in_place[i][0], in_place[i][1], 1);
        assert_true(plan.strategy == GEMM_GENERATED && !plan.swapped);
    }
    for (size_t i = 0; i < sizeof packed / sizeof *packed; i++)
        assert_int_equal(plan_on(&zen5, 1, 3000, packed[i][0], packed[i][1], 1).strategy,
                         GEMM_PACKED);
}

static gemm_reach reach_of_dots(tb_dtype type, size_t m, size_t n, size_t k, int threads)
{
    gemm_problem problem = layer(type, m, n, k);
    gemm_plan plan = gemm_choose_plan(&problem, &(gemm_tuning){0}, &zen, threads);
    assert_true(plan.strategy == GEMM_DOTS && plan.threads == threads);
    return plan.reach;
}

static void dots_prefetch_a_b_that_is_well_beyond_their_l2s(void **state)
{
    (void)state;
    assert_int_equal(reach_of_dots(TB_F16, 4, 4000, 128, 1), GEMM_NEAR);
    assert_int_equal(reach_of_dots(TB_F16, 4, 12000, 128, 1), GEMM_WALKING);
    assert_int_equal(reach_of_dots(TB_F16, 4, 12000, 128, 8), GEMM_NEAR);
    assert_int_equal(reach_of_dots(TB_F16, 4, 18000, 256, 1), GEMM_FAR);
}

static void with_avx2_several_rows_of_dots_do_not_prefetch_from_l3(void **state)
{
    (void)state;
    assert_int_equal(reach_of_dots(TB_F32, 4, 1500, 900, 1), GEMM_NEAR);
    assert_int_equal(reach_of_dots(TB_F32, 6, 600, 2000, 1), GEMM_NEAR);
    assert_int_equal(reach_of_dots(TB_F32, 3, 600, 2000, 1), GEMM_FAR);
    assert_int_equal(reach_of_dots(TB_F32, 4, 9000, 256, 1), GEMM_FAR);
}

static void with_avx2_several_rows_of_dots_prefetch_short_columns_in_order(void **state)
{
    (void)state;
    static const size_t ordered[][3] = {{4, 3000, 256},  {6, 1300, 128},   {8, 2304, 768},
                                        {5, 50000, 384}, {10, 20000, 768}, {6, 5000, 768},
                                        {6, 9000, 64}},
                        others[][3] = {{3, 3000, 256}, {6, 1200, 128}, {5, 9000, 120},
                                       {8, 2304, 800}, {4, 9000, 256}, {6, 6000, 768}};
    for (size_t i = 0; i < sizeof ordered / sizeof *ordered; i++)
        assert_int_equal(reach_of_dots(TB_F32, ordered[i][0], ordered[i][1], ordered[i][2], 1),
                         GEMM_IN_ORDER);
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        assert_int_not_equal(reach_of_dots(TB_F32, others[i][0], others[i][1], others[i][2], 1),
                             GEMM_IN_ORDER);
    assert_int_equal(reach_of_dots(TB_F32, 6, 2400, 128, 2), GEMM_NEAR); /* each has its own L2 */
}

static void with_avx2_a_shallow_layer_is_not_transposed_for_packed_tiles(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    static const size_t cases[][4] = {{16, 11285, 64, GEMM_GENERATED},
                                      {8, 60000, 100, GEMM_GENERATED}, /* nothing would fetch W */
                                      {16, 3072, 768, GEMM_PACKED}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        gemm_problem problem = layer(TB_F32, cases[i][0], cases[i][1], cases[i][2]);
        assert_int_equal(gemm_choose_plan(&problem, &(gemm_tuning){0}, &zen, 1).strategy,
                         cases[i][3]);
    }
}

static void with_avx2_long_columns_of_dots_go_unfetched_up_to_half_of_l3(void **state)
{
    (void)state;
    assert_int_equal(reach_of_dots(TB_F32, 6, 4096, 1024, 1), GEMM_NEAR);
    assert_int_equal(reach_of_dots(TB_F32, 6, 4096, 1000, 1), GEMM_FAR);
    assert_int_equal(reach_of_dots(TB_F32, 6, 4200, 1024, 1), GEMM_FAR);
}

static void one_narrow_strip_of_dots_reads_even_a_near_b_as_streams(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_int_equal(plan_on(&zen, 1, 1000, 1, 256, 1).reach, GEMM_FAR);
    assert_int_equal(reach_of_dots(TB_F32, 3, 200, 256, 1), GEMM_FAR);
    assert_int_equal(reach_of_dots(TB_F16, 2, 400, 256, 1), GEMM_FAR);
    assert_int_equal(reach_of_dots(TB_F16, 3, 400, 256, 1), GEMM_NEAR);
    assert_int_equal(reach_of_dots(TB_F32, 1, 150, 256, 1), GEMM_NEAR); /* small */
    assert_int_equal(reach_of_dots(TB_F32, 3, 300, 256, 2),
                     GEMM_NEAR); /* so is each thread's part */
    assert_int_equal(reach_of_dots(TB_F32, 1, 4000, 31, 1), GEMM_NEAR); /* short columns */
}

static void a_single_row_of_b_is_planned_alike_at_any_stride(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    gemm_problem across = gemm_transposed_problem(product(1, 600000, 3, 1));
    assert_int_equal(gemm_span_of_b(&across), 4 * 600000);
    tb_tensor in[] = {{.dtype = TB_F32, .axes = 2, .shape = {3, 1}, .stride = {1, 1}},
                      {.dtype = TB_F32, .axes = 2, .shape = {1, 600000}, .stride = {1, 1}}};
    tb_call call = {
        .op = "matmul",
        .in = in,
        .inputs = 2,
        .out = {.dtype = TB_F32, .axes = 2, .shape = {3, 600000}, .stride = {600000, 1}}};
    gemm_problem problem = gemm_problem_of(&call);
    assert_int_equal(gemm_choose_plan(&problem, &(gemm_tuning){0}, &zen, 1).reading.way,
                     GEMM_READS_ALONG);
}

static void with_narrow_tiles_a_short_a_takes_a_large_b_panelwise(void **state)
{
    (void)state;
    tb_machine machine = zen;
    machine.isa = TB_PORTABLE;
    gemm_plan plan = plan_on(&machine, 1, 24, 3453, 1337, 2);
    assert_int_equal(plan.strategy, GEMM_PANELWISE);
    assert_int_equal(plan.parts.m, 1);
    assert_in_range(plan.depth * plan.kernels->tile_columns * 4, machine.l1 / 2,
                    machine.l1 * 3 / 4);
    const size_t others[][3] = {
        {12, 3453, 1337}, {128, 3453, 1337}, {24, 40, 9000}, {24, 9000, 40}};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        assert_int_not_equal(
            plan_on(&machine, 1, others[i][0], others[i][1], others[i][2], 1).strategy,
            GEMM_PANELWISE);
}

static void with_avx2_panelwise_takes_more_rows_and_more_still_if_a_needs_a_copy(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_int_equal(plan_on(&zen, 1, 160, 3453, 1337, 1).strategy, GEMM_PANELWISE);
    assert_int_equal(plan_on(&zen, 1, 161, 3453, 1337, 1).strategy, GEMM_PACKED);
    assert_int_equal(plan_on(&zen, 1, 150, 5382, 127, 1).strategy, GEMM_GENERATED); /* shallow */
    for (size_t m = 240; m <= 241; m++) {
        gemm_problem problem = product(1, m, 3453, 1337);
        problem.a = (gemm_matrix){NULL, sizeof(float), (ptrdiff_t)(m * sizeof(float))};
        assert_int_equal(gemm_choose_plan(&problem, &(gemm_tuning){0}, &zen, 1).strategy,
                         m == 240 ? GEMM_PANELWISE : GEMM_SHARED);
    }
}

static void constant_weights_are_packed_unless_memory_sets_the_pace(void **state)
{
    (void)state;
    tb_machine machine = {.isa = best_isa(), .l1 = 32 << 10, .l2 = 512 << 10, .l3 = 32 << 20};
    for (size_t m = 1; m <= 64; m *= 64) {
        gemm_problem problem = layer(TB_F32, m, 4096, 4096);
        problem.has_constant_b = true;
        assert_int_equal(gemm_choose_plan(&problem, &(gemm_tuning){0}, &machine, 1).is_prepacked,
                         m > 1);
    }
}

static void with_avx512_a_layer_is_transposed_only_if_its_weights_need_no_converting(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    gemm_problem whole = layer(TB_F32, 32, 4096, 4096), half = layer(TB_F16, 32, 4096, 4096),
                 small = layer(TB_F32, 38, 27, 1600);
    assert_true(gemm_choose_plan(&whole, &(gemm_tuning){0}, &zen5, 1).swapped);
    assert_false(gemm_choose_plan(&half, &(gemm_tuning){0}, &zen5, 1).swapped);
    assert_int_equal(gemm_choose_plan(&small, &(gemm_tuning){0}, &zen5, 1).strategy, GEMM_DOTS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_times_a_far_matrix_is_streamed_in_whole_rows),
        cmocka_unit_test(with_avx2_very_long_rows_in_l3_are_streamed_in_their_own_order),
        cmocka_unit_test(with_avx2_a_single_row_prefetches_any_streams_from_beyond_l2),
        cmocka_unit_test(one_or_two_full_strips_of_narrow_dots_beat_a_ragged_vector),
        cmocka_unit_test(with_avx2_short_rows_are_interleaved_if_there_are_enough),
        cmocka_unit_test(with_avx512_a_narrow_b_is_interleaved_unless_k_is_short_or_a_is_far),
        cmocka_unit_test(with_avx512_up_to_six_columns_of_doubles_are_interleaved),
        cmocka_unit_test(with_avx512_short_rows_that_adjoin_are_interleaved_for_one_column),
        cmocka_unit_test(with_avx512_a_tall_a_meets_a_b_of_one_panel_in_place),
        cmocka_unit_test(dots_prefetch_a_b_that_is_well_beyond_their_l2s),
        cmocka_unit_test(with_avx2_several_rows_of_dots_do_not_prefetch_from_l3),
        cmocka_unit_test(with_avx2_several_rows_of_dots_prefetch_short_columns_in_order),
        cmocka_unit_test(with_avx2_a_shallow_layer_is_not_transposed_for_packed_tiles),
        cmocka_unit_test(with_avx2_long_columns_of_dots_go_unfetched_up_to_half_of_l3),
        cmocka_unit_test(one_narrow_strip_of_dots_reads_even_a_near_b_as_streams),
        cmocka_unit_test(a_single_row_of_b_is_planned_alike_at_any_stride),
        cmocka_unit_test(with_narrow_tiles_a_short_a_takes_a_large_b_panelwise),
        cmocka_unit_test(with_avx2_panelwise_takes_more_rows_and_more_still_if_a_needs_a_copy),
        cmocka_unit_test(constant_weights_are_packed_unless_memory_sets_the_pace),
        cmocka_unit_test(with_avx512_a_layer_is_transposed_only_if_its_weights_need_no_converting),
    };
    return cmocka_run_group_tests_name("gemm planner", tests, NULL, NULL);
}

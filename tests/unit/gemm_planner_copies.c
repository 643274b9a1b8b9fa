/* When the GEMM planner copies an operand, and the sizes of its blocks. */
#include "harness/base/memory.h"
#include "tests/unit/gemm_plans.h"
#include "variants/gemm/pieces.h"

static gemm_plan plan_with_column_major_a(size_t m, size_t n, size_t k)
{
    gemm_problem problem = product_of_column_major_a(m, n, k);
    return gemm_choose_plan(&problem, &(gemm_tuning){.transposes = 1}, &zen, 1);
}

static void
narrow_tiles_take_a_deep_column_major_a_in_blocks_and_a_far_one_in_thin_blocks(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_blocks(plan_with_column_major_a(400, 16, 384), 16, 384);
    assert_blocks(plan_with_column_major_a(400, 16, 1920), 16, 96);
    gemm_plan far = plan_with_column_major_a(40000, 16, 400);
    assert_blocks(far, 16, 16);
    assert_int_equal(far.task.m, 4000); /* its C takes half of L2 */
    assert_int_not_equal(plan_with_column_major_a(30000, 96, 200).depth, 16);
}

static void a_column_major_a_stays_in_l1_for_the_tiles_that_come_back_to_it(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_blocks(plan_with_column_major_a(578, 80, 448), 80, 64);
    assert_blocks(plan_with_column_major_a(578, 80, 192), 80, 192);
    assert_blocks(plan_with_column_major_a(578, 24, 256), 24, 256); /* one tile across */
    assert_blocks(plan_with_column_major_a(50, 16, 192), 16, 64);   /* short columns */
    assert_blocks(plan_with_column_major_a(50, 16, 80), 16, 80);
}

static void a_narrow_copy_of_b_has_no_gaps_for_narrow_tiles(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const gemm_kernels *kernels = gemm_kernels_for(TB_F32, &zen);
    assert_int_equal(copied_row(kernels, 19), 96);
    assert_int_equal(copied_row(kernels, 32), 128);
    assert_int_equal(copied_row(kernels, 64), 320);
    assert_int_equal(copied_row(gemm_kernels_for(TB_F32, &zen5), 32), 192);
}

static void a_tall_a_passes_over_copies_of_b_that_stay_in_l1(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    gemm_plan copied = plan_on(&zen, 1, 900, 1500, 64, 1);
    assert_true(copied.copies_b);
    assert_blocks(copied, 64, 64);
    assert_int_equal(plan_on(&zen, 1, 200, 1500, 129, 1).strategy, GEMM_PACKED);
    assert_int_equal(plan_on(&zen, 1, 20000, 1500, 64, 1).strategy, GEMM_PACKED); /* A is far */
}

static void with_avx2_a_tall_a_passes_over_deep_copies_while_all_fits_l3(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    gemm_plan cube = plan_on(&zen, 1, 1000, 1000, 1000, 1);
    assert_true(cube.copies_b);
    assert_reading(cube, GEMM_READS_DOWN, 48, 1000);
    assert_reading(plan_on(&zen, 1, 900, 1500, 129, 1), GEMM_READS_DOWN, 304, 129);
    assert_reading(plan_on(&zen, 1, 900, 1500, 1536, 1), GEMM_READS_PLAINLY, 32, 1536);
    assert_int_equal(plan_on(&zen, 1, 900, 1500, 1537, 1).strategy, GEMM_PACKED);
    assert_int_equal(plan_on(&zen, 1, 256, 1000, 1000, 1).strategy, GEMM_PACKED);
    assert_int_equal(plan_on(&zen, 1, 5000, 1000, 1000, 1).strategy, GEMM_PACKED);
    assert_int_equal(plan_on(&zen5, 1, 1000, 1000, 1000, 1).strategy, GEMM_PACKED);
}

static void a_narrow_and_deep_b_is_packed_if_its_last_vector_would_straddle_lines(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t widths[] = {19, 33, 35, 36, 39, 43, 85, 101};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        size_t n = widths[i];
        gemm_problem problem = layer(TB_F32, 1000, n, 500);
        assert_int_equal(gemm_choose_plan(&problem, &(gemm_tuning){0}, &zen, 1).strategy,
                         n == 35 || n == 39 || n == 85 ? GEMM_PACKED : GEMM_GENERATED);
    }
}

static void narrow_tiles_have_deep_panels_unless_b_is_packed_from_afar(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const gemm_tuning packed = {.strategy = GEMM_PACKED + 1, .transposes = 1};
    gemm_problem small = product(1, 128, 1000, 768), large = product(1, 128, 8000, 768);
    gemm_plan near = gemm_choose_plan(&small, &packed, &zen, 1);
    assert_int_equal(near.depth, 768);
    assert_int_equal(near.task.n, 64);
    assert_int_equal(gemm_choose_plan(&large, &packed, &zen, 1).depth, 160);
    gemm_problem constant = layer(TB_F32, 128, 8000, 768);
    constant.has_constant_b = true;
    assert_int_equal(gemm_choose_plan(&constant, &(gemm_tuning){0}, &zen, 1).depth, 768);
}

static void narrow_tiles_take_a_larger_c_to_be_near(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    tb_machine narrow = zen, wide = zen;
    narrow.l3 = wide.l3 = 32 << 20;
    wide.isa = TB_AVX512;
    gemm_problem half = product(1, 2048, 2048, 2), three_quarters = product(1, 3072, 2048, 2);
    assert_true(gemm_is_c_near(&half, &narrow));
    assert_false(gemm_is_c_near(&three_quarters, &narrow));
    assert_false(gemm_is_c_near(&half, &wide));
}

static void with_narrow_tiles_a_is_packed_where_its_rows_would_crowd_l1(void **state)
{
    (void)state;
    tb_machine machine = zen;
    machine.isa = TB_PORTABLE;
    for (int threads = 1; threads <= 2; threads++) {
        assert_int_equal(plan_on(&machine, 1, 1000, 1000, 1024, threads).strategy, GEMM_SHARED);
        assert_int_equal(plan_on(&machine, 1, 1024, 1024, 1000, threads).strategy, GEMM_PACKED);
        assert_int_equal(plan_on(&machine, 1, 1024, 256, 1024, threads).strategy, GEMM_PACKED);
    }
}

static void with_avx2_generated_code_copies_a_b_whose_rows_crowd(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][4] = {
        {7, 1024, 24, true},    {300, 2048, 13, true},
        {6, 1024, 24, false},   {300, 2048, 4, false},
        {300, 520, 64, false},  {300, 512, 64, true},
        {25, 4095, 96, true},   {12, 8191, 10, true},
        {12, 7679, 10, false}, /* few rows need one set */
        {17, 2050, 8, true},    {128, 5122, 64, true},
        {300, 4099, 24, true},  {37, 2559, 9, false},
        {37, 9729, 9, true}, /* one row too many */
        {3000, 2048, 4, true},  {3000, 2048, 3, false},
        {2000, 4096, 4, false}, /* a far C */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_plan plan = plan_on(&zen, 1, cases[i][0], cases[i][1], cases[i][2], 1);
        assert_int_equal(plan.strategy, GEMM_GENERATED);
        assert_int_equal(plan.copies_b, cases[i][3]);
    }
}

static gemm_plan plan_for(gemm_problem problem)
{
    return gemm_choose_plan(&problem, &(gemm_tuning){0}, &zen5, 1);
}

static void a_shallow_or_small_layer_is_generated_over_a_copy_of_its_weights(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][4] = {{8192, 2, 2, 2},
                               {4, 8192, 3, 1024},
                               {64, 4096, 48, 128},
                               {512, 4096, 96, 1024},
                               {2048, 54, 1024, 54}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_plan plan = plan_for(layer(TB_F32, cases[i][0], cases[i][1], cases[i][2]));
        assert_true(plan.copies_b);
        assert_blocks(plan, cases[i][3], cases[i][2]);
    }
    assert_int_equal(plan_for(layer(TB_F32, 512, 4096, 97)).strategy, GEMM_PACKED);
    assert_int_equal(plan_for(layer(TB_F16, 512, 64, 8)).strategy, GEMM_PACKED);
}

static void
compiled_tiles_keep_constant_weights_for_one_strip_and_a_far_crowded_addend(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    for (size_t m = 6; m <= 7; m++) {
        gemm_problem problem = layer(TB_F32, m, 2048, 32);
        problem.has_constant_b = true;
        assert_true(plan_for(problem).is_prepacked);
        assert_int_equal(plan_for(problem).copies_b, m == 7);
    }
    const size_t cases[][3] = {{4096, 1024, false}, {4096, 1000, true}, {256, 1024, true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = layer(TB_F32, cases[i][0], cases[i][1], 32);
        problem.has_epilogue = problem.has_addend = true;
        problem.addend = problem.c;
        assert_int_equal(plan_for(problem).copies_b, cases[i][2]);
        assert_blocks(gemm_choose_plan(&problem, &follows_strides, &zen5, 1), 256, 32);
        problem = layer(TB_F32, cases[i][0], 512, 100);
        problem.has_epilogue = problem.has_addend = true;
        problem.addend = problem.c;
        assert_true(gemm_choose_plan(&problem, &follows_strides, &zen5, 1).copies_b);
    }
}

static void narrow_tiles_are_generated_beside_a_crowded_addend_if_shallow_or_near(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    tb_machine machine = zen;
    machine.l3 = 32 << 20;
    const size_t cases[][3] = {
        {9000, 24, true}, {9000, 25, false}, {1024, 64, true}, {1025, 64, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = layer(TB_F32, cases[i][0], 1024, cases[i][1]);
        problem.has_epilogue = problem.has_addend = true;
        problem.addend = problem.c;
        assert_int_equal(gemm_choose_plan(&problem, &(gemm_tuning){0}, &machine, 1).copies_b,
                         cases[i][2]);
    }
}

static void a_column_major_a_in_one_set_is_not_left_to_generated_code(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][4] = {{1024, 64, 64, false},
                               {4096, 32, 1024, false},
                               {1000, 64, 64, true},
                               {1024, 64, 20, false},
                               {1024, 64, 19, true}};
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        const size_t *row = cases[i / 2];
        gemm_problem problem =
            i % 2 ? layer(TB_F32, row[0], row[1], row[2]) : product(1, row[0], row[1], row[2]);
        problem.a = (gemm_matrix){NULL, 4, 4 * (ptrdiff_t)row[0]};
        assert_int_equal(gemm_choose_plan(&problem, &(gemm_tuning){0}, &zen, 1).strategy ==
                             GEMM_GENERATED,
                         row[3]);
    }
    gemm_problem wide = product_of_column_major_a(1024, 64, 63);
    assert_int_equal(plan_for(wide).strategy, GEMM_GENERATED); /* with AVX-512 */
}

static void with_avx2_a_product_is_sooner_transposed_if_its_rows_would_load_in_halves(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][4] = {{6852, 3, 26, true},   {6852, 4, 26, false}, {6852, 3, 3, false},
                               {22, 5, 110, true},    {5318, 6, 191, true}, {5318, 7, 191, false},
                               {12000, 6, 191, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const size_t *row = cases[i];
        assert_int_equal(plan_on(&zen, 1, row[0], row[1], row[2], 1).swapped, row[3]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            narrow_tiles_take_a_deep_column_major_a_in_blocks_and_a_far_one_in_thin_blocks),
        cmocka_unit_test(a_column_major_a_stays_in_l1_for_the_tiles_that_come_back_to_it),
        cmocka_unit_test(a_narrow_copy_of_b_has_no_gaps_for_narrow_tiles),
        cmocka_unit_test(a_tall_a_passes_over_copies_of_b_that_stay_in_l1),
        cmocka_unit_test(with_avx2_a_tall_a_passes_over_deep_copies_while_all_fits_l3),
        cmocka_unit_test(a_narrow_and_deep_b_is_packed_if_its_last_vector_would_straddle_lines),
        cmocka_unit_test(narrow_tiles_have_deep_panels_unless_b_is_packed_from_afar),
        cmocka_unit_test(narrow_tiles_take_a_larger_c_to_be_near),
        cmocka_unit_test(with_narrow_tiles_a_is_packed_where_its_rows_would_crowd_l1),
        cmocka_unit_test(with_avx2_generated_code_copies_a_b_whose_rows_crowd),
        cmocka_unit_test(a_shallow_or_small_layer_is_generated_over_a_copy_of_its_weights),
        cmocka_unit_test(
            compiled_tiles_keep_constant_weights_for_one_strip_and_a_far_crowded_addend),
        cmocka_unit_test(narrow_tiles_are_generated_beside_a_crowded_addend_if_shallow_or_near),
        cmocka_unit_test(a_column_major_a_in_one_set_is_not_left_to_generated_code),
        cmocka_unit_test(with_avx2_a_product_is_sooner_transposed_if_its_rows_would_load_in_halves),
    };
    return cmocka_run_group_tests_name("gemm planner: copies", tests, NULL, NULL);
}

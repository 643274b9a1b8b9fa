/* What the GEMM planner and the generator choose for a CPU that waits for L2, as a Xeon does. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "harness/base/memory.h"
#include "tests/unit/best_isa.h"
#include "tests/unit/gemm_plans.h"
#include "variants/gemm/generate/generate.h"
#include "variants/gemm/generate/generator.h"

static const tb_machine ice_lake = {
    .isa = TB_AVX512, .l1 = 48 << 10, .l2 = 1280 << 10, .l3 = 48 << 20};

static gemm_plan plan_of(gemm_problem problem)
{
    if (!can_generate())
        skip();
    gemm_tuning tuning = tuning_for(SIMD_ICE_LAKE);
    return gemm_choose_plan(&problem, &tuning, &ice_lake, 1);
}

static gemm_plan matmul_plan(const size_t *shape)
{
    return plan_of(product(1, shape[0], shape[1], shape[2]));
}

static gemm_plan dense_plan(const size_t *shape)
{
    return plan_of(layer(TB_F32, shape[0], shape[1], shape[2]));
}

/* ---- Plans ---- */

static void few_rows_prefetch_down_b_in_shallower_blocks_the_longer_they_wait(void **state)
{
    (void)state;
    const size_t cases[][5] = {
        /* the shape; the blocks' depth; the lead */
        {2, 600, 256, 32, 8},       {5, 600, 256, 64, 8},      {6, 601, 256, 256, 8},
        {6, 900, 1024, 64, 8},      {6, 3000, 1024, 32, 8},    {2, 3000, 1024, 32, 16},
        {6, 512, 256, 256, 4},      {6, 4096, 1024, 32, 8},    /* crowded */
        {128, 400, 512, 256, 8},                               /* aligned */
        {2, 20, 3000, 3000, 28},    {5, 20, 30000, 30000, 28}, /* narrow */
        {40, 20, 12000, 12000, 28}, {12, 28, 64000, 256, 28},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_plan plan = matmul_plan(cases[i]);
        assert_reading(plan, GEMM_READS_DOWN, cases[i][1], cases[i][3]);
        assert_int_equal(plan.reading.lead, cases[i][4]);
    }
}

static void a_narrow_or_short_and_aligned_b_is_read_plainly(void **state)
{
    (void)state;
    assert_reading(matmul_plan((size_t[]){6, 504, 256}), GEMM_READS_PLAINLY, 504, 256);
    assert_int_equal(matmul_plan((size_t[]){6, 500, 256}).reading.way, GEMM_READS_DOWN);
    assert_int_equal(matmul_plan((size_t[]){80, 512, 4608}).strategy, GEMM_GENERATED);
    assert_reading(matmul_plan((size_t[]){5, 20, 3000}), GEMM_READS_PLAINLY, 20, 3000);
    assert_reading(matmul_plan((size_t[]){13, 28, 64000}), GEMM_READS_PLAINLY, 28, 128);
    assert_int_equal(matmul_plan((size_t[]){63, 28, 200000}).strategy, GEMM_GENERATED);
}

static void a_wide_b_is_cut_so_that_its_block_and_c_stay_in_l2(void **state)
{
    (void)state;
    assert_reading(matmul_plan((size_t[]){16, 102401, 16}), GEMM_READS_DOWN, 4928, 16);
    assert_reading(matmul_plan((size_t[]){32, 40961, 8}), GEMM_READS_ALONG, 3776, 8);
    assert_reading(matmul_plan((size_t[]){2000, 2845, 7}), GEMM_READS_ALONG, 2845, 7);
    assert_int_equal(matmul_plan((size_t[]){4, 40961, 8}).reading.way, GEMM_READS_DOWN);
}

static void more_rows_read_a_far_b_in_stages(void **state)
{
    (void)state;
    assert_reading(matmul_plan((size_t[]){21, 3071, 960}), GEMM_READS_IN_STAGES, 768, 48);
    assert_reading(matmul_plan((size_t[]){80, 30719, 96}), GEMM_READS_IN_STAGES, 768, 96);
    assert_reading(matmul_plan((size_t[]){21, 701, 960}), GEMM_READS_IN_STAGES, 701, 96);
    assert_int_equal(matmul_plan((size_t[]){21, 801, 960}).reading.way, GEMM_READS_DOWN);
    assert_int_equal(matmul_plan((size_t[]){20, 3071, 960}).reading.way, GEMM_READS_DOWN);
    assert_int_equal(matmul_plan((size_t[]){41, 3071, 960}).strategy, GEMM_PACKED);
}

static void an_unaligned_b_is_read_in_place_or_copied_or_packed(void **state)
{
    (void)state;
    enum { IN_PLACE, COPIED, PACKED };
    const size_t cases[][4] = {
        {48, 301, 96, IN_PLACE},  {49, 301, 96, COPIED},    {129, 304, 96, IN_PLACE},
        {128, 296, 96, IN_PLACE}, {41, 301, 97, PACKED},    {81, 301, 97, COPIED},
        {300, 3001, 8, IN_PLACE}, {128, 101, 96, IN_PLACE}, {129, 101, 96, COPIED}, /* in L1 */
        {512, 57, 32, IN_PLACE},  {513, 57, 32, COPIED},                            /* narrow */
        {24, 701, 200, IN_PLACE}, {25, 701, 200, PACKED},                           /* large */
        {24, 701, 900, IN_PLACE}, {25, 701, 900, PACKED},                           /* beyond L2 */
        {900, 3001, 96, COPIED},  {900, 3001, 97, PACKED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_plan plan = matmul_plan(cases[i]);
        assert_int_equal(plan.strategy, cases[i][3] == PACKED ? GEMM_PACKED : GEMM_GENERATED);
        assert_int_equal(plan.copies_b, cases[i][3] == COPIED);
    }
}

static void many_rows_take_narrow_tasks_unless_they_wait_for_c(void **state)
{
    (void)state;
    const size_t cases[][4] = {
        {300, 1024, 17, 256}, {300, 1024, 16, 1024}, {2000, 1024, 17, 1024},
        {150, 1023, 17, 256}, {300, 1023, 17, 1023}, {100, 1023, 16, 1023}, /* copied */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(matmul_plan(cases[i]).task.n, cases[i][3]);
}

static void dots_prefetch_from_l2_unless_b_is_small_or_aligned(void **state)
{
    (void)state;
    const size_t cases[][4] = {
        {1, 100, 201, GEMM_NEAR},    {1, 600, 208, GEMM_NEAR},    {1, 600, 201, GEMM_FAR},
        {1, 600, 101, GEMM_WALKING}, {3, 600, 201, GEMM_WALKING}, {2, 4096, 4096, GEMM_WALKING},
        {4, 4096, 4096, GEMM_FAR},   {1, 28, 120000, GEMM_FAR},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_plan plan = dense_plan(cases[i]);
        assert_int_equal(plan.strategy, GEMM_DOTS);
        assert_int_equal(plan.reach, cases[i][3]);
    }
}

static void a_long_single_column_is_left_to_dots(void **state)
{
    (void)state;
    assert_int_equal(matmul_plan((size_t[]){1000, 1, 24}).strategy, GEMM_INTERLEAVED);
    assert_int_equal(matmul_plan((size_t[]){1000, 1, 90}).strategy, GEMM_DOTS);
}

static void columns_that_nearly_fill_a_vector_are_interleaved_if_b_is_near(void **state)
{
    (void)state;
    const size_t cases[][4] = {
        {500, 14, 200, true},  {500, 16, 200, true},  {500, 17, 200, false},  {90, 14, 5120, true},
        {90, 14, 5121, false}, {9000, 14, 384, true}, {9000, 14, 385, false}, /* A is far */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(matmul_plan(cases[i]).strategy == GEMM_INTERLEAVED, cases[i][3]);
        gemm_problem problem = product(1, cases[i][0], cases[i][1], cases[i][2]);
        assert_int_equal(gemm_choose_plan(&problem, &follows_strides, &zen5, 1).strategy,
                         GEMM_GENERATED);
    }
}

static void a_short_dense_layer_is_interleaved_then_dotted_in_blocks_then_copied(void **state)
{
    (void)state;
    assert_int_equal(dense_plan((size_t[]){10, 1000, 200}).strategy, GEMM_INTERLEAVED);
    assert_int_equal(dense_plan((size_t[]){8, 4096, 4096}).strategy, GEMM_DOTS);
    gemm_plan dots = dense_plan((size_t[]){16, 1000, 2048});
    assert_int_equal(dots.strategy, GEMM_DOTS);
    assert_int_equal(dots.depth, 512);
    assert_true(dense_plan((size_t[]){70, 1100, 1024}).copies_b);
    gemm_plan packed = dense_plan((size_t[]){70, 1100, 2048});
    assert_int_equal(packed.strategy, GEMM_PACKED);
    assert_int_equal(packed.depth, 512);
}

/* ---- Generated tiles ---- */

static generator tiling_of(const size_t *shape, gemm_way_to_read way)
{
    return tiling_on(&ice_lake, tuning_for(SIMD_ICE_LAKE), way,
                     product(1, shape[0], shape[1], shape[2]), shape[1], shape[2]);
}

static void a_deeper_tile_prefetches_only_a_farther_c(void **state)
{
    (void)state;
    const size_t cases[][4] = {
        {30, 400, 2, UNFETCHED},        {31, 400, 2, FETCHED_ALONG},
        {60, 256, 2, FETCHED_BELOW},    {60, 400, 16, FETCHED_ALONG},
        {60, 1600, 9, UNFETCHED},       {3000, 400, 17, UNFETCHED},
        {4000, 400, 96, FETCHED_ALONG}, {4000, 400, 97, UNFETCHED},
        {500, 401, 17, FETCHED_ALONG}, /* unaligned */
        {90000, 9, 2, FETCHED_BELOW},   {90000, 8, 2, UNFETCHED},
        {9000, 9, 2, UNFETCHED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(tiling_of(cases[i], GEMM_READS_PLAINLY).fetches_c, cases[i][3]);
}

static void a_tile_is_taller_the_more_a_load_of_b_costs(void **state)
{
    (void)state;
    const size_t cases[][6] = {
        {300, 400, 8, GEMM_READS_PLAINLY, 4, 6},   {300, 400, 9, GEMM_READS_PLAINLY, 6, 4},
        {300, 4000, 8, GEMM_READS_ALONG, 6, 4},    {27, 816, 200, GEMM_READS_DOWN, 9, 3},
        {96, 96, 96, GEMM_READS_PLAINLY, 4, 6},    {90, 90, 90, GEMM_READS_PLAINLY, 9, 3},
        {300, 14, 500, GEMM_READS_PLAINLY, 30, 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        generator tiling = tiling_of(cases[i], (gemm_way_to_read)cases[i][3]);
        assert_int_equal(tiling.mr, cases[i][4]);
        assert_int_equal(tiling.nr, cases[i][5]);
    }
}

static void a_tall_and_shallow_tile_has_no_loop(void **state)
{
    (void)state;
    assert_true(tiling_of((size_t[]){20, 8, 16}, GEMM_READS_PLAINLY).unrolls);
    assert_false(tiling_of((size_t[]){20, 8, 17}, GEMM_READS_PLAINLY).unrolls);
    assert_false(tiling_of((size_t[]){300, 17, 16}, GEMM_READS_PLAINLY).unrolls);
}

static void several_strips_hold_a_b_that_fits_the_registers(void **state)
{
    (void)state;
    const size_t cases[][4] = {{54, 50, 6, true},
                               {54, 50, 7, false},
                               {4, 50, 6, false},
                               {54, 16, 30, true},
                               {54, 16, 31, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(tiling_of(cases[i], GEMM_READS_PLAINLY).holds_b, cases[i][3]);
    assert_int_equal(tiling_of((size_t[]){54, 50, 4}, GEMM_READS_PLAINLY).mr, 3);
}

static void only_a_row_of_a_quarter_vector_is_folded(void **state)
{
    (void)state;
    gemm_tuning tuning = tuning_for(SIMD_ICE_LAKE);
    const size_t cases[][2] = {{4, true}, {5, false}, {20, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = product(1, 200, cases[i][0], 200);
        assert_true(gemm_turns_saved_by_folding(&problem, &(gemm_tuning){0}) > 0);
        assert_int_equal(gemm_turns_saved_by_folding(&problem, &tuning) > 0, cases[i][1]);
    }
}

static void short_rows_and_a_few_steps_over_unaligned_ones_take_avx2(void **state)
{
    (void)state;
    gemm_tuning tuning = tuning_for(SIMD_ICE_LAKE);
    const size_t cases[][4] = {
        {20, 8, 3, false},    {20, 9, 9000, true}, {3, 16, 9000, true},
        {2, 16, 9000, false}, /* one vector */
        {4, 23, 400, true},   {5, 23, 400, false}, {20, 23, 6, true},
        {20, 23, 7, false}, /* and a half */
        {20, 50, 3, true},    {20, 50, 4, false},  {20, 48, 3, false},
        {323, 385, 3, false}, {2, 500, 24, true},  {2, 5001, 3, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = product(1, cases[i][0], cases[i][1], cases[i][2]);
        assert_int_equal(generator_prefers_avx2(&problem, &tuning, &ice_lake), cases[i][3]);
        assert_false(generator_prefers_avx2(&problem, &follows_strides, &ice_lake));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(few_rows_prefetch_down_b_in_shallower_blocks_the_longer_they_wait),
        cmocka_unit_test(a_narrow_or_short_and_aligned_b_is_read_plainly),
        cmocka_unit_test(a_wide_b_is_cut_so_that_its_block_and_c_stay_in_l2),
        cmocka_unit_test(more_rows_read_a_far_b_in_stages),
        cmocka_unit_test(an_unaligned_b_is_read_in_place_or_copied_or_packed),
        cmocka_unit_test(many_rows_take_narrow_tasks_unless_they_wait_for_c),
        cmocka_unit_test(dots_prefetch_from_l2_unless_b_is_small_or_aligned),
        cmocka_unit_test(a_long_single_column_is_left_to_dots),
        cmocka_unit_test(columns_that_nearly_fill_a_vector_are_interleaved_if_b_is_near),
        cmocka_unit_test(a_short_dense_layer_is_interleaved_then_dotted_in_blocks_then_copied),
        cmocka_unit_test(a_deeper_tile_prefetches_only_a_farther_c),
        cmocka_unit_test(a_tile_is_taller_the_more_a_load_of_b_costs),
        cmocka_unit_test(a_tall_and_shallow_tile_has_no_loop),
        cmocka_unit_test(several_strips_hold_a_b_that_fits_the_registers),
        cmocka_unit_test(only_a_row_of_a_quarter_vector_is_folded),
        cmocka_unit_test(short_rows_and_a_few_steps_over_unaligned_ones_take_avx2),
    };
    return cmocka_run_group_tests_name("gemm planner on a Xeon", tests, NULL, NULL);
}

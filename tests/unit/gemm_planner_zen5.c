/* What the GEMM planner chooses for a CPU that follows strides, as a Zen 5 does. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "harness/base/memory.h"
#include "tests/unit/best_isa.h"
#include "tests/unit/gemm_plans.h"

static gemm_plan followed_plan(const size_t *shape)
{
    gemm_problem problem = product(1, shape[0], shape[1], shape[2]);
    return gemm_choose_plan(&problem, &follows_strides, &zen5, 1);
}

static void wide_tiles_prefetch_down_b(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][6] = {
        /* the shape; the blocks' width and depth; the lead */
        {1, 208, 320, 208, 16, 12},      {1, 900, 640, 900, 16, 12},
        {3, 912, 160, 912, 32, 12},      {2, 900, 1000, 900, 1000, 12},
        {6, 2400, 1000, 2400, 1000, 28}, /* far */
        {1, 2400, 2000, 2400, 2000, 28}, {7, 960, 300, 192, 300, 12},
        {128, 480, 2048, 192, 1024, 12}, {8, 960, 8192, 192, 1024, 28},
        {40, 1500, 2048, 192, 1024, 28}, {29, 503, 3072, 192, 1024, 12}, /* in L3 */
        {1, 945, 1680, 945, 16, 12},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_plan plan = followed_plan(cases[i]);
        assert_reading(plan, GEMM_READS_DOWN, cases[i][3], cases[i][4]);
        assert_int_equal(plan.reading.lead, cases[i][5]);
        assert_int_equal(plan_on(&zen5, 1, cases[i][0], cases[i][1], cases[i][2], 1).reading.way,
                         GEMM_READS_PLAINLY);
    }
    assert_int_equal(followed_plan((size_t[]){1, 2400, 1000}).strategy, GEMM_STREAMED);
    assert_int_equal(followed_plan((size_t[]){129, 480, 2048}).strategy, GEMM_PACKED);
}

static void few_rows_prefetch_far_down_a_narrow_b(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][4] = {
        /* the shape, and the lead */
        {2, 16, 1000, 64},    {2, 17, 1000, 0},    {3, 17, 9000, 60}, /* in L2, and beyond */
        {2, 32, 12000, 0},    {2, 32, 13000, 32},                     /* few loads to spare */
        {32, 32, 9000, 32},   {33, 32, 9000, 0},                      /* several strips */
        {6, 64, 9000, 16},    {7, 64, 9000, 0},    {8, 48, 9000, 21}, /* one */
        {13, 32, 100000, 64}, {15, 32, 100000, 0},                    /* far */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_plan plan = followed_plan(cases[i]);
        assert_int_equal(plan.strategy, GEMM_GENERATED);
        assert_int_equal(plan.reading.way, cases[i][3] ? GEMM_READS_DOWN : GEMM_READS_PLAINLY);
        assert_int_equal(plan.reading.lead, cases[i][3]);
    }
}

static void the_shallower_such_a_block_is_the_wider_it_is(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][4] = {
        {22, 122500, 16, 3072}, {22, 30000, 48, 1024}, {22, 9000, 128, 384}, {22, 3000, 256, 192}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_reading(followed_plan(cases[i]), GEMM_READS_DOWN, cases[i][3], cases[i][2]);
}

static void otherwise_b_is_taken_whole_or_in_deep_blocks(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][5] = {
        {2, 90, 400, 90, 400},                                   /* one tile spans B */
        {6, 329, 1166, 329, 1166},  {4, 1024, 4096, 1024, 4096}, /* crowded */
        {6, 1024, 300, 1024, 300},  {9, 2400, 2048, 256, 96},    /* far, and the second strip would
                                                                    fetch nothing */
        {9, 2047, 1100, 256, 92},   {33, 2400, 2048, 256, 256},  {9, 500, 10240, 256, 256},
        {9, 12000, 500, 128, 500},  {41, 1500, 2048, 256, 256},  {80, 4000, 4096, 256, 256},
        {6, 512, 400, 512, 400},    {9, 400, 300, 400, 300}, /* in L2 */
        {300, 40, 102400, 40, 256},                          /* one panel, however far */
        {300, 80, 10240, 80, 256},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_reading(followed_plan(cases[i]), GEMM_READS_PLAINLY, cases[i][3], cases[i][4]);
    assert_int_equal(followed_plan((size_t[]){300, 64, 10240}).strategy, GEMM_PACKED);
    assert_in_range(plan_on(&zen5, 1, 6, 329, 1166, 1).depth, 32, 128);
    assert_true(plan_on(&zen5, 1, 6, 329, 1166, 1).fetches_beside);
    assert_false(plan_on(&zen5, 1, 6, 329, 100, 1).fetches_beside);
}

static void many_rows_pass_over_a_small_b_by_panels(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t by_panels[][3] = {
        {64, 100, 200}, {600, 600, 600}, {500, 200, 1536}, {1000, 1000, 33}};
    for (size_t i = 0; i < COUNT_OF(by_panels); i++)
        assert_reading(followed_plan(by_panels[i]), GEMM_READS_BY_PANELS, 64, by_panels[i][2]);
    const size_t others[][3] = {
        {63, 100, 200},   {1000, 1000, 32}, {64, 96, 200}, /* one tile spans B */
        {500, 200, 1600},                                  /* a panel would not stay in L2 */
        {700, 700, 700},                                   /* B is too large */
        {2000, 200, 600},                                  /* A is */
        {2000, 2000, 48},                                  /* C is */
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_int_equal(followed_plan(others[i]).reading.way, GEMM_READS_PLAINLY);
}

static void a_b_whose_rows_all_fall_in_one_set_is_copied(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][4] = {{21, 1024, 64, GEMM_PANELWISE}, {80, 1025, 900, GEMM_PANELWISE},
                               {81, 1024, 65, GEMM_PACKED},    {20, 1024, 64, GEMM_GENERATED},
                               {80, 1024, 63, GEMM_GENERATED}, {200, 1024, 12, GEMM_GENERATED},
                               {200, 512, 64, GEMM_GENERATED}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(followed_plan(cases[i]).strategy, cases[i][3]);
    assert_int_equal(plan_on(&zen5, 1, 21, 1024, 64, 1).strategy, GEMM_GENERATED);
}

static void generated_code_copies_a_shallow_b_that_falls_in_one_or_two_sets(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][5] = {/* M, N, and the least and the most K for a copy */
                               {60, 1024, 0, 0},    {61, 1024, 7, 64},
                               {257, 1024, 3, 160}, {4000, 1024, 7, 160}, /* C is far */
                               {96, 1536, 0, 0},    {97, 1536, 7, 64},
                               {257, 1536, 7, 160}, {257, 1280, 0, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (size_t k = 1; k <= 170; k++) {
            const size_t *row = cases[i];
            assert_int_equal(followed_plan((size_t[]){row[0], row[1], k}).copies_b,
                             k >= row[2] && k <= row[3]);
        }
    assert_false(plan_on(&zen5, 1, 257, 1536, 32, 1).copies_b);
}

static void fewer_rows_pay_for_that_copy_if_it_is_shallow_and_aligns_b(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][4] = {{33, 4097, 16, true},
                               {32, 4097, 16, false},
                               {33, 4096, 16, false},
                               {33, 8191, 32, true},
                               {60, 8191, 33, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(followed_plan(cases[i]).copies_b, cases[i][3]);
}

static void a_crowded_column_major_a_is_copied_beside_a_wide_or_deep_b(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][4] = {
        {2048, 65, 13, true},   {2048, 65, 12, false}, /* its columns fall in one set */
        {2048, 64, 256, false}, {2048, 64, 257, true},
        {256, 200, 257, true},  {256, 200, 256, false}, /* in four */
        {256, 64, 257, false},  {128, 200, 257, false},
    };
    const gemm_tuning as_posed = {.transposes = 1, .follows_strides = true};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = product_of_column_major_a(cases[i][0], cases[i][1], cases[i][2]);
        assert_int_equal(gemm_choose_plan(&problem, &as_posed, &zen5, 1).copies_a, cases[i][3]);
    }
}

static void few_rows_prefetch_along_a_b_that_is_crowded_unaligned_or_shallow(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][4] = {{1, 1023, 160, 8},  {2, 2050, 96, 8},  {3, 1024, 160, 8},
                               {1, 1030, 160, 16}, {1, 511, 320, 16}, {1, 518, 320, 16},
                               {3, 900, 160, 16},  {2, 2000, 8, 8},   {2, 4463, 33, 8},
                               {2, 4463, 32, 32},  {3, 2840, 72, 8},  {1, 2743, 80, 16},
                               {2, 4463, 16, 16}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_reading(followed_plan(cases[i]), GEMM_READS_ALONG, cases[i][1], cases[i][3]);
}

static void more_rows_prefetch_a_short_way_down_a_b_whose_rows_fall_in_one_set(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][4] = {{4, 2048, 16, 4},   {60, 1024, 32, 2},  {5, 1023, 40, 2},
                               {12, 2048, 600, 2}, {12, 1023, 200, 2}, {6, 1024, 500, 0},
                               {8, 4096, 1024, 2}, {9, 4096, 1024, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_plan plan = followed_plan(cases[i]);
        assert_int_equal(plan.reading.way, cases[i][3] ? GEMM_READS_DOWN : GEMM_READS_PLAINLY);
        assert_int_equal(plan.reading.lead, cases[i][3]);
    }
    assert_blocks(followed_plan((size_t[]){20, 8192, 32}), 8192, 32);
    assert_blocks(followed_plan((size_t[]){21, 4096, 32}), 4096, 32);
    assert_blocks(followed_plan((size_t[]){21, 8192, 32}), 1408, 32); /* B would leave L2 */
}

static void so_do_up_to_128_rows_down_any_other_b_that_crowds_badly(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][5] = {
        /* the shape, and the blocks' width and depth */
        {7, 1027, 1024, 1027, 1024}, {8, 1027, 3072, 1027, 1024}, /* one strip */
        {9, 1027, 1024, 192, 1024},  {128, 1536, 1024, 192, 1024},
        {40, 1027, 3072, 192, 1024}, /* in L3 */
        {32, 1027, 40, 1027, 40},    /* in L2 */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_plan plan = followed_plan(cases[i]);
        assert_reading(plan, GEMM_READS_DOWN, cases[i][3], cases[i][4]);
        assert_int_equal(plan.reading.lead, 2);
    }
    assert_int_equal(followed_plan((size_t[]){41, 1027, 3072}).reading.way, GEMM_READS_PLAINLY);
    assert_int_equal(followed_plan((size_t[]){32, 1040, 40}).reading.way, GEMM_READS_PLAINLY);
}

static void up_to_eight_rows_stream_such_a_b_if_it_is_in_memory(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][4] = {
        {2, 4096, 4096, true},   {8, 1027, 8192, true},  {6, 512, 16000, true},
        {4, 262144, 32, true},   {9, 4096, 4096, false}, {8, 2048, 2048, false},
        {8, 11008, 4096, false}, {4, 262144, 31, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(followed_plan(cases[i]).strategy == GEMM_STREAMED, cases[i][3]);
}

static void one_row_streams_a_large_b_in_l3_unless_its_rows_are_short(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_int_equal(followed_plan((size_t[]){1, 1024, 1024}).strategy,
                     GEMM_STREAMED); /* crowded */
    assert_int_equal(followed_plan((size_t[]){1, 384, 8192}).strategy, GEMM_STREAMED);
    assert_int_equal(followed_plan((size_t[]){1, 256, 12288}).strategy, GEMM_GENERATED);
}

static void nor_does_it_stream_a_shallow_b_unless_that_is_crowded(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][4] = {{1, 119531, 20, GEMM_GENERATED},
                               {1, 70001, 48, GEMM_GENERATED},
                               {1, 70001, 49, GEMM_STREAMED},
                               {1, 131072, 20, GEMM_STREAMED}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(followed_plan(cases[i]).strategy, cases[i][3]);
}

static void long_rows_of_a_are_left_to_the_hardware_unless_they_are_far(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][4] = {
        {1000, 6, 1000, GEMM_NEAR}, {4000, 6, 1000, GEMM_FAR}, {4000, 6, 300, GEMM_FAR}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(followed_plan(cases[i]).strategy, GEMM_INTERLEAVED);
        assert_int_equal(followed_plan(cases[i]).reach, cases[i][3]);
    }
}

static bool is_broad(gemm_plan plan)
{
    return plan.strategy == GEMM_INTERLEAVED && plan.multiply == plan.kernels->broad;
}

static void interleaving_takes_its_broad_form_where_that_has_more_steps(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    unsigned widths = 0;
    for (unsigned n = 1; n <= 16; n++)
        widths |= (unsigned)is_broad(followed_plan((size_t[]){400, n, 256})) << n;
    assert_int_equal(widths, 1 << 2 | 1 << 4 | 1 << 5 | 1 << 7 | 1 << 8 | 1 << 9 | 1 << 10);
    assert_false(is_broad(plan_on(&zen5, 1, 400, 4, 256, 1)));
    assert_false(is_broad(followed_plan((size_t[]){400, 2, 31}))); /* its sums take too long */
    assert_false(is_broad(followed_plan((size_t[]){8, 4, 768})));  /* and here its packing */
    assert_true(is_broad(followed_plan((size_t[]){4096, 8, 1024})));
    assert_false(is_broad(followed_plan((size_t[]){4097, 8, 1024}))); /* A may be in memory */
}

static void doubles_that_fill_a_vector_take_that_form_only_if_a_exceeds_l2(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    for (size_t m = 256; m <= 257; m++) {
        gemm_problem problem = layer(TB_F64, m, 8, 512);
        assert_int_equal(is_broad(gemm_choose_plan(&problem, &follows_strides, &zen5, 1)), m > 256);
    }
}

static void that_form_prefetches_an_a_in_l2_from_five_columns_on(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][4] = {
        {400, 5, 256, GEMM_FAR}, {400, 4, 256, GEMM_NEAR}, {90, 5, 256, GEMM_NEAR}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(is_broad(followed_plan(cases[i])));
        assert_int_equal(followed_plan(cases[i]).reach, cases[i][3]);
    }
}

static void a_short_a_takes_deeper_packed_blocks(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    gemm_problem problem = product(1, 128, 3072, 2048);
    gemm_plan plan = gemm_choose_plan(&problem, &follows_strides, &zen5, 1);
    assert_int_equal(plan.strategy, GEMM_PACKED);
    assert_int_equal(plan.depth, 512);
    assert_int_equal(gemm_choose_plan(&problem, &(gemm_tuning){0}, &zen5, 1).depth, 256);
}

static void two_or_three_columns_prefetch_an_a_that_is_in_l2(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][4] = {{2000, 2, 79, GEMM_FAR},
                               {400, 3, 128, GEMM_FAR},
                               {2000, 4, 79, GEMM_NEAR},
                               {2000, 2, 24, GEMM_NEAR},
                               {100, 2, 79, GEMM_NEAR}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = product(1, cases[i][0], cases[i][1], cases[i][2]);
        gemm_plan plan = gemm_choose_plan(&problem, &follows_strides, &zen5, 1);
        assert_int_equal(plan.strategy, GEMM_INTERLEAVED);
        assert_int_equal(plan.reach, cases[i][3]);
        assert_int_equal(gemm_choose_plan(&problem, &(gemm_tuning){0}, &zen5, 1).reach, GEMM_NEAR);
    }
}

static void a_shallow_c_is_stored_in_runs(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][4] = {
        {500, 2304, 1, 2304},      {500, 2304, 4, 576},
        {500, 2304, 32, 256},      {2000, 2304, 3, 256}, /* C is not near */
        {250, 2048, 6, 2048},                            /* its rows crowd L1 */
        {500, 4096, 2, 1024},                            /* but are very long */
        {5000, 2304, 3, 2304},                           /* it is beyond L3 */
        {100, 2304, 8, 2304},                            /* it is in L2 */
        {2000, 3072, 1, 3072},     /* one step stores whole rows, however far or crowded */
        {300, 8192, 1, 1024},      /* unless B would leave L1 beside a near C */
        {700, 8192, 1, 8192},      /* a far C has whole rows... */
        {20, 1000000, 1, 1000000}, /* ...however long */
        {14, 52000, 3, 52000},     /* a single strip needs no runs */
        {15, 52000, 3, 832},       /* two do */
        {8, 50419, 8, 50419},      /* nor does it need blocks... */
        {8, 50419, 9, 256},        /* ...while B has few rows */
        {31, 133000, 2, 2048},     /* a few strips have long runs of a far C */
        {129, 33000, 2, 256},      /* many do not */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_blocks(followed_plan(cases[i]), cases[i][3], cases[i][2]);
    assert_blocks(plan_on(&zen5, 1, 500, 2304, 8, 1), 2304, 8);
    gemm_problem halves = product(1, 2000, 2304, 3); /* each would be near, but they share L3 */
    assert_blocks(gemm_choose_plan(&halves, &follows_strides, &zen5, 2), 256, 3);
}

static void beside_a_far_addend_b_stays_in_l1(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][2] = {{1, 256}, {36, 256}, {37, 128}, {72, 128}, {73, 64}, {96, 64}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = layer(TB_F32, 2048, 2048, cases[i][0]);
        problem.has_epilogue = problem.has_addend = true;
        problem.addend = problem.c;
        assert_blocks(gemm_choose_plan(&problem, &follows_strides, &zen5, 1), cases[i][1],
                      cases[i][0]);
    }
}

static void for_a_near_c_a_copy_of_b_stays_in_l1(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][4] = {
        {3136, 256, 32, 256},  {3136, 256, 64, 128},
        {3136, 256, 96, 64},   {9000, 512, 64, 256}, /* C is far */
        {10000, 256, 96, 256},                       /* A is too large to read again */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = layer(TB_F32, cases[i][0], cases[i][1], cases[i][2]);
        assert_blocks(gemm_choose_plan(&problem, &follows_strides, &zen5, 1), cases[i][3],
                      cases[i][2]);
    }
}

static gemm_plan plan_with_constant_weights(tb_dtype type, size_t m, const gemm_tuning *tuning)
{
    gemm_problem problem = layer(type, m, 4096, 4096);
    problem.has_constant_b = true;
    return gemm_choose_plan(&problem, tuning, &zen5, 1);
}

static void few_rows_read_constant_weights_a_panel_at_a_time(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    for (size_t m = 1; m <= 128; m *= 2) {
        gemm_plan plan = plan_with_constant_weights(TB_F32, m, &follows_strides);
        assert_true(plan.is_prepacked);
        assert_int_equal(plan.task.n, 64);
        assert_int_equal(plan.depth, 1024);
    }
    assert_int_equal(plan_with_constant_weights(TB_F32, 129, &follows_strides).task.n, 128);
    assert_int_equal(plan_with_constant_weights(TB_F32, 32, &(gemm_tuning){0}).task.n, 256);
    assert_false(plan_with_constant_weights(TB_F16, 4, &follows_strides).is_prepacked);
}

static void one_column_takes_dots_once_its_rows_fill_a_vector(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_int_equal(followed_plan((size_t[]){3558, 1, 17}).strategy, GEMM_DOTS);
    assert_int_equal(followed_plan((size_t[]){3004, 1, 84}).strategy, GEMM_DOTS);
    assert_int_equal(followed_plan((size_t[]){3558, 1, 8}).strategy, GEMM_INTERLEAVED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wide_tiles_prefetch_down_b),
        cmocka_unit_test(few_rows_prefetch_far_down_a_narrow_b),
        cmocka_unit_test(the_shallower_such_a_block_is_the_wider_it_is),
        cmocka_unit_test(generated_code_copies_a_shallow_b_that_falls_in_one_or_two_sets),
        cmocka_unit_test(fewer_rows_pay_for_that_copy_if_it_is_shallow_and_aligns_b),
        cmocka_unit_test(otherwise_b_is_taken_whole_or_in_deep_blocks),
        cmocka_unit_test(many_rows_pass_over_a_small_b_by_panels),
        cmocka_unit_test(a_b_whose_rows_all_fall_in_one_set_is_copied),
        cmocka_unit_test(a_crowded_column_major_a_is_copied_beside_a_wide_or_deep_b),
        cmocka_unit_test(few_rows_prefetch_along_a_b_that_is_crowded_unaligned_or_shallow),
        cmocka_unit_test(more_rows_prefetch_a_short_way_down_a_b_whose_rows_fall_in_one_set),
        cmocka_unit_test(so_do_up_to_128_rows_down_any_other_b_that_crowds_badly),
        cmocka_unit_test(up_to_eight_rows_stream_such_a_b_if_it_is_in_memory),
        cmocka_unit_test(one_row_streams_a_large_b_in_l3_unless_its_rows_are_short),
        cmocka_unit_test(nor_does_it_stream_a_shallow_b_unless_that_is_crowded),
        cmocka_unit_test(long_rows_of_a_are_left_to_the_hardware_unless_they_are_far),
        cmocka_unit_test(interleaving_takes_its_broad_form_where_that_has_more_steps),
        cmocka_unit_test(doubles_that_fill_a_vector_take_that_form_only_if_a_exceeds_l2),
        cmocka_unit_test(that_form_prefetches_an_a_in_l2_from_five_columns_on),
        cmocka_unit_test(a_short_a_takes_deeper_packed_blocks),
        cmocka_unit_test(two_or_three_columns_prefetch_an_a_that_is_in_l2),
        cmocka_unit_test(a_shallow_c_is_stored_in_runs),
        cmocka_unit_test(beside_a_far_addend_b_stays_in_l1),
        cmocka_unit_test(for_a_near_c_a_copy_of_b_stays_in_l1),
        cmocka_unit_test(one_column_takes_dots_once_its_rows_fill_a_vector),
        cmocka_unit_test(few_rows_read_constant_weights_a_panel_at_a_time),
    };
    return cmocka_run_group_tests_name("gemm planner, Zen 5", tests, NULL, NULL);
}

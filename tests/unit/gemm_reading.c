/* Generated code gives the exact product in each of its ways of reading B. */
#include <limits.h>

#include "tests/unit/gemm_exact.h"
#include "variants/gemm/gemm.h"
#include "variants/gemm/planner.h"

static tb_machine with_small_caches(tb_isa isa, size_t l2)
{
    return (tb_machine){.isa = isa,
                        .l1 = 4 << 10,
                        .l2 = l2,
                        .l3 = 1 << 20,
                        .parallel = pool_run,
                        .barrier = pool_barrier,
                        .scratch = scratch};
}

/* On up to three threads, and in f64 for an odd trial. Returns the way in which B was read. */
static gemm_way_to_read multiply_exactly(gemm_sizes sizes, const tb_machine *machine,
                                         simd_design design, int trial)
{
    tb_tensor in[2];
    tb_call call = fenced_call(in, trial % 2 ? TB_F64 : TB_F32, sizes, machine);
    call.threads = 1 + (int)random_below(3);
    gemm_problem problem = gemm_problem_of(&call);
    gemm_tuning tuning = tuning_as(design, &call);
    gemm_way_to_read way = gemm_choose_plan(&problem, &tuning, machine, call.threads).reading.way;
    assert_int_equal(gemm_prepare_tuned(&call, &problem, tuning), TB_OK);
    assert_int_equal(gemm_run(&call), TB_OK);
    assert_right(&call, trial);
    free_all();
    return way;
}

static void each_way_of_reading_on_a_zen_5_gives_the_exact_product(void **state)
{
    (void)state;
    if (best_isa() != TB_AVX512 || !can_generate())
        skip();
    const tb_machine machine = with_small_caches(TB_AVX512, 64 << 10);
    int ways[GEMM_WAYS_TO_READ] = {0};
    random_state = 4;
    for (int trial = 0; trial < 450; trial++) {
        size_t m = random_length(), n = 60 + random_below(240), k = 16 + 2 * random_length();
        if (trial % 5 == 0) /* few rows, and a crowded B */
            m = 1 + random_below(3), n = 250 + random_below(7), k = 20 + random_below(12);
        ways[multiply_exactly((gemm_sizes){m, n, k}, &machine, SIMD_ZEN_5, trial)]++;
    }
    assert_in_range(ways[GEMM_READS_DOWN], 40, INT_MAX);
    assert_in_range(ways[GEMM_READS_BY_PANELS], 4, INT_MAX);
    assert_in_range(ways[GEMM_READS_ALONG], 10, INT_MAX);
}

/* The lead may be longer than a thread's part of k. */
static void so_does_a_narrow_b_that_is_prefetched_far_ahead(void **state)
{
    (void)state;
    if (best_isa() != TB_AVX512 || !can_generate())
        skip();
    const tb_machine machine = with_small_caches(TB_AVX512, 16 << 10);
    int times = 0;
    random_state = 14;
    for (int trial = 0; trial < 200; trial++) {
        gemm_sizes sizes = {1 + random_below(16), 1 + random_below(40), 100 + random_below(1200)};
        times += multiply_exactly(sizes, &machine, SIMD_ZEN_5, trial) == GEMM_READS_DOWN;
    }
    assert_in_range(times, 100, INT_MAX);
}

static void assert_each_way_is_exact_on_a_xeon(simd_design design)
{
    if (best_isa() != TB_AVX512 || !can_generate())
        skip();
    const tb_machine machine = with_small_caches(TB_AVX512, 32 << 10);
    int ways[GEMM_WAYS_TO_READ] = {0};
    random_state = 7;
    for (int trial = 0; trial < 300; trial++) {
        gemm_sizes sizes = {1 + random_below(trial % 3 ? 40 : 150), 10 + random_below(900),
                            1 + random_below(trial % 4 ? 120 : 10)};
        ways[multiply_exactly(sizes, &machine, design, trial)]++;
    }
    assert_in_range(ways[GEMM_READS_DOWN], 40, INT_MAX);
    assert_in_range(ways[GEMM_READS_IN_STAGES], 10, INT_MAX);
    assert_in_range(ways[GEMM_READS_ALONG], 10, INT_MAX);
}

static void each_way_of_reading_on_an_ice_lake_gives_the_exact_product(void **state)
{
    (void)state;
    assert_each_way_is_exact_on_a_xeon(SIMD_ICE_LAKE);
}

static void so_does_each_way_on_a_sapphire_rapids(void **state)
{
    (void)state;
    assert_each_way_is_exact_on_a_xeon(SIMD_SAPPHIRE_RAPIDS);
}

/* At every width, and at every depth that the registers of either instruction set can hold. */
static void a_b_that_is_held_in_registers_gives_the_exact_product(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    random_state = 8;
    for (size_t trial = 0; trial < 600; trial++) {
        const tb_machine machine = with_small_caches(trial % 3 ? best_isa() : TB_AVX2, 1 << 20);
        size_t n = 1 + trial / 6;
        gemm_sizes sizes = {17 + random_below(50), n, 1 + random_below(30 / divide_up(n, 16))};
        tb_tensor in[2];
        tb_call call = fenced_call(in, trial % 2 ? TB_F64 : TB_F32, sizes, &machine);
        gemm_problem problem = gemm_problem_of(&call);
        gemm_tuning tuning = {.strategy = GEMM_GENERATED + 1, .transposes = 1};
        gemm_describe_cpu(&tuning, SIMD_ICE_LAKE);
        assert_int_equal(gemm_prepare_tuned(&call, &problem, tuning), TB_OK);
        assert_int_equal(gemm_run(&call), TB_OK);
        assert_right(&call, (int)trial);
        free_all();
    }
}

static void a_b_that_is_read_in_stages_gives_the_exact_product(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const tb_machine machine = with_small_caches(TB_AVX2, 16 << 10);
    int staged = 0;
    random_state = 5;
    for (int trial = 0; trial < 40; trial++) {
        gemm_sizes sizes = {7 + random_below(trial % 3 ? 14 : 42), 290 + random_below(600),
                            129 + random_below(99)};
        staged +=
            multiply_exactly(sizes, &machine, SIMD_OTHER_DESIGN, trial) == GEMM_READS_IN_STAGES;
    }
    assert_in_range(staged, 25, INT_MAX);
}

/* In place if its rows are aligned, and otherwise from copies. */
static void a_deep_b_under_a_tall_a_gives_the_exact_product(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    tb_machine machine = with_small_caches(TB_AVX2, 128 << 10);
    machine.l3 = 4 << 20;
    int down = 0;
    random_state = 7;
    for (int trial = 0; trial < 16; trial++) {
        size_t n = 56 + 8 * random_below(12) + (trial % 4 < 2 ? 5 : random_below(5));
        gemm_sizes sizes = {257 + random_below(12), n, 210 + random_below(40)};
        down += multiply_exactly(sizes, &machine, SIMD_OTHER_DESIGN, trial) == GEMM_READS_DOWN;
    }
    assert_in_range(down, 12, INT_MAX);
}

/* An odd number of vectors that ends in an overlap needs a wider tile than these usually have. */
static void a_long_b_that_is_read_along_gives_the_exact_product(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    int along = 0;
    random_state = 6;
    for (int trial = 0; trial < 120; trial++) {
        const tb_machine machine = with_small_caches(trial % 3 ? TB_AVX2 : best_isa(), 16 << 10);
        gemm_sizes sizes = {1 + random_below(trial % 4 ? 6 : 20), 513 + random_below(2000),
                            5 + random_below(trial % 3 ? 60 : 11)};
        along += multiply_exactly(sizes, &machine, SIMD_OTHER_DESIGN, trial) == GEMM_READS_ALONG &&
                 trial % 3;
    }
    assert_in_range(along, 40, INT_MAX); /* of the 80 trials that are the same on any CPU */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_way_of_reading_on_a_zen_5_gives_the_exact_product),
        cmocka_unit_test(so_does_a_narrow_b_that_is_prefetched_far_ahead),
        cmocka_unit_test(each_way_of_reading_on_an_ice_lake_gives_the_exact_product),
        cmocka_unit_test(so_does_each_way_on_a_sapphire_rapids),
        cmocka_unit_test(a_b_that_is_held_in_registers_gives_the_exact_product),
        cmocka_unit_test(a_b_that_is_read_in_stages_gives_the_exact_product),
        cmocka_unit_test(a_deep_b_under_a_tall_a_gives_the_exact_product),
        cmocka_unit_test(a_long_b_that_is_read_along_gives_the_exact_product),
    };
    return cmocka_run_group_tests_name("gemm's ways of reading", tests, NULL, NULL);
}

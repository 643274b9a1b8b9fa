/* A batch that exceeds L2, whose generated code prefetches from each product into the next. */
#include "harness/base/memory.h"
#include "tests/unit/gemm_exact.h"
#include "tests/unit/gemm_plans.h"
#include "variants/gemm/gemm.h"

static gemm_plan batch_plan(const tb_machine *machine, const size_t shape[4], int threads)
{
    gemm_problem problem = product(shape[0], shape[1], shape[2], shape[3]);
    problem.batch_adjoins = true;
    return gemm_choose_plan(&problem, &(gemm_tuning){0}, machine, threads);
}

static void tiles_prefetch_the_next_b_if_it_is_the_larger_operand(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][5] = {
        {2000, 8, 64, 64, true},   {2000, 64, 64, 64, true},
        {2000, 65, 64, 64, false}, {20, 8, 64, 64, false},  /* which fits L2 */
        {200, 4, 64, 64, true},    {200, 3, 64, 64, false}, /* in L3, with too few rows */
        {100, 20, 120, 270, true}, {100, 20, 120, 280, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_plan plan = batch_plan(&zen, cases[i], 1);
        assert_int_equal(plan.strategy, GEMM_GENERATED);
        assert_int_equal(plan.b_fetcher == GEMM_TILES_FETCH, cases[i][4]);
    }
    assert_int_equal(plan_on(&zen, 2000, 8, 64, 64, 1).b_fetcher, GEMM_NO_FETCHER); /* with gaps */
}

static void a_zen_5_does_so_only_in_a_far_batch(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][5] = {
        {400, 8, 64, 64, false}, {420, 8, 64, 64, true},
        {200, 8, 64, 192, true}, {200, 8, 64, 193, false}, /* B exceeds L1... */
        {600, 8, 64, 193, true},                           /* ...which beyond L3 does not matter */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gemm_problem problem = product(cases[i][0], cases[i][1], cases[i][2], cases[i][3]);
        problem.batch_adjoins = true;
        gemm_plan plan = gemm_choose_plan(&problem, &follows_strides, &zen5, 1);
        assert_int_equal(plan.b_fetcher == GEMM_TILES_FETCH, cases[i][4]);
        assert_int_equal(batch_plan(&xeon, cases[i], 1).b_fetcher, GEMM_NO_FETCHER);
    }
}

static void a_threads_products_count_as_one_tall_one(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_int_equal(batch_plan(&zen, (size_t[]){1000, 64, 8, 64}, 2).share_rows, 500 * 64);
    assert_int_equal(batch_plan(&zen, (size_t[]){1000, 6, 8, 64}, 2).share_rows, 6);
    assert_int_equal(batch_plan(&zen, (size_t[]){10, 64, 8, 64}, 1).share_rows, 64);
}

static void only_large_products_of_few_rows_are_streamed(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    const size_t cases[][5] = {{1000, 1, 256, 24, GEMM_GENERATED},
                               {1000, 1, 512, 24, GEMM_STREAMED},
                               {1000, 2, 512, 24, GEMM_GENERATED},
                               {1000, 2, 512, 25, GEMM_STREAMED}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(batch_plan(&zen, cases[i], 1).strategy, cases[i][4]);
}

static tb_tensor fenced_batch(tb_dtype type, size_t count, size_t rows, size_t columns)
{
    return (tb_tensor){.data = fenced_matrix(type, 1, count * rows * columns).data,
                       .dtype = type,
                       .axes = 3,
                       .shape = {count, rows, columns},
                       .stride = {(ptrdiff_t)(rows * columns), (ptrdiff_t)columns, 1}};
}

static void a_batch_adjoins_only_if_both_inputs_do(void **state)
{
    (void)state;
    for (size_t gapped = 0; gapped <= 2; gapped++) {
        tb_tensor in[] = {fenced_batch(TB_F32, 3, 4, 5), fenced_batch(TB_F32, 3, 5, 6)};
        if (gapped < 2)
            in[gapped].stride[0]++;
        tb_call call = {in, 2, fenced_batch(TB_F32, 3, 4, 6), .op = "matmul"};
        assert_int_equal(gemm_problem_of(&call).batch_adjoins, gapped == 2);
        free_all();
    }
}

static void it_must_adjoin_along_every_axis_that_has_several_matrices(void **state)
{
    (void)state;
    const ptrdiff_t cases[][4] = {{4, 100, 25, true}, {4, 0, 25, false}, {1, 25, 0, true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tb_tensor whole = {.dtype = TB_F32,
                           .axes = 4,
                           .shape = {3, (size_t)cases[i][0], 5, 5},
                           .stride = {cases[i][0] * 25, 25, 5, 1}};
        tb_tensor in[] = {whole, whole};
        in[1].stride[0] = cases[i][1], in[1].stride[1] = cases[i][2];
        tb_call call = {in, 2, whole, .op = "matmul"};
        assert_int_equal(gemm_problem_of(&call).batch_adjoins, cases[i][3]);
    }
}

static void assert_long_batches_exact(tb_isa isa, size_t count)
{
    random_state = 16;
    size_t fetched = 0;
    for (int trial = 0; trial < 100; trial++) {
        tb_machine machine = wide_machine;
        machine.isa = isa, machine.l1 = 2 << 10, machine.l2 = 32 << 10, machine.l3 = 256 << 10;
        machine.parallel = pool_run;
        tb_dtype type = random_below(2) ? TB_F64 : TB_F32;
        size_t m = 1 + random_below(20), n = 1 + random_below(40), k = 1 + random_below(40);
        tb_tensor in[] = {fenced_batch(type, count, m, k), fenced_batch(type, count, k, n)};
        tb_call call = {in,
                        2,
                        fenced_batch(type, count, m, n),
                        .op = "matmul",
                        .machine = &machine,
                        .threads = 1 + trial % 2};
        gemm_problem problem = gemm_problem_of(&call);
        gemm_tuning tuning = tuning_as(SIMD_ZEN_5, &call);
        fetched += gemm_choose_plan(&problem, &tuning, &machine, call.threads).b_fetcher ==
                   GEMM_TILES_FETCH;
        assert_int_equal(gemm_prepare_tuned(&call, &problem, tuning), TB_OK);
        assert_int_equal(gemm_run(&call), TB_OK);
        assert_right(&call, trial);
        free_all();
    }
    assert_in_range(fetched, 20, 80);
}

static void a_long_batch_gives_the_exact_products(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_long_batches_exact(TB_AVX2, 30);
    if (best_isa() == TB_AVX512)
        assert_long_batches_exact(TB_AVX512, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_prefetch_the_next_b_if_it_is_the_larger_operand),
        cmocka_unit_test(a_zen_5_does_so_only_in_a_far_batch),
        cmocka_unit_test(a_threads_products_count_as_one_tall_one),
        cmocka_unit_test(only_large_products_of_few_rows_are_streamed),
        cmocka_unit_test(a_batch_adjoins_only_if_both_inputs_do),
        cmocka_unit_test(it_must_adjoin_along_every_axis_that_has_several_matrices),
        cmocka_unit_test(a_long_batch_gives_the_exact_products),
    };
    return cmocka_run_group_tests_name("gemm_batches", tests, NULL, NULL);
}

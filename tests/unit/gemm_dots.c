/* The kernels whose vectors lie along k: dots, interleaved and short rows. */
#include <string.h>

#include "harness/base/memory.h"
#include "tests/unit/gemm_exact.h"
#include "variants/gemm/gemm.h"
#include "variants/gemm/planner.h"

static void assert_dots_exact(const tb_machine *machine, tb_dtype type, gemm_sizes size, long kc,
                              size_t trial)
{
    tb_tensor in[2];
    tb_call call = fenced_call(in, type, size, machine);
    in[1] = transposed(fenced_matrix(type, size.n, size.k));
    const long params[] = {GEMM_DOTS + 1, 1, 0, kc};
    memcpy(call.params, params, sizeof params);
    assert_exact_by("dots", &call, trial);
}

/* The last columns have tiles of their own, whose sums take the vectors along k in turn. */
static void dots_are_exact_for_any_leftover_columns(void **state)
{
    (void)state;
    random_state = 11;
    for (size_t trial = 0; trial < 1200; trial++) {
        tb_machine machine = wide_machine;
        machine.isa = random_below(2) ? best_isa() : TB_PORTABLE;
        machine.l2 = random_below(2) ? 1 << 10 : 1 << 20; /* B is prefetched, or is not */
        tb_dtype type = (tb_dtype)random_below(4);
        size_t m = trial % 2 ? 1 : 1 + random_below(14), n = 1 + trial / 2 % 15,
               k = 16 + random_below(150);
        assert_dots_exact(&machine, type, (gemm_sizes){m, n, k}, trial % 7 ? 200 : 32, trial);
    }
}

/* With AVX2, these rows take tiles of 4 x 3 once k is long. */
static void tall_dots_are_exact_for_any_leftover_columns(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    random_state = 13;
    for (size_t trial = 0; trial < 240; trial++) {
        tb_machine machine = wide_machine;
        machine.isa = TB_AVX2;
        if (random_below(2))
            machine.l2 = machine.l3 = 16 << 10; /* so that B is far */
        tb_dtype type = (tb_dtype)random_below(4);
        size_t m = trial % 2 ? 4 : 8, n = 1 + trial / 2 % 20, k = 32 * m + random_below(300);
        assert_dots_exact(&machine, type, (gemm_sizes){m, n, k}, trial % 3 ? 1000 : 260, trial);
    }
}

/* Whole parts of these columns would all fall in one set of L1. */
static void dots_are_exact_where_their_parts_leave_columns_over(void **state)
{
    (void)state;
    tb_machine machine = wide_machine;
    machine.isa = can_generate() ? TB_AVX2 : best_isa();
    machine.l2 = machine.l3 = 16 << 10;
    random_state = 29;
    for (size_t m = 1; m <= 4; m++)
        for (size_t n = 384; n <= 388; n++) /* a fenced column has three more elements */
            assert_dots_exact(&machine, TB_F32, (gemm_sizes){m, n, 256 - 3}, 1000, n);
}

/* With AVX2, it takes tiles of eight columns. */
static void a_very_long_row_is_exact_for_any_leftover_columns(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    tb_machine machine = wide_machine;
    machine.isa = TB_AVX2;
    random_state = 23;
    for (size_t n = 7; n <= 24; n++) {
        gemm_sizes size = {1, n, 25000 + random_below(16)};
        assert_dots_exact(&machine, n % 3 ? TB_F32 : TB_F64, size, 30000, n);
    }
}

static void dots_that_prefetch_in_order_are_exact_for_every_strip(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    tb_machine machine = wide_machine;
    machine.isa = TB_AVX2;
    machine.l2 = 2 << 10;
    random_state = 17;
    for (size_t trial = 0; trial < 120; trial++) {
        tb_dtype type = (tb_dtype)(trial % 4);
        gemm_sizes size = {4 + trial / 4 % 10, 6 + random_below(20), 256 + random_below(100)};
        tb_tensor in[2];
        tb_call call = fenced_call(in, type, size, &machine);
        in[1] = transposed(fenced_matrix(type, size.n, size.k));
        const long params[] = {GEMM_DOTS + 1, 1, 0, 1000};
        memcpy(call.params, params, sizeof params);
        gemm_problem problem = gemm_problem_of(&call);
        gemm_tuning tuning = tuning_as(SIMD_OTHER_DESIGN, &call);
        assert_int_equal(gemm_choose_plan(&problem, &tuning, &machine, 1).reach, GEMM_IN_ORDER);
        assert_int_equal(gemm_prepare_tuned(&call, &problem, tuning), TB_OK);
        assert_int_equal(gemm_run(&call), TB_OK);
        assert_right(&call, (int)trial);
        free_all();
    }
}

/* A tall and narrow product, or a layer with few outputs, computed as its transpose. */
static void dots_scatter_their_sums_to_the_output_and_nowhere_else(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    random_state = 19;
    for (size_t trial = 0; trial < 400; trial++) {
        tb_machine machine = wide_machine;
        machine.isa = TB_AVX2;
        machine.l2 = (size_t)1 << (10 + random_below(11)); /* for every way to prefetch */
        machine.l3 = machine.l2 << random_below(12);
        tb_dtype type = trial % 2 ? TB_F32 : TB_F64;
        bool is_layer = trial % 3 == 0;
        gemm_sizes size = {(is_layer ? 64 : 2) + random_below(40), 2 + random_below(12),
                           8 + random_below(300)};
        tb_tensor in[3];
        tb_call call = fenced_call(in, type, size, &machine);
        if (is_layer) {
            in[1] = fenced_matrix(type, size.n, size.k);
            in[2] = (tb_tensor){fenced_matrix(type, 1, size.n).data, type, 1, {size.n}, {1}};
            call.op = "dense", call.inputs = 3, call.relu = true;
            join_rows(&call.out);
        }
        const long params[] = {GEMM_DOTS + 1, 2, 0, trial % 5 ? 1000 : 64};
        memcpy(call.params, params, sizeof params);
        gemm_problem problem = gemm_problem_of(&call);
        gemm_tuning tuning = tuning_as(SIMD_OTHER_DESIGN, &call);
        assert_true(gemm_choose_plan(&problem, &tuning, &machine, 1).scatters_c);
        assert_int_equal(gemm_prepare_tuned(&call, &problem, tuning), TB_OK);
        assert_int_equal(gemm_run(&call), TB_OK);
        assert_right(&call, (int)trial);
        assert_true(isnan(element_load(place_of(&call.out, size.m - 1, size.n), type)));
        free_all();
    }
}

/* An infinity in B turns into a NaN if the last group, which overlaps, takes it in times zero. */
static void assert_interleaves(tb_dtype type, gemm_sizes size, bool is_broad, int trial)
{
    size_t lanes = CACHE_LINE / tb_size_of(type), m = size.m, n = size.n, k = size.k;
    tb_tensor in[2];
    tb_call call = fenced_call(in, type, size, &wide_machine);
    if (trial % 3 == 1)
        join_rows(&in[1]);
    if (trial % 3 == 2)
        in[1] = transposed(fenced_matrix(type, n, k));
    if (trial % 2)
        join_rows(&call.out);
    size_t step = k - 1 - random_below(4);
    for (size_t i = 0; i < m && n > 1; i++) {
        element_store(place_of(&in[0], i, step), type, 1);
        element_store(place_of(&in[1], step, 0), type, INFINITY);
    }
    const gemm_tuning tuning = {GEMM_INTERLEAVED + 1, 1, .kc = random_below(3) * lanes,
                                .repeats_slowly = is_broad};
    gemm_problem problem = gemm_problem_of(&call);
    gemm_plan plan = gemm_choose_plan(&problem, &tuning, &wide_machine, 1);
    assert_true(plan.multiply == (is_broad ? plan.kernels->broad : plan.kernels->interleaved));
    assert_int_equal(gemm_prepare_tuned(&call, &problem, tuning), TB_OK);
    assert_int_equal(gemm_run(&call), TB_OK);
    assert_right(&call, trial);
    assert_true(isnan(element_load(place_of(&call.out, m - 1, n), type)));
    free_all();
}

static void interleaving_is_exact_at_every_width_and_height(void **state)
{
    (void)state;
    if (best_isa() != TB_AVX512)
        skip();
    random_state = 5;
    for (int trial = 0; trial < 96; trial++)
        for (tb_dtype type = TB_F32; type <= TB_F64; type++) {
            size_t lanes = CACHE_LINE / tb_size_of(type), m = 1 + (size_t)trial / 6;
            for (size_t n = 1; n <= lanes; n++)
                assert_interleaves(type, (gemm_sizes){m, n, lanes + random_below(4 * lanes)}, false,
                                   trial);
        }
}

/* The planner takes it only for enough rows and steps. */
static void so_is_its_broad_form(void **state)
{
    (void)state;
    if (best_isa() != TB_AVX512)
        skip();
    random_state = 6;
    const size_t widths[] = {2, 4, 5, 7, 8, 9, 10};
    for (int trial = 0; trial < 24; trial++)
        for (tb_dtype type = TB_F32; type <= TB_F64; type++) {
            size_t lanes = CACHE_LINE / tb_size_of(type), m = 120 + (size_t)trial / 6;
            for (size_t i = 0; i < COUNT_OF(widths) && widths[i] <= lanes; i++)
                assert_interleaves(type,
                                   (gemm_sizes){m, widths[i], 12 * lanes + random_below(lanes)},
                                   true, trial);
        }
}

/* An infinity spoils any total that takes in a lane of another row, even times zero. */
static void each_short_row_adds_up_its_own_elements_and_no_others(void **state)
{
    (void)state;
    if (best_isa() != TB_AVX512 && best_isa() != TB_AVX2)
        skip();
    tb_machine machine = wide_machine;
    machine.isa = best_isa();
    for (size_t k = 2; k < gemm_kernels_for(TB_F32, &machine)->lanes; k++)
        for (size_t m = 33; m <= 48; m++) {
            float *a = scratch(m * k * sizeof *a), *b = scratch(k * sizeof *b),
                  *c = scratch((m + 1) * sizeof *c);
            for (size_t i = 0; i < m * k; i++)
                a[i] = i / k % 3 == m % 3 ? INFINITY : (float)i;
            for (size_t p = 0; p < k; p++)
                b[p] = (float)(p + 1);
            c[m] = -1;
            tb_tensor in[] = {
                {.data = a,
                 .dtype = TB_F32,
                 .axes = 2,
                 .shape = {m, k},
                 .stride = {(ptrdiff_t)k, 1}},
                {.data = b, .dtype = TB_F32, .axes = 2, .shape = {k, 1}, .stride = {1, 1}}};
            tb_call call = {
                .op = "matmul",
                .in = in,
                .inputs = 2,
                .out = {.data = c, .dtype = TB_F32, .axes = 2, .shape = {m, 1}, .stride = {1, 1}},
                .machine = &machine,
                .threads = 1,
                .params = {GEMM_INTERLEAVED + 1, 1}};
            assert_int_equal(gemm_prepare(&call), TB_OK);
            assert_non_null(strstr(call.impl, "interleaved"));
            assert_int_equal(gemm_run(&call), TB_OK);
            assert_right(&call, (int)k);
            assert_true(c[m] == -1);
            free_all();
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dots_are_exact_for_any_leftover_columns),
        cmocka_unit_test(tall_dots_are_exact_for_any_leftover_columns),
        cmocka_unit_test(dots_are_exact_where_their_parts_leave_columns_over),
        cmocka_unit_test(a_very_long_row_is_exact_for_any_leftover_columns),
        cmocka_unit_test(dots_that_prefetch_in_order_are_exact_for_every_strip),
        cmocka_unit_test(dots_scatter_their_sums_to_the_output_and_nowhere_else),
        cmocka_unit_test(interleaving_is_exact_at_every_width_and_height),
        cmocka_unit_test(so_is_its_broad_form),
        cmocka_unit_test(each_short_row_adds_up_its_own_elements_and_no_others),
    };
    return cmocka_run_group_tests_name("gemm_dots", tests, NULL, NULL);
}

/* A dense layer's bias, addend and ReLU, in each kernel that applies them. */
#include <float.h>
#include <string.h>

#include "harness/base/memory.h"
#include "tests/unit/gemm_exact.h"
#include "variants/gemm/gemm.h"
#include "variants/gemm/generate/generate.h"
#include "variants/gemm/planner.h"

/* A call of dense, with a full addend. */
static tb_call fenced_layer(tb_tensor in[4], tb_dtype type, gemm_sizes size,
                            const tb_machine *machine)
{
    in[0] = fenced_matrix(type, size.m, size.k);
    in[1] = fenced_matrix(type, size.n, size.k);
    in[2] = (tb_tensor){.data = fenced_matrix(type, 1, size.n).data,
                        .dtype = type,
                        .axes = 1,
                        .shape = {size.n},
                        .stride = {1}};
    in[3] = fenced_matrix(type, size.m, size.n);
    return (tb_call){
        in,          4, fenced_matrix(type, size.m, size.n), .op = "dense", .machine = machine,
        .threads = 1};
}

/* At every width, since the last piece of a row may be masked, folded or overlapped. */
static void generated_code_applies_the_epilogue_once_and_keeps_a_nan(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    random_state = 7;
    for (size_t trial = 0; trial < 320; trial++) {
        tb_dtype type = trial / 40 % 2 ? TB_F64 : TB_F32;
        tb_machine machine = wide_machine;
        machine.isa = trial / 80 % 2 ? best_isa() : TB_AVX2;
        size_t m = 1 + random_below(40), n = 1 + trial % 40, k = 1 + random_below(60);
        tb_tensor in[4];
        tb_call call = fenced_layer(in, type, (gemm_sizes){m, n, k}, &machine);
        const long params[] = {GEMM_GENERATED + 1, 1, 0, trial < 160 ? 0 : 8};
        memcpy(call.params, params, sizeof params);
        call.relu = true;
        assert_int_equal(gemm_prepare(&call), TB_OK);
        assert_non_null(strstr(call.impl, "generated"));
        assert_int_equal(gemm_run(&call), TB_OK);
        assert_right(&call, (int)trial);
        assert_true(isnan(element_load(place_of(&call.out, m - 1, n), type)));

        element_store(place_of(&in[3], m - 1, n - 1), type, NAN);
        assert_int_equal(gemm_run(&call), TB_OK);
        assert_true(isnan(element(&call.out, m * n - 1)));
        free_all();
    }
}

/* Four rows of three vectors fill AVX2's registers. A term is added early or late, by the depth. */
static void a_tile_that_fills_the_registers_has_an_epilogue_too(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    random_state = 11;
    const size_t depths[] = {1, 2, 17, 30, GEMM_EARLY_BIAS_K, GEMM_EARLY_BIAS_K + 1};
    for (size_t trial = 0; trial < 192; trial++) {
        tb_machine machine = wide_machine;
        machine.isa = random_below(2) ? best_isa() : TB_AVX2;
        gemm_sizes size = {4 + random_below(9), 17 + random_below(32), depths[trial % 6]};
        tb_tensor in[4];
        tb_call call = fenced_layer(in, TB_F32, size, &machine);
        call.relu = trial / 6 % 2;
        if (trial / 12 % 2) /* one value for each row, which must be broadcast */
            in[3].stride[1] = 0;
        gemm_problem problem = gemm_problem_of(&call);
        const gemm_tuning tuning = {
            .strategy = GEMM_GENERATED + 1, .transposes = 1, .mr = 4, .nr = 3};
        assert_int_equal(gemm_prepare_tuned(&call, &problem, tuning), TB_OK);
        assert_non_null(strstr(call.impl, "generated"));
        assert_int_equal(gemm_run(&call), TB_OK);
        assert_right(&call, (int)trial);
        free_all();
    }
}

/* Each product is under half a unit in the bias's last place, and is lost if it comes after that.
 */
static void a_large_bias_swallows_at_most_sixteen_products(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    enum { M = 8, N = 24, K = GEMM_EARLY_BIAS_K };
    const double product = 0.49 * FLT_EPSILON;
    tb_machine machine = wide_machine;
    machine.isa = TB_AVX2;
    tb_tensor in[4];
    tb_call call = fenced_layer(in, TB_F32, (gemm_sizes){M, N, K}, &machine);
    call.inputs = 3;
    call.params[0] = GEMM_GENERATED + 1, call.params[1] = 1;
    for (size_t i = 0; i < call.inputs; i++)
        for (size_t j = 0; j < tb_elements(&in[i]); j++)
            element_store(tb_locate(&in[i], in[i].axes, j), TB_F32, i == 1 ? product : 1);
    assert_int_equal(gemm_prepare(&call), TB_OK);
    assert_int_equal(gemm_run(&call), TB_OK);
    assert_true(1 + K * product - element(&call.out, 0) <= 16 * FLT_EPSILON / 2);
    free_all();
}

/* Its first loop moves the pointers to C and the addend down the tile's rows. */
static void a_tile_that_paces_its_prefetches_stores_its_own_rows(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    random_state = 9;
    for (int trial = 0; trial < 120; trial++) {
        tb_machine machine = wide_machine;
        machine.isa = trial % 2 ? best_isa() : TB_AVX2;
        gemm_sizes size = {1 + random_below(30), 2 + random_below(150), 20 + random_below(130)};
        tb_tensor in[4];
        tb_call call = fenced_layer(in, trial / 2 % 2 ? TB_F64 : TB_F32, size, &machine);
        tb_tensor b = fenced_matrix(in[1].dtype, size.k, size.n);
        in[1].data = b.data, in[1].stride[0] = 1, in[1].stride[1] = b.stride[0];

        gemm_problem problem = gemm_problem_of(&call);
        gemm_blocking far = {.depth = trial % 3 ? size.k : least(size.k, 48),
                             .share_rows = 1 << 24};
        gemm_function *multiply =
            gemm_generate(&problem, far, &(gemm_tuning){.follows_strides = true}, &machine);
        assert_non_null(multiply);
        multiply(in[0].data, b.data, call.out.data, in[2].data, in[3].data, NULL);
        assert_right(&call, trial);
        free_all();
    }
}

/* In every layout, with one block of k or several, and with one piece of rows or several. */
static void tasks_that_ascend_from_a_cut_store_their_own_rows(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    random_state = 10;
    for (int trial = 0; trial < 64; trial++) {
        tb_machine machine = wide_machine;
        machine.isa = random_below(2) ? best_isa() : TB_AVX2;
        machine.parallel = pool_run;
        tb_dtype type = random_below(2) ? TB_F64 : TB_F32;
        gemm_sizes size = {100 + random_below(300), 100 + random_below(200), 2 + random_below(95)};
        tb_tensor in[4];
        tb_call call = fenced_layer(in, type, size, &machine);
        bool swaps = trial % 2;
        if (swaps) {
            call.out = transposed(fenced_matrix(type, size.n, size.m));
            in[3] = transposed(fenced_matrix(type, size.n, size.m));
        }
        if (trial / 2 % 2)
            in[0] = transposed(fenced_matrix(type, size.k, size.m));
        if (trial / 4 % 2)
            in[1] = transposed(fenced_matrix(type, size.k, size.n));
        call.threads = 2;

        gemm_problem problem = gemm_problem_of(&call);
        const gemm_tuning tuning = {.strategy = GEMM_GENERATED + 1,
                                    .transposes = swaps ? 2 : 1,
                                    .kc = trial / 8 % 2 ? 16 : 0,
                                    .splits = 1,
                                    .follows_strides = true};
        assert_true(gemm_choose_plan(&problem, &tuning, &machine, 2).ascends_from_cuts);
        assert_int_equal(gemm_prepare_tuned(&call, &problem, tuning), TB_OK);
        assert_int_equal(gemm_run(&call), TB_OK);
        assert_right(&call, trial);
        free_all();
    }
}

/* In the last block of k alone, and in every kind of tile: near or far, whole or ragged. */
static void compiled_tiles_add_an_addend_that_has_the_strides_of_c(void **state)
{
    (void)state;
    random_state = 8;
    for (size_t trial = 0; trial < 160; trial++) {
        tb_machine machine = wide_machine;
        machine.isa = trial % 2 ? best_isa() : TB_PORTABLE;
        machine.parallel = pool_run;
        machine.l2 >>= trial / 2 % 2 * 7;
        gemm_sizes size = {1 + random_below(20), GEMM_JOINED_COLUMNS + 1 + random_below(140),
                           1 + random_below(100)};
        tb_tensor in[4];
        tb_call call = fenced_layer(in, trial / 4 % 2 ? TB_F64 : TB_F32, size, &machine);
        const long params[] = {trial / 8 % 2 ? GEMM_SHARED + 1 : GEMM_PACKED + 1, 1, 0, 48};
        memcpy(call.params, params, sizeof params);
        call.relu = trial % 3;
        bool has_other_strides = trial % 5 == 0 && size.m > 1;
        if (has_other_strides)
            join_rows(&in[3]);

        gemm_problem problem = gemm_problem_of(&call);
        gemm_tuning tuning = gemm_tuning_of(&call);
        assert_int_equal(gemm_choose_plan(&problem, &tuning, &machine, 1).tiles_finish,
                         !has_other_strides);
        assert_int_equal(gemm_prepare(&call), TB_OK);
        assert_int_equal(gemm_run(&call), TB_OK);
        assert_right(&call, (int)trial);
        free_all();
    }
}

static tb_machine each_isa_in_turn(size_t trial)
{
    const tb_isa isas[] = {best_isa(), can_generate() ? TB_AVX2 : best_isa(), TB_PORTABLE};
    tb_machine machine = wide_machine;
    machine.isa = isas[trial % 3];
    return machine;
}

/* The NaN is in the bias of the last column. */
static void assert_right_and_keeps_a_nan(tb_call *call, size_t trial)
{
    assert_int_equal(gemm_prepare(call), TB_OK);
    assert_int_equal(gemm_run(call), TB_OK);
    assert_right(call, (int)trial);

    const tb_tensor *bias = &call->in[2];
    element_store((char *)bias->data + (bias->shape[0] - 1) * tb_size_of(bias->dtype), bias->dtype,
                  NAN);
    assert_int_equal(gemm_run(call), TB_OK);
    assert_true(isnan(element(&call->out, tb_elements(&call->out) - 1)));
    free_all();
}

/* At every width, in tiles that are whole or not, and in rows that adjoin or not. */
static void interleaved_tiles_apply_the_epilogue_in_the_last_block_and_keep_a_nan(void **state)
{
    (void)state;
    if (best_isa() != TB_AVX512)
        skip();
    random_state = 11;
    for (size_t trial = 0; trial < 256; trial++) {
        tb_machine machine = wide_machine;
        machine.isa = TB_AVX512;
        tb_dtype type = trial / 16 % 2 ? TB_F64 : TB_F32;
        gemm_sizes size = {2 + random_below(30), 1 + trial % (type == TB_F64 ? 8 : 16),
                           16 + random_below(300)};
        tb_tensor in[4];
        tb_call call = fenced_layer(in, type, size, &machine);
        const long params[] = {GEMM_INTERLEAVED + 1, 1, 0, trial / 32 % 2 ? 48 : 0};
        memcpy(call.params, params, sizeof params);
        call.relu = trial % 3;
        if (trial / 64 % 2)
            join_rows(&in[3]), join_rows(&call.out);
        call.inputs = trial / 128 ? 3 : 4;

        gemm_problem problem = gemm_problem_of(&call);
        gemm_tuning tuning = gemm_tuning_of(&call);
        gemm_plan plan = gemm_choose_plan(&problem, &tuning, &machine, 1);
        assert_true(plan.strategy == GEMM_INTERLEAVED && plan.tiles_finish);
        assert_right_and_keeps_a_nan(&call, trial);
    }
}

/* In whole tiles and leftover ones, which read B as columns or as streams. */
static void dots_apply_the_epilogue_to_short_rows_and_keep_a_nan(void **state)
{
    (void)state;
    random_state = 12;
    for (size_t trial = 0; trial < 900; trial++) {
        tb_machine machine = each_isa_in_turn(trial);
        if (random_below(2))
            machine.l2 = machine.l3 = 2 << 10; /* so that B is far */
        gemm_sizes size = {1 + random_below(9), 1 + trial / 3 % (GEMM_FINISHED_DOTS_COLUMNS + 4),
                           16 + random_below(300)};
        tb_tensor in[4];
        tb_call call = fenced_layer(in, random_below(2) ? TB_F64 : TB_F32, size, &machine);
        const long params[] = {GEMM_DOTS + 1, 1, 0, random_below(2) ? 48 : 0};
        memcpy(call.params, params, sizeof params);
        call.relu = random_below(3);
        call.inputs = 3 + random_below(2);

        gemm_problem problem = gemm_problem_of(&call);
        gemm_tuning tuning = gemm_tuning_of(&call);
        gemm_plan plan = gemm_choose_plan(&problem, &tuning, &machine, 1);
        assert_int_equal(plan.strategy, GEMM_DOTS);
        assert_int_equal(plan.tiles_finish, size.n <= GEMM_FINISHED_DOTS_COLUMNS);
        assert_right_and_keeps_a_nan(&call, trial);
    }
}

/* Its strips have two heights, and each call of its kernel goes down all those of one height. */
static void panelwise_applies_the_epilogue_to_any_number_of_strips(void **state)
{
    (void)state;
    random_state = 13;
    for (size_t trial = 0; trial < (size_t)3 * GEMM_PANELWISE_ROWS; trial++) {
        tb_machine machine = each_isa_in_turn(trial);
        gemm_sizes size = {1 + trial / 3, 64 + random_below(100), 1 + random_below(120)};
        tb_tensor in[4];
        tb_call call = fenced_layer(in, random_below(2) ? TB_F64 : TB_F32, size, &machine);
        tb_tensor b = fenced_matrix(call.out.dtype, size.k, size.n);
        in[1].data = b.data, in[1].stride[0] = 1, in[1].stride[1] = b.stride[0];
        const long params[] = {GEMM_PANELWISE + 1, 1, 0, random_below(2) ? 48 : 0};
        memcpy(call.params, params, sizeof params);
        call.relu = random_below(3);
        call.inputs = 3 + random_below(2);

        gemm_problem problem = gemm_problem_of(&call);
        gemm_tuning tuning = gemm_tuning_of(&call);
        assert_int_equal(gemm_choose_plan(&problem, &tuning, &machine, 1).strategy, GEMM_PANELWISE);
        assert_right_and_keeps_a_nan(&call, trial);
    }
}

/* A transposed layer's sums are turned back in squares, whole or not, and in several bands. */
static void the_epilogue_transposes_sums_of_any_size_and_type(void **state)
{
    (void)state;
    random_state = 14;
    for (size_t trial = 0; trial < 480; trial++) {
        tb_machine machine = each_isa_in_turn(trial);
        gemm_sizes size = {2 + random_below(40), 1 + trial / 3, 16 + random_below(6)};
        tb_dtype type = (tb_dtype[]){TB_F32, TB_F64, TB_F16, TB_BF16}[random_below(4)];
        tb_tensor in[4];
        tb_call call = fenced_layer(in, type, size, &machine);
        call.params[0] = GEMM_DOTS + 1, call.params[1] = 2;
        call.relu = random_below(3);
        call.inputs = 3 + random_below(2);
        if (random_below(3) == 0)
            in[3] = transposed(fenced_matrix(type, size.n, size.m));
        assert_right_and_keeps_a_nan(&call, trial);
    }
}

/* An addend with short rows keeps the tiles from adding the bias themselves. */
static void the_epilogue_joins_short_rows_that_adjoin(void **state)
{
    (void)state;
    random_state = 6;
    for (size_t n = 2; n <= GEMM_JOINED_COLUMNS + 1; n++) {
        tb_machine machine = wide_machine;
        machine.isa = n % 2 ? best_isa() : TB_PORTABLE;
        size_t m = GEMM_JOINED_ROWS * (1 + n % 3) + n % 5;
        tb_tensor in[4];
        tb_call call = fenced_layer(in, TB_F32, (gemm_sizes){m, n, 3}, &machine);
        const long params[] = {GEMM_PACKED + 1, 1};
        memcpy(call.params, params, sizeof params);
        call.relu = n % 4 < 2;
        join_rows(&in[3]);
        join_rows(&call.out);
        assert_int_equal(gemm_prepare(&call), TB_OK);
        assert_int_equal(gemm_run(&call), TB_OK);
        assert_right(&call, (int)n);
        assert_true(isnan(((float *)call.out.data)[m * n]));
        free_all();
    }
}

/* Whether tiles store the rows, or dots scatter them. */
static void it_joins_them_beside_an_addend_of_one_row_or_one_value(void **state)
{
    (void)state;
    random_state = 15;
    for (size_t trial = 0; trial < 360; trial++) {
        tb_machine machine = each_isa_in_turn(trial);
        tb_dtype type = (tb_dtype[]){TB_F32, TB_F64, TB_F16, TB_BF16}[random_below(4)];
        gemm_sizes size = {GEMM_JOINED_DOTS_ROWS + random_below(40), 2 + random_below(33), 16};
        tb_tensor in[4];
        tb_call call = fenced_layer(in, type, size, &machine);
        call.params[0] = GEMM_DOTS + 1, call.params[1] = 1 + (long)random_below(2);
        call.relu = random_below(2);
        join_rows(&call.out);
        in[3].stride[0] = 0, in[3].stride[1] = (ptrdiff_t)random_below(2);
        assert_right_and_keeps_a_nan(&call, trial);
    }
}

static void dots_leave_many_short_rows_to_the_second_pass(void **state)
{
    (void)state;
    const size_t cases[][4] = {{95, 4, 0, true},
                               {96, 4, 0, false},
                               {96, 32, 0, false},
                               {96, 33, 0, true},
                               {96, 4, 1, true} /* with gaps */};
    const gemm_tuning dots = {.strategy = GEMM_DOTS + 1, .transposes = 1};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tb_tensor in[4];
        gemm_sizes size = {cases[i][0], cases[i][1], 64};
        tb_call call = fenced_layer(in, TB_F32, size, &wide_machine);
        in[3].stride[0] = call.out.stride[0] = (ptrdiff_t)(size.n + cases[i][2]);
        gemm_problem problem = gemm_problem_of(&call);
        assert_int_equal(gemm_choose_plan(&problem, &dots, &wide_machine, 1).tiles_finish,
                         cases[i][3]);
        free_all();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generated_code_applies_the_epilogue_once_and_keeps_a_nan),
        cmocka_unit_test(a_tile_that_fills_the_registers_has_an_epilogue_too),
        cmocka_unit_test(a_large_bias_swallows_at_most_sixteen_products),
        cmocka_unit_test(a_tile_that_paces_its_prefetches_stores_its_own_rows),
        cmocka_unit_test(tasks_that_ascend_from_a_cut_store_their_own_rows),
        cmocka_unit_test(compiled_tiles_add_an_addend_that_has_the_strides_of_c),
        cmocka_unit_test(interleaved_tiles_apply_the_epilogue_in_the_last_block_and_keep_a_nan),
        cmocka_unit_test(dots_apply_the_epilogue_to_short_rows_and_keep_a_nan),
        cmocka_unit_test(panelwise_applies_the_epilogue_to_any_number_of_strips),
        cmocka_unit_test(the_epilogue_transposes_sums_of_any_size_and_type),
        cmocka_unit_test(the_epilogue_joins_short_rows_that_adjoin),
        cmocka_unit_test(it_joins_them_beside_an_addend_of_one_row_or_one_value),
        cmocka_unit_test(dots_leave_many_short_rows_to_the_second_pass),
    };
    return cmocka_run_group_tests_name("gemm_epilogue", tests, NULL, NULL);
}

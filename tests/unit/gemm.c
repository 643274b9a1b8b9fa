/* The GEMM driver on made-up machines, where small products reach every strategy. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/unit/gemm_exact.h"
#include "variants/gemm/gemm.h"
#include "variants/gemm/generate/generate.h"
#include "variants/gemm/planner.h"

static bool forbids_code;

/* Stands in for the C library's, to refuse as a hardened system does. */
int protect(void *start, size_t bytes, int protection) __asm__("mprotect");
int protect(void *start, size_t bytes, int protection)
{
    return forbids_code && protection & PROT_EXEC
               ? -1
               : (int)syscall(SYS_mprotect, start, bytes, protection);
}

/* ---- Random problems ----------------------------------------------------------------------- */

/* Three axes, or the last one or two of them. A `shared` axis is broadcast. */
static tb_tensor random_tensor(tb_dtype type, int axes, const size_t shape[3], unsigned shared)
{
    tb_tensor tensor = {.dtype = type, .axes = axes};
    size_t layout = random_below(8), size = tb_size_of(type), span = layout == 0 ? 2 : 1;
    for (int i = 0; i < axes; i++) {
        int axis = layout == 1 ? i : layout < 4 && i < 2 && axes > 1 ? axes - 2 + i : axes - 1 - i;
        tensor.shape[axis] = shape[3 - axes + axis];
        if (!(shared >> axis & 1)) {
            tensor.stride[axis] = layout == 4 ? -(ptrdiff_t)span : (ptrdiff_t)span;
            span *= tensor.shape[axis];
        }
    }
    char *memory = scratch(span * size);
    for (size_t i = 0; i < span; i++)
        element_store(memory + i * size, type, (double)random_below(9) - 4);
    tensor.data = layout == 4 ? memory + (span - 1) * size : memory;
    return tensor;
}

static tb_call random_call(tb_tensor in[4], const tb_machine *machine)
{
    tb_dtype type = random_below(2) ? TB_F32 : (tb_dtype)random_below(4);
    size_t batch = 1 + random_below(2) * random_below(5);
    size_t m = random_length(), n = random_length(), k = random_length();
    if (m * n < 500 && random_below(4) == 0)
        k *= 20;
    else if (random_below(50) == 0)
        m += 200, n += 100, k += 50;
    tb_call call = {.in = in,
                    .inputs = 2 + random_below(2) * (1 + random_below(2)),
                    .machine = machine,
                    .threads = 1 + (int)random_below((size_t)1 << random_below(7))};
    const size_t a[] = {batch, m, k}, b[] = {batch, k, n}, w[] = {1, n, k}, c[] = {batch, m, n};
    call.op = call.inputs == 2 ? "matmul" : "dense";
    if (call.inputs == 2) {
        in[0] = random_tensor(type, 3, a, random_below(4) == 0);
        in[1] = random_tensor(type, 3, b, random_below(2) == 0);
    } else {
        in[0] = random_tensor(type, 2, a, 0);
        in[1] = random_tensor(type, 2, w, 0);
        in[2] = random_tensor(type, 1, c, 0);
        in[3] = random_tensor(type, 2, c, (unsigned)random_below(4));
        call.relu = random_below(2);
    }
    call.out = random_tensor(type, in[0].axes, c, 0);
    static const tb_param params[] = GEMM_PARAMS;
    for (size_t i = 0, is_tuned = random_below(3) == 0; is_tuned && i < TB_MAX_PARAMS; i++)
        call.params[i] = i > 0 && random_below(2)
                             ? 0
                             : 1 + (long)random_below(least(100, (size_t)params[i].most));
    return call;
}

/* ---- Tests --------------------------------------------------------------------------------- */

static void every_plan_gives_the_exact_product(void **state)
{
    (void)state;
    int strategies[GEMM_STRATEGIES][2] = {0}, reaches[GEMM_FAR + 1] = {0}, peeled = 0, fused = 0,
        shared_depths = 0, claimed = 0, prepacked = 0, teamed = 0, copied_b[2] = {0},
        generated_addends = 0, ways[GEMM_WAYS_TO_READ] = {0};
    random_state = 1;
    for (int trial = 0; trial < 7500; trial++) {
        tb_tensor in[4];
        tb_machine machine = random_machine();
        tb_call call = random_call(in, &machine);
        gemm_problem problem = gemm_problem_of(&call);
        problem.has_constant_b = problem.has_epilogue && trial % 2;
        gemm_tuning tuning = tuning_as((simd_design)(trial / 2 % SIMD_DESIGNS), &call);
        gemm_plan plan = gemm_choose_plan(&problem, &tuning, &machine, call.threads);
        prepacked += plan.is_prepacked;
        copied_b[plan.is_prepacked] += plan.copies_b;
        generated_addends += plan.strategy == GEMM_GENERATED && problem.has_addend;
        strategies[plan.strategy][plan.swapped]++;
        reaches[plan.reach]++;
        ways[plan.reading.way]++;
        peeled += plan.peels;
        fused += plan.tiles_finish;
        teamed += plan.teams.members > 1;
        shared_depths += plan.parts.k > 1;
        claimed += plan.threads > 1 && plan.tasks > (size_t)plan.threads * plan.tasks_per_claim;
        assert_in_range(plan.threads, 1, call.threads);

        assert_int_equal(gemm_prepare_tuned(&call, &problem, tuning), TB_OK);
        if (call.packed_bytes > 0) {
            call.packed = scratch(call.packed_bytes);
            assert_int_equal(gemm_pack(&call), TB_OK);
        }
        for (int run = 0; run < 2; run++) /* the second must not build on the first */
            assert_int_equal(gemm_run(&call), TB_OK);
        assert_right(&call, trial);
        free_all();
    }
    for (int strategy = 0; strategy < GEMM_STRATEGIES; strategy++)
        assert_true((strategy == GEMM_GENERATED && !can_generate()) ||
                    (strategy == GEMM_INTERLEAVED && best_isa() != TB_AVX512) ||
                    (strategies[strategy][false] >= 10 && strategies[strategy][true] >= 10));
    for (int way = 0; way <= GEMM_READS_DOWN && can_generate(); way++)
        assert_in_range(ways[way], 10, INT_MAX);
    assert_true(!can_generate() ||
                (copied_b[false] >= 10 && copied_b[true] >= 10 && generated_addends >= 10));
    int paths[] = {reaches[GEMM_WALKING], reaches[GEMM_FAR], peeled,    fused,
                   shared_depths,         claimed,           prepacked, teamed};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        assert_in_range(paths[i], 3, INT_MAX);
}

static const tb_machine wide_machine = {
    .isa = TB_AVX512, .l1 = 48 << 10, .l2 = 1 << 20, .l3 = 32 << 20, .scratch = scratch};

static void a_folded_tail_takes_in_its_own_row_and_nothing_more(void **state)
{
    (void)state;
    if (!can_generate() || best_isa() != TB_AVX512)
        skip();
    int folded = 0;
    random_state = 3;
    for (int trial = 0; trial < 400; trial++) {
        tb_dtype type = trial % 2 ? TB_F64 : TB_F32;
        size_t m = 12 + random_below(30), k = 30 + random_below(100);
        size_t lanes = CACHE_LINE / tb_size_of(type),
               n = random_below(6) * lanes + 1 + random_below(lanes / 2);
        tb_tensor in[2];
        tb_call call = fenced_call(in, type, (gemm_sizes){m, n, k}, &wide_machine);
        const long params[] = {GEMM_GENERATED + 1, 1, 0, (long)random_below(2) * 20};
        memcpy(call.params, params, sizeof params);
        gemm_problem problem = gemm_problem_of(&call);
        gemm_tuning tuning = tuning_as(SIMD_ZEN_5, &call);
        folded += gemm_turns_saved_by_folding(&problem, &tuning) > 0;
        assert_int_equal(gemm_prepare_tuned(&call, &problem, tuning), TB_OK);
        assert_int_equal(gemm_run(&call), TB_OK);
        assert_right(&call, trial);
        for (size_t i = 0; i < m; i++)
            assert_true(isnan(
                element_load((char *)tb_locate(&call.out, 1, i) + n * tb_size_of(type), type)));
        free_all();
    }
    assert_in_range(folded, 40, 400);
}

static char *place_of(const tb_tensor *matrix, size_t row, size_t column)
{
    return (char *)tb_locate(matrix, 1, row) +
           (ptrdiff_t)(column * tb_size_of(matrix->dtype)) * matrix->stride[1];
}

/* Closes the gaps between a fenced matrix's rows. Only its last row keeps its fence. */
static void join_rows(tb_tensor *matrix)
{
    size_t rows = matrix->shape[0], bytes = matrix->shape[1] * tb_size_of(matrix->dtype);
    for (size_t i = 1; i < rows; i++)
        memmove((char *)matrix->data + i * bytes, place_of(matrix, i, 0), bytes);
    element_store((char *)matrix->data + rows * bytes, matrix->dtype, NAN);
    matrix->stride[0] = (ptrdiff_t)matrix->shape[1];
}

static tb_tensor transposed(tb_tensor matrix)
{
    return (tb_tensor){.data = matrix.data,
                       .dtype = matrix.dtype,
                       .axes = 2,
                       .shape = {matrix.shape[1], matrix.shape[0]},
                       .stride = {matrix.stride[1], matrix.stride[0]}};
}

/* An infinity in B turns into a NaN if the last group, which overlaps, takes it in times zero. */
static void assert_interleaves(tb_dtype type, size_t n, int trial)
{
    size_t lanes = CACHE_LINE / tb_size_of(type), m = 1 + (size_t)trial / 6,
           k = lanes + random_below(4 * lanes);
    tb_tensor in[2];
    tb_call call = fenced_call(in, type, (gemm_sizes){m, n, k}, &wide_machine);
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
    const long params[] = {GEMM_INTERLEAVED + 1, 1, 0, (long)(random_below(3) * lanes)};
    memcpy(call.params, params, sizeof params);
    assert_int_equal(gemm_prepare(&call), TB_OK);
    assert_non_null(strstr(call.impl, "interleaved"));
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
    for (int trial = 0; trial < 96; trial++) {
        for (size_t n = 1; n <= 16; n++)
            assert_interleaves(TB_F32, n, trial);
        for (size_t n = 1; n <= 8; n++)
            assert_interleaves(TB_F64, n, trial);
    }
}

static void assert_dots_exact(const tb_machine *machine, tb_dtype type, gemm_sizes size, long kc,
                              size_t trial)
{
    tb_tensor in[2];
    tb_call call = fenced_call(in, type, size, machine);
    in[1] = transposed(fenced_matrix(type, size.n, size.k));
    const long params[] = {GEMM_DOTS + 1, 1, 0, kc};
    memcpy(call.params, params, sizeof params);
    assert_int_equal(gemm_prepare(&call), TB_OK);
    assert_non_null(strstr(call.impl, "dots"));
    assert_int_equal(gemm_run(&call), TB_OK);
    assert_right(&call, (int)trial);
    assert_true(isnan(element_load(place_of(&call.out, size.m - 1, size.n), type)));
    free_all();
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

/* Of 4x4 matrices, with a gap after the inner axis. */
static tb_tensor batch_of(size_t outer, size_t inner, ptrdiff_t inner_stride)
{
    return (tb_tensor){.data = fenced_matrix(TB_F32, 1, outer * 400).data,
                       .dtype = TB_F32,
                       .axes = 4,
                       .shape = {outer, inner, 4, 4},
                       .stride = {400, inner_stride, 4, 1}};
}

static void a_batch_of_two_axes_is_walked_by_the_strides_of_each_operand(void **state)
{
    (void)state;
    for (size_t inner = 1; inner <= 7; inner++) {
        tb_machine machine = wide_machine;
        machine.isa = best_isa(), machine.parallel = pool_run;
        tb_tensor in[] = {batch_of(5, inner, 20), batch_of(5, inner, 0)};
        tb_call call = {in,
                        2,
                        batch_of(5, inner, 32),
                        .op = "matmul",
                        .machine = &machine,
                        .threads = 3,
                        .params = {[7] = (long)inner % 2}};
        assert_int_equal(gemm_prepare(&call), TB_OK);
        assert_int_equal(gemm_run(&call), TB_OK);
        assert_right(&call, (int)inner);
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

static void a_system_that_forbids_generated_code_gets_the_compiled_kernels(void **state)
{
    (void)state;
    int fallbacks = 0;
    random_state = 2;
    forbids_code = true;
    for (int trial = 0; trial < 200; trial++) {
        tb_tensor in[4];
        tb_machine machine = random_machine();
        tb_call call = random_call(in, &machine);
        gemm_problem problem = gemm_problem_of(&call);
        gemm_tuning tuning = gemm_tuning_of(&call);
        fallbacks +=
            gemm_choose_plan(&problem, &tuning, &machine, call.threads).strategy == GEMM_GENERATED;
        assert_int_equal(gemm_prepare(&call), TB_OK);
        assert_null(strstr(call.impl, "generated"));
        assert_int_equal(gemm_run(&call), TB_OK);
        assert_right(&call, trial);
        free_all();
    }
    forbids_code = false;
    assert_true(fallbacks > 0 || !can_generate());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_plan_gives_the_exact_product),
        cmocka_unit_test(a_folded_tail_takes_in_its_own_row_and_nothing_more),
        cmocka_unit_test(interleaving_is_exact_at_every_width_and_height),
        cmocka_unit_test(dots_are_exact_for_any_leftover_columns),
        cmocka_unit_test(tall_dots_are_exact_for_any_leftover_columns),
        cmocka_unit_test(generated_code_applies_the_epilogue_once_and_keeps_a_nan),
        cmocka_unit_test(a_batch_of_two_axes_is_walked_by_the_strides_of_each_operand),
        cmocka_unit_test(a_tile_that_paces_its_prefetches_stores_its_own_rows),
        cmocka_unit_test(compiled_tiles_add_an_addend_that_has_the_strides_of_c),
        cmocka_unit_test(the_epilogue_joins_short_rows_that_adjoin),
        cmocka_unit_test(each_short_row_adds_up_its_own_elements_and_no_others),
        cmocka_unit_test(a_system_that_forbids_generated_code_gets_the_compiled_kernels),
    };
    return cmocka_run_group_tests_name("gemm", tests, NULL, NULL);
}

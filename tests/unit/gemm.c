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

static tb_dtype random_type(void)
{
    return random_below(2) ? TB_F32 : (tb_dtype)random_below(4);
}

static tb_call random_call(tb_tensor in[4], tb_dtype type, const tb_machine *machine)
{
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
    int strategies[GEMM_STRATEGIES][2] = {0}, reaches[GEMM_REACHES] = {0}, peeled = 0, padded = 0,
        scattered = 0, fused = 0, shared_depths = 0, claimed = 0, prepacked = 0, teamed = 0,
        copied_b[2] = {0}, generated_addends = 0, ways[GEMM_WAYS_TO_READ] = {0};
    random_state = 1;
    for (int trial = 0; trial < 9000; trial++) {
        tb_tensor in[4];
        tb_machine machine = random_machine();
        bool seeks_pairs = trial >= 7500; /* which the others seldom meet */
        if (seeks_pairs)
            machine.isa = best_isa();
        tb_call call = random_call(in, seeks_pairs ? TB_BF16 : random_type(), &machine);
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
        padded += plan.pads_c;
        scattered += plan.scatters_c;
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
                    ((strategy == GEMM_PAIRED || strategy == GEMM_PAIRED_DOTS) && !can_pair()) ||
                    (strategies[strategy][false] >= 10 && strategies[strategy][true] >= 10));
    for (int way = 0; way <= GEMM_READS_DOWN && can_generate(); way++)
        assert_in_range(ways[way], 10, INT_MAX);
    assert_true(!can_generate() ||
                (copied_b[false] >= 10 && copied_b[true] >= 10 && generated_addends >= 10));
    assert_true(!can_generate() || scattered >= 10);
    int paths[] = {reaches[GEMM_WALKING],
                   reaches[GEMM_FAR],
                   peeled,
                   fused,
                   shared_depths,
                   claimed,
                   prepacked,
                   teamed,
                   padded};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        assert_in_range(paths[i], 3, INT_MAX);
}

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

static void a_system_that_forbids_generated_code_gets_the_compiled_kernels(void **state)
{
    (void)state;
    int fallbacks = 0;
    random_state = 2;
    forbids_code = true;
    for (int trial = 0; trial < 200; trial++) {
        tb_tensor in[4];
        tb_machine machine = random_machine();
        tb_call call = random_call(in, random_type(), &machine);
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
        cmocka_unit_test(a_batch_of_two_axes_is_walked_by_the_strides_of_each_operand),
        cmocka_unit_test(a_system_that_forbids_generated_code_gets_the_compiled_kernels),
    };
    return cmocka_run_group_tests_name("gemm", tests, NULL, NULL);
}

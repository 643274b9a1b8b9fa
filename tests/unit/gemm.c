/* The GEMM driver on made-up machines. Tiny caches and many threads bring every strategy and every
 * edge of a block within reach of small products. The data are small integers, so that all orders
 * of summation agree and results can be compared exactly. The threads are real ones. */
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cmocka.h>

#include "harness/machine/pool.h"
#include "variants/element.h"
#include "variants/gemm/cost.h"
#include "variants/gemm/gemm.h"
#include "variants/gemm/pieces.h"
#include "variants/gemm/planner.h"

/* ---- A made-up machine --------------------------------------------------------------------- */

static uint64_t random_state;
static struct {
    void *start;
    size_t bytes;
} allocations[32];
static bool forbids_code;
static size_t allocated;

static size_t random_below(size_t limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(random_state >> 33) % limit;
}

/* Of the exact size, so that AddressSanitizer sees a step beyond it. */
static void *allocate(size_t bytes)
{
    assert_int_equal(posix_memalign(&allocations[allocated].start, 4096, bytes), 0);
    allocations[allocated].bytes = bytes;
    return memset(allocations[allocated++].start, 0, bytes);
}

static void free_all(void)
{
    while (allocated--) {
        if (allocations[allocated].bytes % 4096 == 0) /* it may hold generated code */
            mprotect(allocations[allocated].start, allocations[allocated].bytes,
                     PROT_READ | PROT_WRITE);
        free(allocations[allocated].start);
    }
    allocated = 0;
}

/* Stands in for the C library's, to refuse as a hardened system does. */
int protect(void *start, size_t bytes, int protection) __asm__("mprotect");
int protect(void *start, size_t bytes, int protection)
{
    return forbids_code && protection & PROT_EXEC
               ? -1
               : (int)syscall(SYS_mprotect, start, bytes, protection);
}

static tb_isa best_isa(void)
{
#if defined(__x86_64__) && defined(TBENCH_SIMDE)
    return TB_AVX512;
#elif defined(__x86_64__)
    return __builtin_cpu_supports("avx512bw") ? TB_AVX512
           : __builtin_cpu_supports("avx2")   ? TB_AVX2
                                              : TB_PORTABLE;
#elif defined(__aarch64__)
    return TB_NEON;
#else
    return TB_PORTABLE;
#endif
}

static bool can_generate(void)
{
    return best_isa() == TB_AVX2 || best_isa() == TB_AVX512;
}

static tb_machine random_machine(void)
{
    tb_isa isas[] = {best_isa(), best_isa() == TB_AVX512 ? TB_AVX2 : best_isa(), TB_PORTABLE};
    return (tb_machine){.isa = isas[random_below(3)],
                        .l1 = 1 + random_below((size_t)64 << random_below(12)),
                        .l2 = 1 + random_below((size_t)1024 << random_below(12)),
                        .l3 = 1 + random_below(1 << 25),
                        .parallel = pool_run,
                        .barrier = pool_barrier,
                        .scratch = allocate,
                        .cores_per_l3 = 1 + (int)random_below(6)};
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
    char *memory = allocate(span * size);
    for (size_t i = 0; i < span; i++)
        element_store(memory + i * size, type, (double)random_below(9) - 4);
    tensor.data = layout == 4 ? memory + (span - 1) * size : memory;
    return tensor;
}

static size_t random_length(void)
{
    return 1 + random_below((size_t)2 << random_below(8));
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

static double element(const tb_tensor *tensor, size_t index)
{
    return element_load(tb_locate(tensor, tensor->axes, index), tensor->dtype);
}

static double *elements(const tb_tensor *tensor)
{
    size_t count = tb_elements(tensor);
    double *values = allocate(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = element(tensor, i);
    return values;
}

static void assert_right(const tb_call *call, int trial)
{
    const tb_tensor *out = &call->out;
    size_t m = out->shape[out->axes - 2], n = out->shape[out->axes - 1];
    size_t k = call->in[0].shape[out->axes - 1];
    const double *a = elements(&call->in[0]), *b = elements(&call->in[1]);
    bool is_dense = call->inputs > 2;
    for (size_t index = 0; index < tb_elements(out); index++) {
        size_t row = index / n, j = index % n;
        double sum = is_dense ? element(&call->in[2], j) : 0, narrowed;
        for (size_t p = 0; p < k; p++)
            sum += a[row * k + p] * b[is_dense ? j * k + p : (row / m * k + p) * n + j];
        sum += call->inputs > 3 ? element(&call->in[3], index) : 0;
        element_store(&narrowed, out->dtype, call->relu && sum < 0 ? 0 : sum);
        if (element(out, index) != element_load(&narrowed, out->dtype))
            fail_msg("trial %d, %zux%zux%zu (%s): element %zu is %g, not %g", trial, m, n, k,
                     call->impl, index, element(out, index), sum);
    }
}

/* ---- Tests --------------------------------------------------------------------------------- */

static void every_plan_gives_the_exact_product(void **state)
{
    (void)state;
    int strategies[GEMM_STRATEGIES][2] = {0}, reaches[GEMM_FAR + 1] = {0}, peeled = 0, fused = 0,
        shared_depths = 0, claimed = 0, prepacked = 0;
    random_state = 1;
    for (int trial = 0; trial < 6000; trial++) {
        tb_tensor in[4];
        tb_machine machine = random_machine();
        tb_call call = random_call(in, &machine);
        gemm_problem problem = gemm_problem_of(&call);
        problem.has_constant_b = problem.has_epilogue && trial % 2;
        gemm_tuning tuning = gemm_tuning_of(&call);
        gemm_plan plan = gemm_choose_plan(&problem, &tuning, &machine, call.threads);
        prepacked += plan.is_prepacked;
        strategies[plan.strategy][plan.swapped]++;
        reaches[plan.reach]++;
        peeled += plan.peels;
        fused += plan.adds_bias;
        shared_depths += plan.parts.k > 1;
        claimed += plan.threads > 1 && plan.tasks > (size_t)plan.threads * plan.tasks_per_claim;
        assert_in_range(plan.threads, 1, call.threads);

        assert_int_equal(gemm_prepare_problem(&call, &problem), TB_OK);
        if (call.packed_bytes > 0) {
            call.packed = allocate(call.packed_bytes);
            assert_int_equal(gemm_pack(&call), TB_OK);
        }
        for (int run = 0; run < 2; run++) /* the second must not build on the first */
            assert_int_equal(gemm_run(&call), TB_OK);
        assert_right(&call, trial);
        free_all();
    }
    for (int strategy = 0; strategy < GEMM_STRATEGIES; strategy++)
        assert_true((strategy == GEMM_GENERATED && !can_generate()) ||
                    (strategies[strategy][false] >= 10 && strategies[strategy][true] >= 10));
    int paths[] = {reaches[GEMM_WALKING], reaches[GEMM_FAR], peeled,   fused,
                   shared_depths,         claimed,           prepacked};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        assert_in_range(paths[i], 3, INT_MAX);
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

static gemm_plan plan_on(const tb_machine *machine, size_t batch, size_t m, size_t n, size_t k,
                         int threads)
{
    gemm_problem problem = {.batch = batch,
                            .m = m,
                            .n = n,
                            .k = k,
                            .type = TB_F32,
                            .a = {NULL, 4 * (ptrdiff_t)k, 4},
                            .b = {NULL, 4 * (ptrdiff_t)n, 4},
                            .c = {NULL, 4 * (ptrdiff_t)n, 4}};
    return gemm_choose_plan(&problem, &(gemm_tuning){0}, machine, threads);
}

static gemm_plan plan_of(size_t batch, size_t m, size_t n, size_t k, int threads)
{
    tb_machine server = {
        .isa = best_isa(), .l1 = 48 << 10, .l2 = 2 << 20, .l3 = 96 << 20, .cores_per_l3 = 32};
    return plan_on(&server, batch, m, n, k, threads);
}

/* In matrices of 4096x4096, of which the three operands alone are 3. Threads on their own would
 * move over 30. */
static void many_cores_share_their_panels_and_spare_the_memory(void **state)
{
    (void)state;
    const struct {
        size_t l2, l3;
        int cores_per_l3, threads;
        double most;
    } servers[] = {{512 << 10, 32 << 20, 8, 64, 7},
                   {1 << 20, 32 << 20, 8, 96, 8},
                   {2 << 20, 96 << 20, 32, 64, 4},
                   {512 << 10, 16 << 20, 4, 64, 9}};
    for (size_t i = 0; i < sizeof servers / sizeof *servers; i++) {
        tb_machine machine = {.isa = best_isa(),
                              .l1 = 32 << 10,
                              .l2 = servers[i].l2,
                              .l3 = servers[i].l3,
                              .cores_per_l3 = servers[i].cores_per_l3};
        gemm_plan plan = plan_on(&machine, 1, 4096, 4096, 4096, servers[i].threads);
        assert_int_equal(plan.strategy, GEMM_SHARED);
        assert_int_equal(plan.threads, servers[i].threads);
        assert_int_equal(plan.teams.members, servers[i].cores_per_l3);
        assert_in_range(gemm_traffic(&plan, &machine) / (4096 * 4096 * 4), 3, servers[i].most);
    }
}

static void a_row_times_a_far_matrix_is_streamed_in_whole_rows(void **state)
{
    (void)state;
    gemm_plan plan = plan_of(1, 3, 4000, 4000, 2);
    assert_int_equal(plan.strategy, GEMM_STREAMED);
    assert_int_equal(plan.reach, GEMM_FAR);
    assert_int_equal(plan.parts.k, 2);
    assert_int_equal(plan_of(1, 1, 1000, 100, 1).reach, GEMM_NEAR);
}

static void threads_share_neither_a_large_b_in_l2_nor_its_short_rows(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    assert_int_equal(plan_of(1, 4000, 384, 384, 1).strategy, GEMM_GENERATED);
    assert_int_equal(plan_of(1, 4000, 384, 384, 2).strategy, GEMM_PACKED);
    gemm_plan halves = plan_of(1, 40, 384, 384, 2);
    assert_true(halves.strategy == GEMM_GENERATED && halves.parts.n == 2);
    assert_int_equal(plan_of(1, 128, 128, 128, 2).strategy, GEMM_GENERATED);
    assert_int_equal(plan_of(1, 5, 1878, 2100, 2).parts.k, 2);
}

static void with_avx2_the_plan_follows_the_streams_strides_and_width_of_b(void **state)
{
    (void)state;
    if (!can_generate())
        skip();
    tb_machine zen = {
        .isa = TB_AVX2, .l1 = 32 << 10, .l2 = 512 << 10, .l3 = 32 << 20, .cores_per_l3 = 8};
    assert_int_equal(plan_on(&zen, 1, 5, 3453, 1337, 1).depth, 16);
    assert_int_equal(plan_on(&zen, 1, 24, 60, 9000, 1).strategy, GEMM_GENERATED);
    assert_int_equal(plan_on(&zen, 1, 12, 513, 1337, 1).depth, 8);
    assert_int_equal(plan_on(&zen, 1, 12, 1023, 1337, 1).strategy, GEMM_STREAMED);
    assert_int_equal(plan_on(&zen, 1, 3000, 47, 400, 1).strategy, GEMM_PACKED);
    assert_int_equal(plan_on(&zen, 1, 3000, 48, 400, 1).strategy, GEMM_GENERATED);
    assert_int_equal(plan_on(&zen, 1, 3000, 3, 100, 1).strategy, GEMM_DOTS);
    assert_int_equal(plan_on(&zen, 1, 3000, 4, 32, 1).strategy, GEMM_GENERATED);
}

static void with_narrow_tiles_a_short_a_takes_a_large_b_panelwise(void **state)
{
    (void)state;
    tb_machine machine = {
        .isa = TB_PORTABLE, .l1 = 32 << 10, .l2 = 512 << 10, .l3 = 32 << 20, .cores_per_l3 = 8};
    gemm_plan plan = plan_on(&machine, 1, 24, 3453, 1337, 2);
    assert_int_equal(plan.strategy, GEMM_PANELWISE);
    assert_int_equal(plan.parts.m, 1);
    assert_in_range(plan.depth * plan.kernels->tile_columns * 4, machine.l1 / 4, machine.l1 / 2);
    const size_t others[][3] = {
        {12, 3453, 1337}, {128, 3453, 1337}, {24, 40, 9000}, {24, 9000, 40}};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        assert_int_not_equal(
            plan_on(&machine, 1, others[i][0], others[i][1], others[i][2], 1).strategy,
            GEMM_PANELWISE);
}

static void threads_that_share_k_keep_their_sums_far_apart(void **state)
{
    (void)state;
    gemm_plan plan = plan_of(1, 3, 4000, 4000, 2);
    assert_in_range(partial_rows(&plan), 3 + 32, 3 + 34);
    assert_int_equal(gap_after(4 << 20), (1 << 20) + PAGE);
}

static void with_narrow_tiles_a_is_packed_where_its_rows_would_crowd_l1(void **state)
{
    (void)state;
    tb_machine machine = {
        .isa = TB_PORTABLE, .l1 = 32 << 10, .l2 = 512 << 10, .l3 = 32 << 20, .cores_per_l3 = 8};
    for (int threads = 1; threads <= 2; threads++) {
        assert_int_equal(plan_on(&machine, 1, 1000, 1000, 1024, threads).strategy, GEMM_SHARED);
        assert_int_equal(plan_on(&machine, 1, 1024, 1024, 1000, threads).strategy, GEMM_PACKED);
        assert_int_equal(plan_on(&machine, 1, 1024, 256, 1024, threads).strategy, GEMM_PACKED);
    }
}

static void large_products_of_any_shape_occupy_64_cores(void **state)
{
    (void)state;
    const size_t shapes[][4] = {{1, 4096, 4096, 4096}, {1, 1, 16384, 16384}, {1, 200000, 8, 512},
                                {1, 16, 16, 4000000},  {1, 4000, 4000, 8},   {1000, 64, 64, 64}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        const size_t *shape = shapes[i];
        assert_in_range(plan_of(shape[0], shape[1], shape[2], shape[3], 64).threads, 48, 64);
    }
}

static void small_products_stay_on_one_thread(void **state)
{
    (void)state;
    for (size_t size = 1; size <= 24; size++)
        assert_int_equal(plan_of(1, size, size, size, 64).threads, 1);
}

static void constant_weights_are_packed_unless_memory_sets_the_pace(void **state)
{
    (void)state;
    tb_machine machine = {.isa = best_isa(), .l1 = 32 << 10, .l2 = 512 << 10, .l3 = 32 << 20};
    for (size_t m = 1; m <= 64; m *= 64) {
        gemm_problem layer = {.batch = 1,
                              .m = m,
                              .n = 4096,
                              .k = 4096,
                              .type = TB_F32,
                              .has_constant_b = true,
                              .a = {NULL, 4 * 4096L, 4},
                              .b = {NULL, 4, 4 * 4096L},
                              .c = {NULL, 4 * 4096L, 4}};
        assert_int_equal(gemm_choose_plan(&layer, &(gemm_tuning){0}, &machine, 1).is_prepacked,
                         m > 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_plan_gives_the_exact_product),
        cmocka_unit_test(a_row_times_a_far_matrix_is_streamed_in_whole_rows),
        cmocka_unit_test(threads_share_neither_a_large_b_in_l2_nor_its_short_rows),
        cmocka_unit_test(with_avx2_the_plan_follows_the_streams_strides_and_width_of_b),
        cmocka_unit_test(with_narrow_tiles_a_is_packed_where_its_rows_would_crowd_l1),
        cmocka_unit_test(with_narrow_tiles_a_short_a_takes_a_large_b_panelwise),
        cmocka_unit_test(threads_that_share_k_keep_their_sums_far_apart),
        cmocka_unit_test(large_products_of_any_shape_occupy_64_cores),
        cmocka_unit_test(a_system_that_forbids_generated_code_gets_the_compiled_kernels),
        cmocka_unit_test(many_cores_share_their_panels_and_spare_the_memory),
        cmocka_unit_test(constant_weights_are_packed_unless_memory_sets_the_pace),
        cmocka_unit_test(small_products_stay_on_one_thread),
    };
    return cmocka_run_group_tests_name("gemm", tests, NULL, NULL);
}

/* The iterator and its kernels on a machine with tiny caches, where small problems take the paths
 * that only large ones do on a real machine. The numbers are small and whole, so all is exact. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "harness/base/memory.h"
#include "harness/machine/pool.h"
#include "variants/element.h"
#include "variants/elementwise/add_kernels.h"
#include "variants/elementwise/pairwise_kernels.h"
#include "variants/elementwise/plan.h"
#include "variants/elementwise/prefetch.h"
#include "variants/elementwise/sum_kernels.h"
#include "variants/elementwise/weave.h"
#include "variants/shares.h"

enum { MOST_INPUTS = 2 * ROWS_BATCH + 2, MOST_ELEMENTS = 12000, UNTOUCHED = 0x5a };

static unsigned seed = 1;
static void *blocks[64];
static size_t block_count, threaded_walks;

static size_t draw(size_t choices)
{
    return (size_t)rand_r(&seed) % choices;
}

static void *scratch(size_t bytes)
{
    assert_int_equal(posix_memalign(&blocks[block_count], _Alignof(shares), bytes), 0);
    return memset(blocks[block_count++], 0, bytes);
}

static void free_scratch(void)
{
    while (block_count)
        free(blocks[--block_count]);
}

static void count_and_run(int threads, tb_task *task, void *argument)
{
    threaded_walks += threads > 1;
    pool_run(threads, task, argument);
}

static tb_isa draw_isa(void)
{
#if defined(__x86_64__)
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#ifdef TBENCH_SIMDE
    bool avx512 = avx2;
#else
    bool avx512 = __builtin_cpu_supports("avx512vl");
#endif
    return (tb_isa)draw(1U + avx2 + avx512);
#else
    return draw(2) ? TB_NEON : TB_PORTABLE;
#endif
}

static tb_tensor draw_shape(void)
{
    static const size_t longest[] = {3, 5, 20, 150, 150, 3000};
    if (draw(40) == 0) /* long enough to be woven */
        return (tb_tensor){.axes = 1, .shape = {(size_t)4 * WEAVE_PAGE + draw(WEAVE_PAGE)}};
    tb_tensor tensor = {0};
    for (size_t tries = draw(8); tries > 0; tries--) {
        size_t length = 1 + draw(longest[draw(COUNT_OF(longest))]);
        if (tb_elements(&tensor) * length <= MOST_ELEMENTS)
            tensor.shape[tensor.axes++] = length;
    }
    return tensor;
}

typedef struct {
    tb_tensor tensor;
    unsigned char *memory;
    size_t bytes;
} operand;

/* With `oddity` in eight for each twist: axes reversed, or one flipped, spaced or broadcast. */
static operand draw_operand(tb_tensor tensor, tb_dtype dtype, size_t oddity, bool is_input)
{
    bool reversed = draw(4) < oddity;
    size_t span = 1, origin = 0, size = tb_size_of(dtype);
    for (int i = 0; i < tensor.axes; i++) {
        int axis = reversed ? i : tensor.axes - 1 - i;
        tensor.stride[axis] = 0;
        if (is_input && draw(8) < oddity)
            continue;
        size_t step = span * (draw(16) < oddity ? 2 : 1);
        bool flipped = draw(8) < oddity;
        tensor.stride[axis] = flipped ? -(ptrdiff_t)step : (ptrdiff_t)step;
        origin += flipped ? step * (tensor.shape[axis] - 1) : 0;
        span = step * tensor.shape[axis];
    }
    unsigned char *memory = memset(scratch(span * size), UNTOUCHED, span * size);
    tensor.dtype = dtype;
    tensor.data = memory + origin * size;
    for (size_t i = 0, count = tb_elements(&tensor); i < count; i++)
        element_store(tb_locate(&tensor, tensor.axes, i), dtype, (double)draw(4));
    return (operand){tensor, memory, span * size};
}

static double value_at(const tb_tensor *tensor, size_t index)
{
    return element_load(tb_locate(tensor, tensor->axes, index), tensor->dtype);
}

static double sum_at(const tb_call *call, size_t index)
{
    double total = call->accumulate ? value_at(&call->out, index) : 0;
    for (size_t i = 0; i < call->inputs; i++)
        total += (call->scales ? call->scales[i] : 1) * value_at(&call->in[i], index);
    return total;
}

static double less_at(const tb_call *call, size_t index)
{
    return value_at(&call->in[0], index) < value_at(&call->in[1], index);
}

/* Compares all of the output's memory, so the gaps between its elements must stay as they are. */
static void check(tb_call *call, rows_job job, const operand *out,
                  double (*expected_at)(const tb_call *, size_t))
{
    unsigned char *expected = memcpy(scratch(out->bytes), out->memory, out->bytes);
    for (size_t i = 0, count = tb_elements(&call->out); i < count; i++) {
        unsigned char *element = tb_locate(&call->out, call->out.axes, i);
        element_store(expected + (element - out->memory), call->out.dtype, expected_at(call, i));
    }
    assert_int_equal(rows_prepare(call, job), TB_OK);
    assert_int_equal(rows_walk(call), TB_OK);
    if (memcmp(expected, out->memory, out->bytes) != 0)
        fail_msg("wrong with %s", call->impl);
    free_scratch();
}

static tb_dtype draw_type(unsigned types)
{
    for (;;) {
        tb_dtype dtype = (tb_dtype)draw(TB_U64 + 1);
        if (TB_TYPE(dtype) & types)
            return dtype;
    }
}

static tb_machine draw_machine(void)
{
    size_t l1 = (size_t)1024 << draw(6);
    return (tb_machine){draw_isa(), l1, 8 * l1, draw(2) ? 1 : SIZE_MAX, count_and_run, pool_barrier,
                        scratch,    0,  1};
}

static const rows_plan *plan_of_add(tb_call *call)
{
    assert_int_equal(rows_prepare(call, add_job(call, ROWS_STREAMED)), TB_OK);
    return call->state;
}

static void sums_of_any_layouts_are_exact(void **state)
{
    (void)state;
    static tb_tensor in[MOST_INPUTS];
    threaded_walks = 0;
    for (int trial = 0; trial < 500; trial++) {
        bool is_add = trial % 2;
        unsigned types = is_add ? TB_FLOAT_TYPES : SUM_TYPES;
        types = draw(2) ? types : TB_TYPE(draw_type(types));
        tb_machine machine = draw_machine();
        tb_tensor shape = draw_shape();
        size_t oddity = draw(3), inputs = is_add ? 2 : 1 + draw(MOST_INPUTS);
        double scales[MOST_INPUTS];
        for (size_t i = 0; i < inputs; i++) {
            in[i] = draw_operand(shape, draw_type(types), oddity, true).tensor;
            scales[i] = (double)(1 + draw(3));
        }
        operand out = draw_operand(shape, draw_type(types), oddity, false);
        tb_call call = {in, inputs, out.tensor, .machine = &machine, .threads = 1 + (int)draw(3)};
        call.scales = is_add ? NULL : scales;
        call.accumulate = !is_add && draw(2);
        check(&call, (is_add ? add_job : sum_job)(&call, ROWS_STREAMED), &out, sum_at);
    }
    assert_in_range(threaded_walks, 10, SIZE_MAX);
}

/* In f64 arithmetic, a vector narrows to as little as two bytes. */
static void every_type_of_output_can_be_streamed(void **state)
{
    (void)state;
    const tb_tensor shape = {.axes = 1, .shape = {3100}};
    for (int trial = 0; trial < 400; trial++) {
        tb_machine machine = draw_machine();
        machine.l3 = 1;
        tb_tensor in = draw_operand(shape, trial % 2 ? TB_F64 : TB_F32, 0, true).tensor;
        operand out = draw_operand(shape, draw_type(SUM_TYPES), 0, false);
        tb_call call = {&in, 1, out.tensor, .machine = &machine, .threads = 1};
        check(&call, sum_job(&call, ROWS_STREAMED), &out, sum_at);
        assert_non_null(strstr(call.impl, "streaming"));
    }
}

static void woven_sums_are_exact(void **state)
{
    (void)state;
    tb_tensor in[5];
    for (size_t trial = 0; trial < 60; trial++) {
        tb_machine machine = draw_machine();
        machine.l3 = 1;
        tb_tensor shape = {.axes = 1, .shape = {(size_t)5 * WEAVE_PAGE + draw(WEAVE_PAGE)}};
        tb_dtype dtype = draw_type(TB_FLOAT_TYPES);
        size_t inputs = 1 + trial % COUNT_OF(in);
        for (size_t i = 0; i < inputs; i++)
            in[i] = draw_operand(shape, dtype, 0, true).tensor;
        operand out = draw_operand(shape, dtype, 0, false);
        tb_call call = {in, inputs, out.tensor, .machine = &machine, .threads = 1};
        check(&call, (inputs == 2 ? add_job : sum_job)(&call, ROWS_STREAMED), &out, sum_at);
    }
}

static void adds_of_a_broadcast_column_are_exact(void **state)
{
    (void)state;
    size_t scalars[2] = {0};
    for (size_t trial = 0; trial < 200; trial++) {
        tb_machine machine = draw_machine();
        tb_tensor shape = {.axes = 2, .shape = {1 + draw(3), 1 + draw(3000)}}, in[2];
        tb_dtype dtype = draw_type(TB_FLOAT_TYPES);
        for (size_t i = 0; i < 2; i++)
            in[i] = draw_operand(shape, dtype, 0, true).tensor;
        in[trial % 2].stride[1] = 0;
        operand out = draw_operand(shape, dtype, 0, false);
        tb_call call = {in, 2, out.tensor, .machine = &machine, .threads = 1 + (int)draw(3)};
        const rows_plan *plan = plan_of_add(&call);
        scalars[plan->stream] += plan->operands[trial % 2].is_scalar;
        check(&call, add_job(&call, ROWS_STREAMED), &out, sum_at);
    }
    assert_in_range(smaller(scalars[0], scalars[1]), 20, SIZE_MAX);
}

static void comparisons_of_any_layouts_are_exact(void **state)
{
    (void)state;
    threaded_walks = 0;
    for (int trial = 0; trial < 1000; trial++) {
        tb_machine machine = draw_machine();
        tb_tensor shape = draw_shape(), in[2];
        tb_dtype dtype = draw_type(TB_ALL_TYPES);
        size_t oddity = draw(3);
        for (size_t i = 0; i < 2; i++)
            in[i] = draw_operand(shape, dtype, oddity, true).tensor;
        operand out = draw_operand(shape, TB_BOOL, oddity, false);
        tb_call call = {in, 2, out.tensor, .predicate = TB_LT, .machine = &machine, .threads = 3};
        check(&call, pairwise_job(&call, ROWS_STREAMED), &out, less_at);
    }
    assert_in_range(threaded_walks, 10, SIZE_MAX);
}

static void a_weave_visits_each_element_once(void **state)
{
    (void)state;
    static unsigned char visits[10 * WEAVE_PAGE];
    for (size_t length = ROWS_LINE; length <= sizeof visits; length += ROWS_LINE) {
        rows_run run = {.length = length, .stream = true, .weave_parts = 1 + draw(3)};
        size_t total = 0, turn = (size_t)WEAVE_LONGEST_TURN >> draw(5);
        memset(visits, 0, sizeof visits);
        for (weave span = weave_start(&run, turn); span.begin < length; weave_next(&span)) {
            assert_in_range(span.end, span.begin + 1, length);
            memset(visits + span.begin, 1, span.end - span.begin);
            total += span.end - span.begin;
        }
        assert_int_equal(total, length);
        assert_null(memchr(visits, 0, length));
    }
}

static void few_inputs_are_woven_into_six_to_eight_streams_except_on_a_zen_5(void **state)
{
    (void)state;
    for (size_t inputs = 2; inputs <= 4; inputs++) {
        assert_in_range(inputs * weave_parts(inputs, SIMD_OTHER_DESIGN), 6, 8);
        assert_int_equal(weave_parts(inputs, SIMD_ZEN_5), 1);
    }
    assert_int_equal(weave_parts(5, SIMD_OTHER_DESIGN), 1);
}

static void a_zen_5_prefetches_up_to_four_inputs(void **state)
{
    (void)state;
    assert_true(prefetch_pays(4, SIMD_ZEN_5));
    assert_false(prefetch_pays(5, SIMD_ZEN_5));
    assert_true(prefetch_pays(5, SIMD_OTHER_DESIGN));
}

static void several_threads_fill_more_of_their_l3s_before_they_stream(void **state)
{
    (void)state;
    const struct {
        int threads;
        size_t sixteenths_of_l3;
        bool streams;
    } cases[] = {{1, 8, false}, {1, 9, true},   {4, 12, false},
                 {4, 13, true}, {5, 24, false}, {8, 25, true}};
    tb_machine machine = {
        .l1 = 1024, .l2 = 8192, .l3 = 3 << 20, .cores_per_l3 = 4, .scratch = scratch};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tb_tensor vector = {
            .dtype = TB_F32, .axes = 1, .shape = {cases[i].sixteenths_of_l3 << 14}, .stride = {1}};
        tb_call call = {(tb_tensor[]){vector, vector}, 2, vector, .machine = &machine,
                        .threads = cases[i].threads};
        assert_int_equal(plan_of_add(&call)->stream, cases[i].streams);
        free_scratch();
    }
}

/* An add of f32 matrices with rows `pitch` apart. `y` has the given strides. */
static const rows_plan *plan_of_rows(size_t columns, ptrdiff_t pitch, ptrdiff_t y_row,
                                     ptrdiff_t y_column, size_t l3)
{
    tb_machine machine = {.l1 = 32 << 10, .l2 = 1 << 20, .l3 = l3, .scratch = scratch};
    tb_tensor x = {.dtype = TB_F32, .axes = 2, .shape = {500, columns}, .stride = {pitch, 1}},
              y = x;
    y.stride[0] = y_row, y.stride[1] = y_column;
    free_scratch();
    return plan_of_add(&(tb_call){(tb_tensor[]){x, y}, 2, x, .machine = &machine, .threads = 1});
}

static void a_broadcast_column_is_a_scalar_for_each_long_row(void **state)
{
    (void)state;
    assert_true(plan_of_rows(63, 63, 1, 0, 1 << 30)->operands[1].staged);
    assert_true(plan_of_rows(64, 64, 1, 0, 1 << 30)->operands[1].is_scalar);
    assert_true(plan_of_rows(1023, 1023, 1, 0, 1)->operands[1].staged);
    assert_true(plan_of_rows(1024, 1024, 1, 0, 1)->operands[1].is_scalar);
    /* A column of another matrix of this shape only seems to have adjoining rows. */
    assert_false(plan_of_rows(64, 64, 64, 0, 1 << 30)->one_run);
}

static void a_broadcast_row_is_repeated_to_make_runs_worth_streaming(void **state)
{
    (void)state;
    assert_false(plan_of_rows(300, 300, 0, 1, 1 << 30)->one_run);
    const rows_plan *far = plan_of_rows(300, 300, 0, 1, 1);
    assert_true(far->one_run && far->stream);
}

static void short_runs_are_streamed_only_if_they_are_whole_lines(void **state)
{
    (void)state;
    assert_false(plan_of_rows(767, 800, 800, 1, 1)->stream);
    assert_true(plan_of_rows(769, 800, 800, 1, 1)->stream);
    assert_false(plan_of_rows(512, 513, 513, 1, 1)->stream);
    assert_true(plan_of_rows(512, 528, 528, 1, 1)->stream);
}

static void comparisons_join_short_rows_that_lie_apart(void **state)
{
    (void)state;
    tb_machine machine = {.l1 = 32 << 10, .l2 = 1 << 20, .l3 = 32 << 20, .scratch = scratch};
    for (size_t columns = 63; columns <= 64; columns++) {
        tb_tensor x = {.dtype = TB_U8, .axes = 2, .shape = {50, columns}, .stride = {70, 1}};
        tb_call call = {(tb_tensor[]){x, x}, 2, x, .machine = &machine, .threads = 1};
        assert_int_equal(rows_prepare(&call, pairwise_job(&call, ROWS_CACHED)), TB_OK);
        assert_int_equal(((const rows_plan *)call.state)->one_run, columns == 63);
        free_scratch();
    }
}

static void an_output_with_gaps_is_worth_more_threads(void **state)
{
    (void)state;
    tb_machine machine = {.l1 = 32 << 10, .l2 = 1 << 20, .l3 = 32 << 20, .scratch = scratch};
    tb_tensor vector = {.dtype = TB_F32, .axes = 1, .shape = {10000}, .stride = {1}};
    tb_call call = {(tb_tensor[]){vector, vector}, 2, vector, .machine = &machine, .threads = 2};
    for (int step = 1; step <= 2; step++) {
        call.out.stride[0] = step;
        assert_int_equal(plan_of_add(&call)->threads, step);
        free_scratch();
    }
}

static void so_is_a_table_unless_it_is_gathered_only_once(void **state)
{
    (void)state;
    tb_machine machine = {.l1 = 32 << 10, .l2 = 1 << 20, .l3 = 32 << 20, .scratch = scratch};
    tb_tensor x = {.dtype = TB_F32, .axes = 2, .shape = {4000, 3}, .stride = {3, 1}}, y = x;
    for (y.stride[0] = 0; y.stride[0] <= 4; y.stride[0] += 4) {
        tb_call call = {(tb_tensor[]){x, y}, 2, x, .machine = &machine, .threads = 2};
        assert_int_equal(plan_of_add(&call)->threads, y.stride[0] ? 2 : 1);
        free_scratch();
    }
}

static void a_thread_needs_four_l1s_of_work_except_on_a_zen_5(void **state)
{
    (void)state;
    const tb_isa isas[] = {TB_PORTABLE, TB_AVX512};
    for (size_t i = 0; i < 2; i++) {
        tb_machine machine = {.isa = isas[i], .l1 = 1000};
        tb_call call = {.machine = &machine, .threads = 3};
        size_t share = simd_design_of(isas[i]) == SIMD_ZEN_5 ? 2500 : 4000;
        assert_int_equal(rows_threads(&call, 0), 1);
        assert_int_equal(rows_threads(&call, 2 * share - 1), 1);
        assert_int_equal(rows_threads(&call, 2 * share), 2);
        assert_int_equal(rows_threads(&call, 9 * share), 3);
    }
}

static void threads_steal_tiles_only_if_the_operands_leave_the_caches(void **state)
{
    (void)state;
    enum { ELEMENTS = 1 << 14, BYTES = sizeof(float) * 3 * ELEMENTS };
    tb_tensor vector = {.dtype = TB_F32, .axes = 1, .shape = {ELEMENTS}, .stride = {1}};
    for (size_t l3s = 1; l3s <= 2; l3s++) {
        tb_machine machine = {
            .l1 = 1024, .l2 = 8192, .l3 = l3s * BYTES, .cores_per_l3 = 2, .scratch = scratch};
        tb_call call = {(tb_tensor[]){vector, vector}, 2, vector, .machine = &machine,
                        .threads = 2};
        const shares *tiles = plan_of_add(&call)->shares;
        assert_int_equal(tiles->threads * tiles->tasks_per_claim < tiles->tasks, l3s == 1);
        free_scratch();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_of_any_layouts_are_exact),
        cmocka_unit_test(every_type_of_output_can_be_streamed),
        cmocka_unit_test(woven_sums_are_exact),
        cmocka_unit_test(adds_of_a_broadcast_column_are_exact),
        cmocka_unit_test(comparisons_of_any_layouts_are_exact),
        cmocka_unit_test(a_weave_visits_each_element_once),
        cmocka_unit_test(few_inputs_are_woven_into_six_to_eight_streams_except_on_a_zen_5),
        cmocka_unit_test(a_zen_5_prefetches_up_to_four_inputs),
        cmocka_unit_test(several_threads_fill_more_of_their_l3s_before_they_stream),
        cmocka_unit_test(a_broadcast_column_is_a_scalar_for_each_long_row),
        cmocka_unit_test(a_broadcast_row_is_repeated_to_make_runs_worth_streaming),
        cmocka_unit_test(short_runs_are_streamed_only_if_they_are_whole_lines),
        cmocka_unit_test(comparisons_join_short_rows_that_lie_apart),
        cmocka_unit_test(an_output_with_gaps_is_worth_more_threads),
        cmocka_unit_test(so_is_a_table_unless_it_is_gathered_only_once),
        cmocka_unit_test(a_thread_needs_four_l1s_of_work_except_on_a_zen_5),
        cmocka_unit_test(threads_steal_tiles_only_if_the_operands_leave_the_caches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

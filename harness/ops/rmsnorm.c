/* rmsnorm: y = x / sqrt(mean(x^2) + eps) * weight, along the last axis. */
#include <float.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/ops/rowwise.h"

#define PRESET_EPS 1e-5

enum { X, WEIGHT };

/* Small values show a misplaced eps, and large ones a sum in a half type. */
enum { ROUND_OF_SMALL_VALUES, ROUND_OF_PEAKS, SHARP_ROUNDS };

static bool build(problem *self, const settings *chosen, failure *why)
{
    shape size;
    double eps = PRESET_EPS;
    if (!rowwise_read_size(self, chosen, &size, why) || !settings_real(chosen, "eps", &eps, why))
        return false;
    if (eps < 0 || eps > FLT_MAX)
        return fail(why, "--eps: %g is negative, or outside the range of f32", eps);
    problem_add_operand(self, ROLE_INPUT, "x", &size, NULL);
    problem_add_operand(self, ROLE_INPUT, "weight", &(shape){1, {size.length[size.axes - 1]}},
                        NULL);
    problem_add_operand(self, ROLE_OUTPUT, "y", &size, NULL);
    op_set_number(self, "eps", eps, PRESET_EPS);
    problem_set(self, "eps", (float)eps);
    self->flops = 4 * shape_elements(&size);
    return true;
}

static unsigned rounds(const problem *self, data_kind kind)
{
    (void)self;
    return kind == DATA_SHARP ? SHARP_ROUNDS : kind == DATA_PLAIN;
}

static void fill(const problem *self, const dataset *data, const tb_tensor *stored)
{
    size_t rows = (size_t)problem_get(self, "rows"), cols = (size_t)problem_get(self, "cols");
    bool is_small = data->kind == DATA_SHARP && data->round == ROUND_OF_SMALL_VALUES;
    bool has_peaks = data->kind == DATA_SHARP && data->round == ROUND_OF_PEAKS;
    generator random = random_stream(data->seed, 0);
    cursor x = cursor_at(&stored[X], 0), weight = cursor_at(&stored[WEIGHT], 0);
    for (size_t i = 0; i < cols; i++)
        cursor_write(&weight, random_real(&random));
    for (size_t row = 0; row < rows; row++) {
        static const double small_scales[] = {0x1p-8, 0, 0x1p-4, 0x1p-11};
        double scale = is_small ? small_scales[row % COUNT_OF(small_scales)] : 1;
        for (size_t i = 0; i < cols; i++) {
            double peak = has_peaks && rowwise_is_peak(&random, i, cols) ? 1024 : 1;
            cursor_write(&x, scale * peak * random_real(&random));
        }
    }
}

/* Any output is accepted for a row whose squares overflow or underflow in f32. */
static void reference(const problem *self, const dataset *data, const tb_tensor *seen,
                      judge *verdict)
{
    size_t rows = (size_t)problem_get(self, "rows"), cols = (size_t)problem_get(self, "cols");
    double *values = allocate(2 * cols, sizeof *values), *squares = values + cols;
    double eps = problem_get(self, "eps");
    cursor x = cursor_at(&seen[X], 0);
    for (size_t row = 0; row < rows; row++) {
        double sum = 0;
        for (size_t i = 0; i < cols; i++) {
            values[i] = cursor_read(&x);
            sum += squares[i] = values[i] * values[i];
        }
        double mean = sum / (double)cols + eps, scale = 1 / sqrt(mean);
        double error = rowwise_sum_error(self, data, squares, cols, sum) / 2 + 16 * F32_ROUNDING;
        bool is_open = !(sum < FLT_MAX / 2 && mean > 0x1p-100);
        cursor weight = cursor_at(&seen[WEIGHT], 0);
        for (size_t i = 0; i < cols; i++) {
            double y = values[i] * scale * cursor_read(&weight);
            judge_next(verdict, y,
                       is_open || !isfinite(y) ? INFINITY
                                               : fabs(y) * error + FLT_MIN * (1 + scale));
        }
    }
    free(values);
}

static void edge_cases(text_list *cases)
{
    rowwise_cases(cases);
    op_add_cases(cases, "5x37", "eps=0.25");
    op_add_cases(cases, "5x37", "eps=1e-12");
}

static void call_short_form(const problem *self, void (*function)(void), const tb_call *call)
{
    typedef void form(size_t rows, size_t cols, float eps, const float *x, const float *weight,
                      float *y);
    (void)self;
    size_t cols = call->in[WEIGHT].shape[0];
    ((form *)function)(tb_elements(&call->out) / cols, cols, (float)call->eps, call->in[X].data,
                       call->in[WEIGHT].data, call->out.data);
}

static const op rmsnorm = {
    .name = "rmsnorm",
    .summary = "y = x / sqrt(mean(x^2) + eps) * weight, along the last axis",
    .sizes = "SHAPE",
    .preset_size = "128x4096",
    .order = 7,
    .dtypes = F32_STORAGE_TYPES,
    .options =
        (const op_option[]){
            {"eps", "NUMBER", "added to the mean of the squares (default 1e-5)", VALUE_REAL}, {0}},
    .size_names = "rows cols",
    .build = build,
    .fit_inputs = rowwise_fit_inputs,
    .rounds = rounds,
    .fill = fill,
    .reference = reference,
    .edge_cases = edge_cases,
    .signature = "void rmsnorm(size_t rows, size_t cols, float eps, const float *x, "
                 "const float *weight, float *y)",
    .call_short_form = call_short_form,
};
OP_REGISTER(rmsnorm)

/* softmax: y = exp(x) / sum(exp(x)), along the last axis. */
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/ops/rowwise.h"

/* An exp may stop at the smallest normal number, or a little above it. */
#define UNDERFLOW 0x1p-100

enum { ROUND_OF_LARGE_SCORES, ROUND_OF_OFFSETS, SHARP_ROUNDS };

static bool build(problem *self, const settings *chosen, failure *why)
{
    shape size;
    if (!rowwise_read_size(self, chosen, &size, why))
        return false;
    problem_add_operand(self, ROLE_INPUT, "x", &size, NULL);
    problem_add_operand(self, ROLE_OUTPUT, "y", &size, NULL);
    self->flops = 5 * shape_elements(&size); /* max, subtract, exp, add and multiply */
    return true;
}

static unsigned rounds(const problem *self, data_kind kind)
{
    (void)self;
    return kind == DATA_SHARP ? SHARP_ROUNDS : kind == DATA_SPECIAL ? 2 : kind == DATA_PLAIN;
}

/* A row is masked at its start, at its end or at random. The element `kept` is never masked. */
static bool is_masked(generator *random, size_t row, size_t index, size_t kept)
{
    return index != kept && (row % 3 == 0   ? index < kept
                             : row % 3 == 1 ? index > kept
                                            : random_below(random, 2) == 0);
}

/* Unless a kernel subtracts the maximum, the large scores overflow its exp, and the offsets
 * overflow or underflow it. */
static void fill(const problem *self, const dataset *data, const tb_tensor *stored)
{
    size_t rows = (size_t)problem_get(self, "rows"), cols = (size_t)problem_get(self, "cols");
    bool is_large = data->kind == DATA_SHARP && data->round == ROUND_OF_LARGE_SCORES;
    bool is_offset = data->kind == DATA_SHARP && data->round == ROUND_OF_OFFSETS;
    double mask = data->round == 0 ? -INFINITY : dtype_of(stored->dtype)->lowest;
    generator random = random_stream(data->seed, 0);
    cursor place = cursor_at(stored, 0);
    for (size_t row = 0; row < rows; row++) {
        size_t kept = cols - 1 - random_bits(&random) % ((cols + 1) / 2);
        for (size_t i = 0; i < cols; i++) {
            double value = 4 * random_real(&random);
            if (is_large)
                value = rowwise_is_peak(&random, i, cols) ? 140 + value / 4 : 32 * value;
            if (is_offset)
                value += row % 2 ? 120 : -120;
            if (data->kind == DATA_SPECIAL && is_masked(&random, row, i, kept))
                value = mask;
            cursor_write(&place, value);
        }
    }
}

/* A score may be off by a few of its ulps, which an exp turns into a relative error. Any output is
 * accepted for a row with a NaN or +infinity, or with no finite score. */
static void judge_row(const problem *self, const dataset *data, const double *scores, double *terms,
                      size_t cols, judge *verdict)
{
    double most = -INFINITY, sum = 0, typical_score = 0;
    for (size_t i = 0; i < cols; i++)
        most = scores[i] > most ? scores[i] : most;
    for (size_t i = 0; i < cols; i++) {
        sum += terms[i] = exp(scores[i] - most);
        typical_score += terms[i] > 0 ? terms[i] * fabs(scores[i]) : 0;
    }
    double shared = rowwise_sum_error(self, data, terms, cols, sum) +
                    (24 + 4 * typical_score / sum) * F32_ROUNDING;
    for (size_t i = 0; i < cols; i++) {
        double y = terms[i] / sum,
               own = y > 0 ? 4 * F32_ROUNDING * (fabs(scores[i]) + fabs(most)) : 0;
        judge_next(verdict, y, isnan(y) ? INFINITY : y * (shared + own) + UNDERFLOW);
    }
}

static void reference(const problem *self, const dataset *data, const tb_tensor *seen,
                      judge *verdict)
{
    size_t rows = (size_t)problem_get(self, "rows"), cols = (size_t)problem_get(self, "cols");
    double *scores = allocate(2 * cols, sizeof *scores);
    cursor x = cursor_at(seen, 0);
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < cols; i++)
            scores[i] = cursor_read(&x);
        judge_row(self, data, scores, scores + cols, cols, verdict);
    }
    free(scores);
}

static void call_short_form(const problem *self, void (*function)(void), const tb_call *call)
{
    typedef void form(size_t rows, size_t cols, const float *x, float *y);
    (void)self;
    size_t cols = call->out.shape[call->out.axes - 1];
    ((form *)function)(tb_elements(&call->out) / cols, cols, call->in[0].data, call->out.data);
}

static const op softmax = {
    .name = "softmax",
    .summary = "y = exp(x) / sum(exp(x)), along the last axis",
    .sizes = "SHAPE",
    .preset_size = "128x4096",
    .order = 6,
    .dtypes = F32_STORAGE_TYPES,
    .size_names = "rows cols",
    .build = build,
    .fit_inputs = rowwise_fit_inputs,
    .rounds = rounds,
    .fill = fill,
    .reference = reference,
    .edge_cases = rowwise_cases,
    .signature = "void softmax(size_t rows, size_t cols, const float *x, float *y)",
    .call_short_form = call_short_form,
};
OP_REGISTER(softmax)

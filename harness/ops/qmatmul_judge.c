#include "harness/ops/qmatmul_judge.h"

#include <float.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/base/random.h"
#include "harness/ops/qmatmul_data.h"
#include "harness/problem/blocks.h"

enum { SPAN = LONGEST_ROUNDED };
_Static_assert(SPAN % LONGEST_BLOCK == 0, "a span has whole blocks of W");

/* A sum of independent, uniform errors exceeds this many times the root sum of squares of their
 * limits less than once in 10^16. */
#define DEVIATIONS 5
#define ROUNDINGS 16 /* of f32, in the sum of the terms' magnitudes, where signs are random */

enum {
    ROWS_IN_A_CHECKSUM = 32,
    SAMPLED_EVERY = 257, /* one in so many checksums is worked out in any case */
    ENOUGH_WRONG = 1000,
};
/* A checksum is suspicious if it is off by this share of the root sum of squares of its elements'
 * bounds. A correct kernel's seldom is. */
#define SUSPICIOUS 0.35

/* What the bound needs to know of one span of a row. */
typedef struct {
    double slack;     /* the most by which rounding moves an element */
    double magnitude; /* the sum of the absolute values */
} x_span;

typedef struct {
    double magnitude, squares;
    double reach; /* the largest of its blocks' */
} w_span;

typedef struct {
    size_t m, n, k, spans;
    bool has_random_signs;
    float *x;
    x_span *x_spans;
    double *factors;   /* of each row in its checksum, or NULL without checksums */
    double *checksums; /* a row for each ROWS_IN_A_CHECKSUM of X */
    float *w;          /* the row at hand */
    w_span *w_spans;
} reference;

static size_t least_of(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* ---- X ---- */

static double largest_of(const float *values, size_t count)
{
    float largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fabsf(values[i]) > largest ? fabsf(values[i]) : largest;
    return largest;
}

/* Whether every way to cut the span into blocks gives this step, and f16 holds it exactly. */
static bool has_one_step(const float *x, size_t count, double step)
{
    int exponent;
    for (size_t first = 0; first < count; first += SHORTEST_ROUNDED)
        if (largest_of(x + first, SHORTEST_ROUNDED) != step * LARGEST_WHOLE)
            return false;
    return frexp(step, &exponent) == 0.5 && dtype_round(TB_F16, step) == step;
}

static double slack_of(const float *x, size_t count)
{
    double largest = largest_of(x, count), step = largest / LARGEST_WHOLE, slack = 0;
    /* Half a step; and the step itself may be kept in f16, perhaps as a subnormal. */
    if (!has_one_step(x, count, step))
        return step / 2 + largest * 0x1p-11 + fmin(largest, LARGEST_WHOLE * 0x1p-25);
    for (size_t i = 0; i < count; i++) {
        double off = fabs(x[i] - step * rint(x[i] / step));
        slack = off > slack ? off : slack;
    }
    return slack + largest / INT16_MAX / 2; /* a kernel may as well round to 16 bits */
}

static void read_activations(reference *self, const tb_tensor *tensor)
{
    cursor place = cursor_at(tensor, 0);
    for (size_t row = 0; row < self->m; row++)
        for (size_t span = 0; span < self->spans; span++) {
            float *x = self->x + row * self->k + span * SPAN;
            x_span *own = &self->x_spans[row * self->spans + span];
            size_t count = least_of(SPAN, self->k - span * SPAN);
            for (size_t i = 0; i < count; i++) {
                x[i] = (float)cursor_read(&place);
                own->magnitude += fabsf(x[i]);
            }
            own->slack = slack_of(x, count);
        }
}

/* The factors bring the rows to one size. Their random signs keep like errors from cancelling. */
static void add_up_checksums(reference *self, uint64_t seed)
{
    generator random = random_stream(seed, 2);
    self->factors = allocate(self->m, sizeof *self->factors);
    self->checksums = allocate((self->m / ROWS_IN_A_CHECKSUM + 1) * self->k, sizeof(double));
    for (size_t row = 0; row < self->m; row++) {
        const float *x = self->x + row * self->k;
        double *checksum = self->checksums + row / ROWS_IN_A_CHECKSUM * self->k;
        double largest = largest_of(x, self->k);
        double factor = random_whole(&random, 1) / (largest > 0 ? largest : 1);
        self->factors[row] = factor;
        for (size_t i = 0; i < self->k; i++)
            checksum[i] += factor * x[i];
    }
}

/* ---- W ---- */

/* The number of independent partial sums, so that no addition waits for another. It divides K. */
enum { CHAINS = 16 };

static void measure_span(w_span *own, const float *w, size_t count)
{
    float magnitudes[CHAINS] = {0}, squares[CHAINS] = {0};
    for (const float *end = w + count; w < end; w += CHAINS)
        for (size_t i = 0; i < CHAINS; i++) {
            magnitudes[i] += fabsf(w[i]);
            squares[i] += w[i] * w[i];
        }
    for (size_t i = 0; i < CHAINS; i++) {
        own->magnitude += magnitudes[i];
        own->squares += squares[i];
    }
}

static void read_weights(reference *self, const tb_tensor *tensor, size_t row)
{
    const block_format *format = dtype_of(tensor->dtype)->blocks;
    const uint8_t *block = (const uint8_t *)tensor->data + row * tensor->shape[1];
    for (size_t span = 0; span < self->spans; span++) {
        float *w = self->w + span * SPAN;
        size_t count = least_of(SPAN, self->k - span * SPAN);
        w_span own = {0};
        for (size_t i = 0; i < count; i += format->values, block += format->bytes) {
            double reach = format->decode(block, w + i);
            own.reach = reach > own.reach ? reach : own.reach;
        }
        measure_span(&own, w, count);
        self->w_spans[span] = own;
    }
}

#define DEFINE_DOT(name, type)                                                                     \
    static double name(const reference *self, const type *x)                                       \
    {                                                                                              \
        double sums[CHAINS] = {0}, sum = 0;                                                        \
        for (const float *w = self->w; w < self->w + self->k; w += CHAINS, x += CHAINS)            \
            for (size_t i = 0; i < CHAINS; i++)                                                    \
                sums[i] += (double)w[i] * x[i];                                                    \
        for (size_t i = 0; i < CHAINS; i++)                                                        \
            sum += sums[i];                                                                        \
        return sum;                                                                                \
    }

DEFINE_DOT(dot_with_row, float)
DEFINE_DOT(dot_with_checksum, double)

/* ---- Y ---- */

/* The bound for a row of X and the current row of W. It is infinite if the sum could overflow. */
static double bound_of(const reference *self, size_t row, const judge *verdict)
{
    const x_span *x = self->x_spans + row * self->spans;
    const w_span *w = self->w_spans;
    double terms = 0, worst = 0, squares = 0;
    for (size_t i = 0; i < self->spans; i++) {
        terms += x[i].magnitude * w[i].reach;
        worst += x[i].slack * w[i].magnitude;
        squares += x[i].slack * x[i].slack * w[i].squares;
    }
    if (!(terms + worst < FLT_MAX / 2))
        return INFINITY;
    double likely = DEVIATIONS * sqrt(squares);
    double rounding = self->has_random_signs && likely < worst ? likely : worst;
    double roundings = ROUNDINGS + (self->has_random_signs ? 0 : (double)self->k);
    double bound = rounding + roundings * (terms * FLT_EPSILON / 2 + FLT_MIN);
    /* A block's reach is about four times its usual weight. */
    double tolerated = judge_tolerated(verdict, terms / 4, self->k);
    return bound > tolerated ? bound : tolerated;
}

static bool is_suspicious(const reference *self, size_t first, size_t end, size_t column,
                          const judge *verdict)
{
    const tb_tensor *y = verdict->output.tensor;
    double sum = 0, squares = 0;
    for (size_t row = first; row < end; row++) {
        double bound = bound_of(self, row, verdict), factor = self->factors[row];
        bound = factor * (bound > verdict->least_bound ? bound : verdict->least_bound);
        sum += factor *
               ((const float *)
                    y->data)[(ptrdiff_t)row * y->stride[0] + (ptrdiff_t)column * y->stride[1]];
        squares += bound * bound;
    }
    double expected =
        dot_with_checksum(self, self->checksums + first / ROWS_IN_A_CHECKSUM * self->k);
    return !(fabs(sum - expected) <= SUSPICIOUS * sqrt(squares));
}

static void judge_column(const reference *self, const dataset *data, size_t column, judge *verdict)
{
    for (size_t first = 0; first < self->m; first += ROWS_IN_A_CHECKSUM) {
        size_t end = least_of(self->m, first + ROWS_IN_A_CHECKSUM);
        bool is_sampled =
            column == data->doubted % self->n || (column + first) % SAMPLED_EVERY == 0;
        if (self->factors && !is_sampled &&
            (verdict->wrong >= ENOUGH_WRONG || !is_suspicious(self, first, end, column, verdict))) {
            verdict->passed_over += end - first;
            continue;
        }
        for (size_t row = first; row < end; row++) {
            double expected = dot_with_row(self, self->x + row * self->k);
            judge_seek(verdict, row * self->n + column);
            judge_next(verdict, expected,
                       isfinite(expected) ? bound_of(self, row, verdict) : INFINITY);
        }
    }
}

void qmatmul_reference(const problem *self, const dataset *data, const tb_tensor *seen,
                       judge *verdict)
{
    size_t spans = (self->k + SPAN - 1) / SPAN;
    reference own = {
        .m = self->m,
        .n = self->n,
        .k = self->k,
        .spans = spans,
        .has_random_signs = qmatmul_has_random_signs(data),
        .x = allocate(self->m * self->k, sizeof *own.x),
        .x_spans = allocate(self->m * spans, sizeof *own.x_spans),
        .w = allocate(self->k, sizeof *own.w),
        .w_spans = allocate(spans, sizeof *own.w_spans),
    };
    read_activations(&own, &seen[0]);
    if (self->m > 2 && self->flops > 16 * data->effort && data->kind != DATA_GIVEN &&
        !verdict->record)
        add_up_checksums(&own, data->seed);
    for (size_t column = 0; column < self->n; column++) {
        read_weights(&own, &seen[1], column);
        judge_column(&own, data, column, verdict);
    }
    void *owned[] = {own.x, own.x_spans, own.factors, own.checksums, own.w, own.w_spans};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
}

#include "harness/ops/product.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/base/random.h"
#include "harness/ops/product_data.h"

/* The reference works on blocks of STRIP columns, BAND rows and DEPTH terms. */
enum { STRIP = 256, BAND = 32, DEPTH = 32 };

/* How many rows of a strip are worked out in full: SUSPECTS by checksum, or with a ReLU SAMPLES. */
enum { SUSPECTS = 4, SAMPLES = 16 };

/* ---- Operands ---- */

typedef struct {
    const char *data;
    tb_dtype dtype;
    ptrdiff_t down, across; /* bytes */
} matrix;

static matrix matrix_of(const tb_tensor *tensor, size_t batch)
{
    ptrdiff_t size = (ptrdiff_t)dtype_bytes(tensor->dtype);
    int rows = tensor->axes - 2;
    size_t first = batch * tensor->shape[rows] * tensor->shape[rows + 1];
    cursor place = cursor_at(tensor, first);
    return (matrix){cursor_next(&place), tensor->dtype, tensor->stride[rows] * size,
                    tensor->stride[rows + 1] * size};
}

static inline double element(const matrix *of, size_t row, size_t column)
{
    return dtype_load(of->dtype,
                      of->data + (ptrdiff_t)row * of->down + (ptrdiff_t)column * of->across);
}

/* A row of compensated sums. Each keeps what its additions lost to rounding, and so is accurate
 * enough even for f64. `magnitude` sums the terms' absolute values. */
typedef struct {
    double value[STRIP], lost[STRIP], magnitude[STRIP];
} sums;

/* Columns [first, first + width) of one product of the batch, and room to work on them. */
typedef struct {
    const problem *problem;
    const dataset *data;
    matrix a, b, c, addends[2];
    size_t addend_count;
    bool relu;
    size_t batch, first, width;

    size_t depth;  /* the terms that count */
    size_t *terms; /* their places along K, or NULL if that is all of them */

    double block[DEPTH][STRIP]; /* of B */
    size_t nonzero[STRIP];      /* in each column of B */
    sums rows[BAND];
} strip;

static inline size_t place_of(const strip *self, size_t term)
{
    return self->terms ? self->terms[term] : term;
}

/* Reads B's rows from this term on, in the order in which they lie. Returns how many. */
static size_t load_block(strip *self, size_t term)
{
    size_t count = self->depth - term < DEPTH ? self->depth - term : DEPTH;
    size_t step = labs(self->b.across) > labs(self->b.down) ? 4 : STRIP;
    for (size_t start = 0; start < self->width; start += step)
        for (size_t k = 0; k < count; k++)
            for (size_t j = start; j < start + step && j < self->width; j++)
                self->block[k][j] = element(&self->b, place_of(self, term + k), self->first + j);
    return count;
}

/* ---- Rows in full ---- */

static inline void add_term(sums *restrict to, size_t j, double term)
{
    double sum = to->value[j] + term, taken = sum - to->value[j];
    to->lost[j] += (to->value[j] - (sum - taken)) + (term - taken);
    to->value[j] = sum;
    to->magnitude[j] += fabs(term);
}

static double total(const sums *of, size_t j)
{
    return isfinite(of->value[j]) ? of->value[j] + of->lost[j] : of->value[j];
}

static void add_multiple(sums *restrict to, double factor, const double *restrict row, size_t width)
{
    for (size_t j = 0; j < width; j++)
        add_term(to, j, factor * row[j]);
}

static void work_out(strip *self, const size_t *rows, size_t count)
{
    size_t width = self->width;
    for (size_t r = 0; r < count; r++)
        for (size_t j = 0; j < width; j++)
            self->rows[r].value[j] = self->rows[r].lost[j] = self->rows[r].magnitude[j] = 0;
    memset(self->nonzero, 0, sizeof self->nonzero);

    for (size_t term = 0; term < self->depth; term += DEPTH) {
        size_t depth = load_block(self, term);
        for (size_t k = 0; k < depth; k++)
            for (size_t j = 0; j < width; j++)
                self->nonzero[j] += self->block[k][j] != 0;
        for (size_t r = 0; r < count; r++)
            for (size_t k = 0; k < depth; k++)
                add_multiple(&self->rows[r], element(&self->a, rows[r], place_of(self, term + k)),
                             self->block[k], width);
    }
    for (size_t each = 0; each < self->addend_count; each++)
        for (size_t r = 0; r < count; r++)
            for (size_t j = 0; j < width; j++)
                add_term(&self->rows[r], j,
                         element(&self->addends[each], rows[r], self->first + j));
}

/* The bound for a sum of `terms` products, as a share of their magnitude. At worst each addition
 * loses one unit of roundoff. On random data those losses are independent, so they add up like
 * the square root of their number: this is 8 standard deviations even if no term cancels. */
static double relative_bound(const problem *self, const dataset *data, size_t terms)
{
    if (data->kind == DATA_EXACT)
        return 0;
    double roundoff = dtype_spacing(problem_arithmetic(self), 1) / 2;
    double roundings = data->kind == DATA_GIVEN ? (double)terms : 2 * sqrt((double)terms);
    return (roundings + 8) * roundoff + 2 * DBL_EPSILON; /* the last for the reference's own */
}

/* Whether the order of the terms could decide if the sum overflows. It cannot if the whole sum
 * overflows and the terms of the opposite sign do not. */
static bool may_overflow(double expected, double magnitude, double bound, double highest)
{
    bool must = fabs(expected) - bound > 1.5 * highest && magnitude - fabs(expected) < highest;
    return isfinite(magnitude) && magnitude > highest && !must;
}

static void judge_rows(strip *self, const size_t *rows, size_t count, judge *verdict)
{
    const problem *of = self->problem;
    tb_dtype arithmetic = problem_arithmetic(of);
    double highest = dtype_of(arithmetic)->highest, relative[STRIP];
    double underflow =
        self->data->kind == DATA_GIVEN ? (double)of->k * dtype_spacing(arithmetic, 0) : 0;
    work_out(self, rows, count);
    for (size_t j = 0; j < self->width; j++)
        relative[j] = relative_bound(of, self->data, self->nonzero[j]);

    for (size_t r = 0; r < count; r++) {
        judge_seek(verdict, (self->batch * of->m + rows[r]) * of->n + self->first);
        for (size_t j = 0; j < self->width; j++) {
            double expected = total(&self->rows[r], j), magnitude = self->rows[r].magnitude[j];
            double bound = isfinite(magnitude) ? relative[j] * magnitude + underflow : 0;
            bound += judge_tolerated(verdict, magnitude, self->nonzero[j]);
            /* ReLU of a NaN is left open too. */
            if (may_overflow(expected, magnitude, bound, highest) ||
                (self->relu && isnan(expected)))
                bound = INFINITY;
            if (self->relu && expected < 0) {
                bound = fmax(expected + bound, 0);
                expected = 0;
            }
            judge_next(verdict, expected, bound);
        }
    }
}

static void judge_every_row(strip *self, judge *verdict)
{
    for (size_t i = 0; i < self->problem->m;) {
        size_t rows[BAND], count = 0;
        while (count < BAND && i < self->problem->m)
            rows[count++] = i++;
        judge_rows(self, rows, count, verdict);
    }
}

/* ---- Rows by their checksums ---- */

/* Random, so that no two errors cancel, and such that every column of C counts alike. */
static void choose_weights(const strip *self, generator *random, double weights[STRIP])
{
    double sizes[STRIP] = {0};
    for (size_t i = 0; i < self->problem->m; i++)
        for (size_t j = 0; j < self->width; j++) {
            double size = fabs(element(&self->c, i, self->first + j));
            sizes[j] += isfinite(size) ? size : 0;
        }
    for (size_t j = 0; j < self->width; j++)
        weights[j] = random_real(random) / (isnormal(sizes[j]) ? sizes[j] : 1);
}

/* A (B w), for each row. Eight rows go together, which suits A in either order. */
static void expect_checksums(strip *self, const double weights[STRIP], double *checksums)
{
    size_t m = self->problem->m, depth = self->depth;
    double *weighed = allocate(depth, sizeof *weighed);
    for (size_t term = 0; term < depth; term += DEPTH)
        for (size_t j = 0, count = load_block(self, term); j < self->width; j++)
            for (size_t k = 0; k < count; k++)
                weighed[term + k] += self->block[k][j] * weights[j];
    for (size_t first = 0; first < m; first += 8)
        for (size_t k = 0; k < depth; k++)
            for (size_t i = first; i < first + 8 && i < m; i++)
                checksums[i] += element(&self->a, i, k) * weighed[k];
    free(weighed);
}

/* How far each row's checksum C w is from the expected one, for the row's size. */
static void measure_residuals(strip *self, generator *random, double *residuals)
{
    double weights[STRIP];
    choose_weights(self, random, weights);
    expect_checksums(self, weights, residuals);
    for (size_t i = 0; i < self->problem->m; i++) {
        double residual = residuals[i], size = DBL_MIN;
        for (size_t j = 0; j < self->width; j++) {
            double value = element(&self->c, i, self->first + j);
            size += fabs(value * weights[j]);
            for (size_t each = 0; each < self->addend_count; each++)
                value -= element(&self->addends[each], i, self->first + j);
            residual -= value * weights[j];
        }
        residuals[i] = isfinite(residual) ? fabs(residual) / size : INFINITY;
    }
}

/* Checksums do not work through a ReLU. So rows are ranked at random, after any with a negative or
 * non-finite value. */
static void draw_lots(const strip *self, generator *random, double *lots)
{
    for (size_t i = 0; i < self->problem->m; i++) {
        lots[i] = fabs(random_real(random));
        for (size_t j = 0; j < self->width; j++) {
            double value = element(&self->c, i, self->first + j);
            lots[i] += value < 0 || !isfinite(value);
        }
    }
}

/* Always judges the last row, since kernels have separate code for edges, and the row of
 * data->doubted, which by default is the first. */
static void judge_suspect_rows(strip *self, size_t count, generator *random, judge *verdict)
{
    size_t m = self->problem->m, rows[SAMPLES] = {0};
    double *suspicion = allocate(m, sizeof *suspicion);
    if (self->relu)
        draw_lots(self, random, suspicion);
    else
        measure_residuals(self, random, suspicion);
    size_t doubted_row = self->data->doubted / self->problem->n;
    if (doubted_row / m == self->batch)
        suspicion[doubted_row % m] = INFINITY;
    for (size_t r = 0; r < count; r++) {
        rows[r] = m - 1;
        for (size_t i = 0; r > 0 && i < m; i++)
            rows[r] = suspicion[i] > suspicion[rows[r]] ? i : rows[r];
        suspicion[rows[r]] = -1;
    }
    judge_rows(self, rows, count, verdict);
    verdict->passed_over += (m - count) * self->width;
    free(suspicion);
}

/* ---- The whole product ---- */

static size_t *live_places(const pairing *terms)
{
    size_t *places = allocate(terms->live, sizeof *places), count = 0;
    for (size_t k = 0, rank = terms->first_rank; k < terms->depth; k++) {
        if (rank < terms->live)
            places[count++] = k;
        rank = pairing_next(terms, rank);
    }
    return places;
}

void product_set_sizes(problem *self, size_t m, size_t n, size_t k)
{
    problem_set(self, "m", (double)(self->m = m));
    problem_set(self, "n", (double)(self->n = n));
    problem_set(self, "k", (double)(self->k = k));
}

bool product_read_size(problem *self, const settings *chosen, failure *why)
{
    const char *text = settings_get(chosen, "size");
    shape size;
    if (!shape_parse(text, &size, why) ||
        !(size.axes == 1 || size.axes == 3 || fail(why, "%s takes N or MxNxK", self->op->name)))
        return fail_at(why, "size '%.80s'", text);
    product_set_sizes(self, size.length[0], size.length[1 % size.axes], size.length[2 % size.axes]);
    self->size = text_format("%zux%zux%zu", self->m, self->n, self->k);
    return true;
}

void product_reference(const problem *self, const dataset *data, const product *terms,
                       judge *verdict)
{
    pairing pairs = pairing_of(self, data);
    size_t suspects = terms->relu ? SAMPLES : SUSPECTS;
    bool takes_every_row = pairs.live < self->k || self->k <= SAMPLES || self->m <= suspects ||
                           self->flops / 2 <= data->effort || data->kind == DATA_GIVEN ||
                           verdict->record;
    generator random = random_stream(data->seed, TB_MAX_INPUTS + 1);

    strip *part = allocated(malloc(sizeof *part));
    part->problem = self;
    part->data = data;
    part->relu = terms->relu;
    part->depth = pairs.live;
    part->terms = pairs.live < self->k ? live_places(&pairs) : NULL;
    part->addend_count = terms->addend_count;
    for (size_t each = 0; each < terms->addend_count; each++)
        part->addends[each] = matrix_of(&terms->addends[each], 0);

    size_t batches = tb_elements(&terms->a) / (self->m * self->k);
    for (part->batch = 0; part->batch < batches; part->batch++) {
        part->a = matrix_of(&terms->a, part->batch);
        part->b = matrix_of(&terms->b, part->batch);
        part->c = matrix_of(verdict->output.tensor, part->batch);
        for (part->first = 0; part->first < self->n; part->first += STRIP) {
            part->width = self->n - part->first < STRIP ? self->n - part->first : STRIP;
            if (takes_every_row || part->width <= SUSPECTS)
                judge_every_row(part, verdict);
            else
                judge_suspect_rows(part, suspects, &random, verdict);
        }
    }
    free(part->terms);
    free(part);
}

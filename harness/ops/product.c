#include "harness/ops/product.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/base/random.h"

enum {
    FREE_COLUMNS = 16,
    /* The bound grows with the number of terms, and at a large K would hide half precision. So in
     * sharp data only about this many elements of each column of B are not zero. */
    SHARP_DEPTH = 128,
    STRIP = 256, /* columns of the output that the reference works on at once */
};

/* Column k of A is `factor` times column `source`. */
typedef struct {
    size_t source;
    double factor;
} kinship;

static size_t free_columns(const problem *self, const dataset *data)
{
    bool affordable = data->kind == DATA_GIVEN || self->flops / 2 <= data->effort;
    return affordable || self->k < FREE_COLUMNS ? self->k : FREE_COLUMNS;
}

static kinship kinship_of(size_t column, size_t free_count, uint64_t seed)
{
    static const double factors[] = {1, -1, 2, -2};
    if (column < free_count)
        return (kinship){column, 1};
    uint64_t bits = random_mix(seed + column);
    return (kinship){bits % FREE_COLUMNS, factors[bits >> 62]};
}

/* No whole number is 0, so that every term counts. No term passes 16, so that up to K = 2^20 no
 * order of summation can leave the integers of an f32; past that, the random signs see to it. */
static double draw(generator *random, const dataset *data, int most)
{
    return data->kind == DATA_EXACT ? random_whole(random, most) : random_real(random);
}

/* Sharp data has zeros on both sides, for kernels that make a special case of them. */
static double draw_for_a(generator *random, const dataset *data)
{
    return data->kind == DATA_SHARP && random_below(random, 16) == 0 ? 0 : draw(random, data, 2);
}

static void fill_a(const problem *self, const dataset *data, const tb_tensor *a)
{
    generator random = random_stream(data->seed, 0);
    size_t free_count = free_columns(self, data);
    cursor place = cursor_at(a, 0);
    for (size_t rows = tb_elements(a) / self->k; rows > 0; rows--) {
        double sources[FREE_COLUMNS] = {0};
        for (size_t k = 0; k < free_count; k++) {
            sources[k % FREE_COLUMNS] = draw_for_a(&random, data);
            cursor_write(&place, sources[k % FREE_COLUMNS]);
        }
        for (size_t k = free_count; k < self->k; k++) {
            kinship kin = kinship_of(k, free_count, data->seed);
            cursor_write(&place, sources[kin.source] * kin.factor);
        }
    }
}

void product_fill(const problem *self, const dataset *data, const tb_tensor *stored)
{
    fill_a(self, data, &stored[0]);
    for (size_t i = 1; i < problem_inputs(self); i++) {
        generator random = random_stream(data->seed, i);
        bool sparse = i == 1 && data->kind == DATA_SHARP;
        uint64_t threshold =
            self->k > SHARP_DEPTH ? UINT64_MAX / self->k * SHARP_DEPTH : UINT64_MAX / 16 * 15;
        cursor place = cursor_at(&stored[i], 0);
        for (size_t left = tb_elements(&stored[i]); left > 0; left--) {
            bool zero = sparse && random_bits(&random) > threshold;
            cursor_write(&place, zero ? 0 : draw(&random, data, 4));
        }
    }
}

/* Sums side by side. Each keeps what its additions lost to rounding, and so is as good as exact
 * even for f64; `magnitude` sums the terms' absolute values. */
typedef struct {
    double value[STRIP], lost[STRIP], magnitude[STRIP];
} sums;

static inline void add_term(sums *restrict to, size_t j, double term, double magnitude)
{
    double sum = to->value[j] + term, taken = sum - to->value[j];
    to->lost[j] += (to->value[j] - (sum - taken)) + (term - taken);
    to->value[j] = sum;
    to->magnitude[j] += magnitude;
}

static double total(const sums *of, size_t j)
{
    return isfinite(of->value[j]) ? of->value[j] + of->lost[j] : of->value[j];
}

typedef struct {
    const char *data;
    tb_dtype dtype;
    ptrdiff_t down, across; /* bytes */
} matrix;

static matrix matrix_of(const tb_tensor *tensor, size_t batch)
{
    ptrdiff_t size = (ptrdiff_t)tb_size_of(tensor->dtype);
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

/* Columns [first, first + width) of one B, folded to one row for each free column of A. */
typedef struct {
    size_t first, width, rows;
    double *value, *magnitude; /* rows x width */
    size_t terms[STRIP];       /* each column's elements that are not 0 */
} strip;

static void copy_strip(const matrix *b, strip *to)
{
    for (size_t k = 0; k < to->rows; k++)
        for (size_t j = 0; j < to->width; j++) {
            double value = element(b, k, to->first + j);
            to->value[k * to->width + j] = value;
            to->magnitude[k * to->width + j] = fabs(value);
            to->terms[j] += value != 0;
        }
}

static void fold_strip(const matrix *b, size_t depth, uint64_t seed, strip *to)
{
    sums *folded = allocate(FREE_COLUMNS, sizeof *folded);
    /* A few columns at a time where B lies column by column, or the walk would miss every cache. */
    size_t step = labs(b->across) > labs(b->down) ? 8 : STRIP;
    for (size_t start = 0; start < to->width; start += step)
        for (size_t k = 0; k < depth; k++) {
            kinship kin = kinship_of(k, FREE_COLUMNS, seed);
            for (size_t j = start; j < start + step && j < to->width; j++) {
                double term = kin.factor * element(b, k, to->first + j);
                add_term(&folded[kin.source], j, term, fabs(term));
                to->terms[j] += term != 0;
            }
        }
    for (size_t k = 0; k < FREE_COLUMNS; k++)
        for (size_t j = 0; j < to->width; j++) {
            to->value[k * to->width + j] = total(&folded[k], j);
            to->magnitude[k * to->width + j] = folded[k].magnitude[j];
        }
    free(folded);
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

static void multiply_row(const matrix *a, size_t i, const strip *b, sums *restrict row)
{
    for (size_t j = 0; j < b->width; j++)
        row->value[j] = row->lost[j] = row->magnitude[j] = 0;
    for (size_t k = 0; k < b->rows; k++) {
        double factor = element(a, i, k);
        const double *value = b->value + k * b->width, *magnitude = b->magnitude + k * b->width;
        for (size_t j = 0; j < b->width; j++)
            add_term(row, j, factor * value[j], fabs(factor) * magnitude[j]);
    }
}

static void judge_strip(const problem *self, const dataset *data, const product *terms,
                        size_t batch, const strip *b, judge *verdict)
{
    tb_dtype arithmetic = problem_arithmetic(self);
    double overflow = dtype_of(arithmetic)->highest;
    double underflow =
        data->kind == DATA_GIVEN ? (double)self->k * dtype_spacing(arithmetic, 0) : 0;
    double relative[STRIP];
    for (size_t j = 0; j < b->width; j++)
        relative[j] = relative_bound(self, data, b->terms[j]);

    matrix a = matrix_of(&terms->a, batch);
    for (size_t i = 0; i < self->m; i++) {
        sums row;
        multiply_row(&a, i, b, &row);
        for (size_t each = 0; each < terms->addend_count; each++) {
            cursor addend = cursor_at(&terms->addends[each], i * self->n + b->first);
            for (size_t j = 0; j < b->width; j++) {
                double term = cursor_read(&addend);
                add_term(&row, j, term, fabs(term));
            }
        }
        judge_seek(verdict, (batch * self->m + i) * self->n + b->first);
        for (size_t j = 0; j < b->width; j++) {
            double expected = total(&row, j), magnitude = row.magnitude[j];
            double bound = isfinite(magnitude) ? relative[j] * magnitude + underflow : 0;
            /* Whether a partial sum overflows depends on the order; ReLU of NaN is left open. */
            if ((isfinite(magnitude) && magnitude > overflow) || (self->relu && isnan(expected)))
                bound = INFINITY;
            if (self->relu && expected < 0) {
                bound = fmax(expected + bound, 0);
                expected = 0;
            }
            judge_next(verdict, expected, bound);
        }
    }
}

void product_reference(const problem *self, const dataset *data, const product *terms,
                       judge *verdict)
{
    size_t rows = free_columns(self, data), widest = self->n < STRIP ? self->n : STRIP;
    double *storage = allocate(2 * rows * widest, sizeof *storage);
    size_t batches = tb_elements(&terms->a) / (self->m * self->k);
    for (size_t batch = 0; batch < batches; batch++) {
        matrix b = matrix_of(&terms->b, batch);
        for (size_t first = 0; first < self->n; first += STRIP) {
            size_t width = self->n - first < STRIP ? self->n - first : STRIP;
            strip part = {first, width, rows, storage, storage + rows * width, {0}};
            if (rows == self->k)
                copy_strip(&b, &part);
            else
                fold_strip(&b, self->k, data->seed, &part);
            judge_strip(self, data, terms, batch, &part, verdict);
        }
    }
    free(storage);
}

void product_edge_cases(text_list *cases, const char *more_layouts)
{
    /* Around the widths of vectors and register tiles; then each length past common blocks. */
    static const char all[] =
        "1x1x1 1x1x2 1x2x1 2x1x1 2x2x2 3x3x3 2x3x5 5x2x3 4x4x4 1x1x9 1x9x1 9x1x1 7x7x7 8x8x8 9x9x9 "
        "6x16x4 4x8x5 5x17x3 13x11x7 15x15x15 16x16x16 17x17x17 1x33x31 31x1x33 33x31x1 32x32x32 "
        "31x33x35 29x47x23 64x64x64 63x65x67 3x130x70 130x3x70 97x101x103 128x128x128 "
        "1x1031x523 1031x1x523 8x521x517 1031x19x21 19x4133x11 23x37x1031 7x9x4099 1x1x70001 "
        "2x3x1000003 256x256x256 257x263x531";
    static const char some[] = "1x1x1 5x17x3 1x67x131 67x1x131 31x33x35 7x70x1100 131x150x290";
    static const char *const dtypes[] = {"f64", "f16", "bf16"};
    static const char *const pairs[] = {"c:f", "f:c", "f:f", "step:flip"};
    static const char *const layouts[] = {"f", "step", "flip"};

    op_add_cases(cases, all, "dtype=f32");
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        op_add_cases(cases, some, "layout=%s%s", pairs[i], more_layouts);
    for (size_t i = 0; i < COUNT_OF(dtypes); i++) {
        op_add_cases(cases, some, "dtype=%s", dtypes[i]);
        op_add_cases(cases, "1x67x131 31x33x35", "dtype=%s layout=%s%s", dtypes[i], pairs[i],
                     more_layouts);
        op_add_cases(cases, "5x17x3 37x41x600", "layout=%s", layouts[i]);
        op_add_cases(cases, "13x19x23", "dtype=%s layout=%s", dtypes[i], layouts[i]);
    }
}

#include "harness/ops/attention_judge.h"

#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/ops/rowwise.h"

enum { FEW_QUERIES = 8 };

/* With even weights, every key affects the result. Large scores overflow an exp unless the maximum
 * is subtracted first, and with a negative offset every exp underflows. */
enum { ROUND_OF_EVEN_WEIGHTS, ROUND_OF_LARGE_SCORES, ROUND_OF_OFFSETS, SHARP_ROUNDS };

typedef struct {
    size_t heads, kv_heads, queries, keys, depth;
    bool is_causal;
    size_t distinct; /* queries in a head that the reference can afford */
} sizes;

static sizes sizes_of(const problem *of, const dataset *data)
{
    const size_t *q = of->operands[ATTENTION_Q].stored.length;
    const size_t *k = of->operands[ATTENTION_K].stored.length;
    double affordable = 4 * data->effort / ((double)q[0] * (double)k[1] * (double)q[2]);
    return (sizes){q[0],
                   k[0],
                   q[1],
                   k[1],
                   q[2],
                   problem_get(of, "causal") != 0,
                   (size_t)fmin((double)q[1], fmax(affordable, FEW_QUERIES))};
}

/* Which of a head's distinct queries a row has in a sharp trial. */
static size_t query_of_row(const sizes *size, const dataset *data, size_t head, size_t row)
{
    return size->distinct == size->queries
               ? row
               : random_mix(data->seed + head * size->queries + row) % size->distinct;
}

unsigned attention_rounds(const problem *self, data_kind kind)
{
    (void)self;
    return kind == DATA_SHARP ? SHARP_ROUNDS : kind == DATA_PLAIN;
}

static void fill_queries(const sizes *size, const dataset *data, const tb_tensor *q)
{
    bool is_sharp = data->kind == DATA_SHARP;
    double scale = is_sharp && data->round == ROUND_OF_LARGE_SCORES ? 256 : 2;
    cursor place = cursor_at(q, 0);
    for (size_t head = 0; head < size->heads; head++)
        for (size_t row = 0; row < size->queries; row++) {
            size_t own = is_sharp ? query_of_row(size, data, head, row) : row;
            generator random = random_stream(data->seed, 2 + head * size->queries + own);
            double offset = ((head + own) % 2 ? 120 : -120) * sqrt((double)size->depth) / 32;
            for (size_t d = 0; d < size->depth; d++)
                cursor_write(&place, is_sharp && data->round == ROUND_OF_OFFSETS && d == 0
                                         ? offset
                                         : scale * random_real(&random));
        }
}

void attention_fill(const problem *self, const dataset *data, const tb_tensor *stored)
{
    sizes size = sizes_of(self, data);
    bool has_offsets = data->kind == DATA_SHARP && data->round == ROUND_OF_OFFSETS;
    fill_queries(&size, data, &stored[ATTENTION_Q]);
    generator random = random_stream(data->seed, 0);
    cursor k = cursor_at(&stored[ATTENTION_K], 0), v = cursor_at(&stored[ATTENTION_V], 0);
    for (size_t key = 0; key < size.kv_heads * size.keys; key++)
        for (size_t d = 0; d < size.depth; d++) {
            cursor_write(&k, has_offsets && d == 0 ? 32 : random_real(&random));
            cursor_write(&v, random_real(&random));
        }
}

/* ---- The reference ---- */

typedef struct {
    sizes size;
    const dataset *data;
    const tb_tensor *q;
    judge *verdict;

    /* Of the head at hand. */
    double *k, *v;
    double longest_key, largest_value;

    /* Of the query at hand, over the keys that it has seen. */
    double *query, *sums;
    double query_length;
    size_t seen;
    double least, most;    /* of the scores */
    double total, squares; /* of the weights, which are relative to exp(most) */
} reference;

/* Returns the largest of the rows' lengths, or of their elements. */
static double read_rows(const tb_tensor *from, size_t first, size_t rows, double *to,
                        bool by_length)
{
    size_t depth = from->shape[2];
    cursor place = cursor_at(from, first * depth);
    double largest = 0;
    for (size_t row = 0; row < rows; row++) {
        double squares = 0, most = 0;
        for (size_t d = 0; d < depth; d++) {
            double value = *to++ = cursor_read(&place);
            squares += value * value;
            most = fabs(value) > most ? fabs(value) : most;
        }
        double size = by_length || isnan(squares) ? sqrt(squares) : most;
        largest = size > largest || isnan(size) ? size : largest;
    }
    return largest;
}

static void start_query(reference *self, size_t head, size_t row)
{
    self->query_length = read_rows(self->q, head * self->size.queries + row, 1, self->query, true);
    memset(self->sums, 0, self->size.depth * sizeof *self->sums);
    self->seen = 0;
    self->least = INFINITY, self->most = -INFINITY;
    self->total = self->squares = 0;
}

static void see_key(reference *self)
{
    size_t depth = self->size.depth;
    const double *key = self->k + self->seen * depth, *value = self->v + self->seen * depth;
    double score = 0, *restrict sums = self->sums;
#pragma omp simd reduction(+ : score)
    for (size_t d = 0; d < depth; d++)
        score += self->query[d] * key[d];
    score /= sqrt((double)depth);
    if (score > self->most) {
        double shrink = exp(self->most - score);
        for (size_t d = 0; d < depth; d++)
            sums[d] *= shrink;
        self->total *= shrink, self->squares *= shrink * shrink;
        self->most = score;
    }
    double weight = exp(score - self->most);
    for (size_t d = 0; d < depth; d++)
        sums[d] += weight * value[d];
    self->total += weight, self->squares += weight * weight;
    self->least = fmin(self->least, score);
    self->seen++;
}

/* Each weight is off by the error of its score, and those errors mostly cancel, as do the
 * roundings of the sums. A weight below the total's last bit may be lost. On the user's data
 * nothing need cancel. */
static void judge_row(reference *self, size_t head, size_t row)
{
    const sizes *size = &self->size;
    while (self->seen < (size->is_causal ? row + 1 + size->keys - size->queries : size->keys))
        see_key(self);
    bool is_given = self->data->kind == DATA_GIVEN;
    double keys = (double)self->seen, root = sqrt((double)size->depth);
    double reach = self->query_length * self->longest_key / root;
    double score_error = 8 + 2 * reach + (4 + root) * fmax(-self->least, self->most);
    bool may_lose = exp(self->least - self->most) < 2 * F32_ROUNDING * self->total;
    double sum_error = 16 + 2 * sqrt(keys), lost = is_given ? keys : may_lose ? keys / 2 : 0;
    double spread = self->largest_value * (is_given ? 1 : sqrt(self->squares) / self->total);

    judge_seek(self->verdict, (head * size->queries + row) * size->depth);
    for (size_t d = 0; d < size->depth; d++) {
        double out = self->sums[d] / self->total;
        double bound = F32_ROUNDING * ((sum_error + lost) * (fabs(out) + spread) +
                                       (2 * sum_error + 4 * score_error) * spread);
        bound += judge_tolerated(self->verdict, spread, 1) + 0x1p-100;
        judge_next(self->verdict, out, isfinite(out + bound) ? bound : INFINITY);
    }
}

static void judge_all_by_their_queries(reference *self, size_t head)
{
    for (size_t query = 0; query < self->size.distinct; query++) {
        bool is_started = false;
        for (size_t row = 0; row < self->size.queries; row++) {
            if (query_of_row(&self->size, self->data, head, row) != query)
                continue;
            if (!is_started)
                start_query(self, head, row);
            is_started = true;
            judge_row(self, head, row);
        }
    }
}

static void judge_some(reference *self, size_t head, bool judges_all)
{
    const sizes *size = &self->size;
    generator random = random_stream(self->data->seed, head);
    for (size_t row = 0; row < size->queries; row++) {
        if (judges_all || random_bits(&random) % size->queries < size->distinct ||
            row + 1 == size->queries ||
            head * size->queries + row == self->data->doubted / size->depth) {
            start_query(self, head, row);
            judge_row(self, head, row);
        } else {
            self->verdict->passed_over += size->depth;
        }
    }
}

void attention_reference(const problem *self, const dataset *data, const tb_tensor *seen,
                         judge *verdict)
{
    sizes size = sizes_of(self, data);
    size_t matrix = size.keys * size.depth, group = size.heads / size.kv_heads;
    double *memory = allocate(2 * (matrix + size.depth), sizeof *memory);
    reference work = {.size = size, .data = data, .q = &seen[ATTENTION_Q], .verdict = verdict};
    work.k = memory, work.v = work.k + matrix;
    work.query = work.v + matrix, work.sums = work.query + size.depth;
    for (size_t head = 0; head < size.heads; head++) {
        size_t first = head / group * size.keys;
        if (head % group == 0) {
            work.longest_key = read_rows(&seen[ATTENTION_K], first, size.keys, work.k, true);
            work.largest_value = read_rows(&seen[ATTENTION_V], first, size.keys, work.v, false);
        }
        if (data->kind == DATA_SHARP && size.distinct < size.queries)
            judge_all_by_their_queries(&work, head);
        else
            judge_some(&work, head, data->kind == DATA_GIVEN || verdict->record);
    }
    free(memory);
}

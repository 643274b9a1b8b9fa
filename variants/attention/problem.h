/* A call of attention, by its sizes. */
#ifndef VARIANTS_ATTENTION_PROBLEM_H
#define VARIANTS_ATTENTION_PROBLEM_H

#include "variants/element.h"
#include "variants/elementwise/line.h"

enum { ATTENTION_Q, ATTENTION_K, ATTENTION_V };

typedef struct {
    size_t heads, kv_heads, queries, keys, depth;
    bool is_causal;
    float scale; /* of the scores */
} attention_problem;

static inline attention_problem attention_problem_of(const tb_call *call)
{
    const size_t *q = call->in[ATTENTION_Q].shape, *k = call->in[ATTENTION_K].shape;
    return (attention_problem){
        q[0], k[0], q[1], k[1], q[2], tb_attribute_of(call, "causal") != 0, 1 / sqrtf((float)q[2])};
}

/* How many keys a query sees. `query` may be a row number across all the heads. */
static inline size_t attention_visible(const attention_problem *self, size_t query)
{
    return self->is_causal ? query % self->queries + 1 + self->keys - self->queries : self->keys;
}

/* The rows of Q that share one head of K and V. They follow each other. */
static inline size_t attention_group_rows(const attention_problem *self)
{
    return self->heads / self->kv_heads * self->queries;
}

/* Reads one row of an operand of any type and layout. Rows are numbered across all the heads. */
static inline void attention_read_row(const tb_tensor *tensor, size_t row, float *to)
{
    line from = line_from(tensor, row * tensor->shape[2]);
    for (size_t d = 0; d < tensor->shape[2]; d++)
        to[d] = (float)element_load(line_at(from, d), tensor->dtype);
}

static inline void attention_write_row(const tb_tensor *tensor, size_t row, const float *from)
{
    line to = line_from(tensor, row * tensor->shape[2]);
    for (size_t d = 0; d < tensor->shape[2]; d++)
        element_store(line_at(to, d), tensor->dtype, from[d]);
}

#endif

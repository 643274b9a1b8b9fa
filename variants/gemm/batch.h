/* A walk over the matrices of a batch. Finding one by its number takes a division for each axis and
 * operand, and so longer than a small product does. The walk only adds strides, until it reaches
 * the end of the innermost axis. */
#ifndef VARIANTS_GEMM_BATCH_H
#define VARIANTS_GEMM_BATCH_H

#include "variants/gemm/pieces.h"

typedef struct {
    const tb_tensor *tensor;
    char *data;
    ptrdiff_t step;
} batch_operand;

typedef struct {
    batch_operand a, b, c;
    size_t matrix, steps_left;
} batch_walk;

static inline batch_operand batch_operand_at(const tb_tensor *tensor, size_t matrix)
{
    return (batch_operand){tensor, locate((gemm_matrix){0}, tensor, matrix, 0, 0).data, 0};
}

static inline batch_walk batch_walk_from(const gemm_plan *plan, const tb_call *call, size_t matrix)
{
    return (batch_walk){batch_operand_at(&call->in[plan->swapped], matrix),
                        batch_operand_at(&call->in[!plan->swapped], matrix),
                        batch_operand_at(&call->out, matrix), matrix, 0};
}

static inline void batch_operand_find(batch_operand *self, size_t matrix)
{
    const tb_tensor *tensor = self->tensor;
    *self = batch_operand_at(tensor, matrix);
    self->step = tensor->stride[tensor->axes - 3] * (ptrdiff_t)tb_size_of(tensor->dtype);
}

/* There must be another matrix. */
static inline void batch_walk_on(batch_walk *self)
{
    self->matrix++;
    if (self->steps_left > 0) {
        self->steps_left--;
        self->a.data += self->a.step;
        self->b.data += self->b.step;
        self->c.data += self->c.step;
        return;
    }
    size_t length = self->c.tensor->shape[self->c.tensor->axes - 3];
    self->steps_left = length - 1 - self->matrix % length;
    batch_operand_find(&self->a, self->matrix);
    batch_operand_find(&self->b, self->matrix);
    batch_operand_find(&self->c, self->matrix);
}

#endif

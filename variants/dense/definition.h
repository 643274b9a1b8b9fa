/* One element of a dense layer as it is defined, in any float type and layout. */
#ifndef VARIANTS_DENSE_DEFINITION_H
#define VARIANTS_DENSE_DEFINITION_H

#include "variants/dot.h"

static inline void *matrix_element(const tb_tensor *matrix, size_t row, size_t column)
{
    return element_at(matrix->data, matrix->dtype,
                      (ptrdiff_t)row * matrix->stride[0] + (ptrdiff_t)column * matrix->stride[1]);
}

static inline double add_in(tb_dtype type, double sum, const void *term)
{
    double value = element_load(term, type);
    return type == TB_F64 ? sum + value : (float)sum + (float)value;
}

static inline void dense_element(const tb_call *call, size_t i, size_t j)
{
    const tb_tensor *x = &call->in[0], *w = &call->in[1], *bias = &call->in[2];
    tb_dtype type = call->out.dtype;
    double sum = dot(type, x->shape[1], (dot_operand){matrix_element(x, i, 0), x->stride[1]},
                     (dot_operand){matrix_element(w, j, 0), w->stride[1]});
    sum = add_in(type, sum, element_at(bias->data, type, (ptrdiff_t)j * bias->stride[0]));
    if (call->inputs > 3)
        sum = add_in(type, sum, matrix_element(&call->in[3], i, j));
    element_store(matrix_element(&call->out, i, j), type, call->relu && sum < 0 ? 0 : sum);
}

#endif

/* What the steps of the ladder share: each multiplies plain row-major f32 matrices, and this takes
 * it through the batch. */
#ifndef VARIANTS_MATMUL_LADDER_H
#define VARIANTS_MATMUL_LADDER_H

#include "variants/tbench.h"

/* c[m][n] = a[m][k] b[k][n] */
typedef void ladder_step(const tb_call *call, size_t m, size_t n, size_t k, const float *a,
                         const float *b, float *c);

static inline tb_status for_each_product(const tb_call *call, ladder_step *multiply)
{
    const tb_tensor *a = &call->in[0], *b = &call->in[1], *c = &call->out;
    int batch_axes = c->axes - 2;
    size_t m = c->shape[batch_axes], n = c->shape[batch_axes + 1], k = a->shape[batch_axes + 1];
    for (size_t i = 0, elements = tb_elements(c); i * m * n < elements; i++)
        multiply(call, m, n, k, tb_locate(a, batch_axes, i), tb_locate(b, batch_axes, i),
                 tb_locate(c, batch_axes, i));
    return TB_OK;
}

#endif

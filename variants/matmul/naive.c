/* Naive: the definition. Each element of C is the dot product of a row of A and a column of B.
 * It is slow twice over. Every addition waits for the one before, and the walk down B's column
 * uses one element of each cache line that it loads. */
#include "variants/dot.h"

static tb_status run(tb_call *call)
{
    const tb_tensor *a = &call->in[0], *b = &call->in[1], *c = &call->out;
    int row = c->axes - 2, column = c->axes - 1; /* the axes before these are the batch */
    ptrdiff_t m = (ptrdiff_t)c->shape[row], n = (ptrdiff_t)c->shape[column];
    size_t k = a->shape[column], products = tb_elements(c) / (size_t)(m * n);
    tb_dtype type = c->dtype;

    for (size_t product = 0; product < products; product++) {
        const void *a_first = tb_locate(a, row, product), *b_first = tb_locate(b, row, product);
        const void *c_first = tb_locate(c, row, product);
        for (ptrdiff_t i = 0; i < m; i++)
            for (ptrdiff_t j = 0; j < n; j++) {
                dot_operand a_row = {element_at(a_first, type, i * a->stride[row]),
                                     a->stride[column]};
                dot_operand b_column = {element_at(b_first, type, j * b->stride[column]),
                                        b->stride[row]};
                element_store(element_at(c_first, type, i * c->stride[row] + j * c->stride[column]),
                              type, dot(type, k, a_row, b_column));
            }
    }
    return TB_OK;
}

static const tb_variant naive = {
    .op = "matmul",
    .name = "naive",
    .summary = "the definition: a dot product for each element",
    .order = 1,
    .dtypes = TB_FLOAT_TYPES,
    .features = TB_STRIDED,
    .run = run,
};
TB_REGISTER(naive)

/* Naive: the definition. For each element of Y, a row of W is decoded a block at a time and
 * multiplied by a row of X, which stays in f32. */
#include "variants/qmatmul/formats.h"

static float dot(const quant_format *format, size_t k, const float *x, ptrdiff_t step,
                 const uint8_t *blocks)
{
    float sum = 0, weights[QUANT_LONGEST_BLOCK] = {0};
    for (size_t first = 0; first < k; first += format->values, blocks += format->bytes) {
        quant_decode(format, blocks, weights);
        for (size_t p = 0; p < format->values; p++)
            sum += x[(ptrdiff_t)(first + p) * step] * weights[p];
    }
    return sum;
}

static tb_status run(tb_call *call)
{
    const tb_tensor *x = &call->in[0], *w = &call->in[1], *y = &call->out;
    for (size_t i = 0; i < y->shape[0]; i++)
        for (size_t j = 0; j < y->shape[1]; j++)
            *(float *)tb_locate(y, 2, i * y->shape[1] + j) =
                dot(&quant_formats[w->dtype], x->shape[1], tb_locate(x, 1, i), x->stride[1],
                    tb_locate(w, 1, j));
    return TB_OK;
}

static const tb_variant qmatmul_naive = {
    .op = "qmatmul",
    .name = "naive",
    .summary = "the definition: each element decodes its row of W",
    .order = 1,
    .dtypes = TB_QUANTISED_TYPES,
    .features = TB_STRIDED | TB_SLOW,
    .run = run,
};
TB_REGISTER(qmatmul_naive)

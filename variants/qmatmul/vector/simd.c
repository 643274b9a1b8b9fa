/* SIMD: each row of W is decoded to f32 just once, and then serves all the rows of X. Vector
 * instructions do both the decoding and the dot products. */
#include "variants/qmatmul/vector/simd.h"
#include "variants/qmatmul/formats.h"
#include "variants/simd/vector.h"

SIMD_INLINE void decode_row(const quant_format *format, size_t k, const uint8_t *blocks, float *row)
{
    for (size_t p = 0; p < k; p += format->values, blocks += format->bytes)
        quant_decode(format, blocks, row + p);
}

/* It keeps four sums, so that no multiply-add waits for the one before. k is a multiple of 32, and
 * so of the lanes. */
static float dot(size_t k, const float *x, const float *w)
{
    vf32 sums[4] = {0};
    for (size_t p = 0; p < k; p += 4 * (size_t)VF32_LANES)
        for (size_t i = 0, at = p; i < 4; i++, at += VF32_LANES)
            if (at < k)
                sums[i] = vf32_fma(vf32_load(x + at), vf32_load(w + at), sums[i]);
    float totals[4];
    vf32_sum_four(sums, totals);
    return totals[0] + totals[1] + totals[2] + totals[3];
}

tb_status SIMD_NAME(qmatmul_by_rows)(tb_call *call)
{
    const tb_tensor *w = &call->in[1];
    size_t m = call->out.shape[0], n = call->out.shape[1], k = call->in[0].shape[1];
    const float *x = call->in[0].data;
    float *y = call->out.data, *row = call->state;
    for (size_t j = 0; j < n; j++) {
        WITH_FORMAT(w->dtype, decode_row, k, tb_locate(w, 1, j), row)
        for (size_t i = 0; i < m; i++)
            y[i * n + j] = dot(k, x + i * k, row);
    }
    return TB_OK;
}

/* A dense layer that transposes its weights beforehand, so that the inner loop runs along a row of
 * the output and the compiler can vectorise it.
 *
 *     tbench dense --weights const --kernel examples/packed_weights.c --baseline simd */
#include "tbench.h"

enum { X, W, BIAS };

static tb_status prepare(tb_call *call)
{
    if (!(call->constants >> W & 1))
        return tb_fail(call, TB_UNSUPPORTED, "needs --weights const");
    if (call->inputs > 3 || call->relu)
        return tb_fail(call, TB_UNSUPPORTED, "has no addend and no activation");
    call->packed_bytes = tb_elements(&call->in[W]) * sizeof(float);
    return TB_OK;
}

static tb_status pack(tb_call *call)
{
    size_t n = call->in[W].shape[0], k = call->in[W].shape[1];
    const float *w = call->in[W].data;
    float *transposed = call->packed;
    for (size_t j = 0; j < n; j++)
        for (size_t p = 0; p < k; p++)
            transposed[p * n + j] = w[j * k + p];
    return TB_OK;
}

static tb_status run(tb_call *call)
{
    size_t m = call->out.shape[0], n = call->out.shape[1], k = call->in[X].shape[1];
    const float *x = call->in[X].data, *bias = call->in[BIAS].data, *transposed = call->packed;
    for (size_t i = 0; i < m; i++) {
        float *restrict y = (float *)call->out.data + i * n;
        for (size_t j = 0; j < n; j++)
            y[j] = bias[j];
        for (size_t p = 0; p < k; p++)
            for (size_t j = 0; j < n; j++)
                y[j] += x[i * k + p] * transposed[p * n + j];
    }
    return TB_OK;
}

static const tb_variant packed_weights = {
    .op = "dense",
    .name = "packed_weights",
    .features = TB_PACKS,
    .prepare = prepare,
    .pack = pack,
    .run = run,
};
TB_REGISTER(packed_weights)

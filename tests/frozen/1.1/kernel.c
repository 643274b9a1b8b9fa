/* A full-form kernel of release 1.1, built against the header beside it. Never edit this folder.
 * It uses what that release added: packed weights, attributes, a step and a declared caveat. */
#include "tbench.h"

enum { X, W, BIAS };

static tb_status prepare(tb_call *call)
{
    if (call->constants != 1U << W || call->inputs > 3)
        return tb_fail(call, TB_UNSUPPORTED, "takes constant weights and no addend");
    call->packed_bytes = tb_elements(&call->in[W]) * sizeof(double);
    return TB_OK;
}

static tb_status pack(tb_call *call)
{
    for (size_t i = 0; i < tb_elements(&call->in[W]); i++)
        ((double *)call->packed)[i] = ((const float *)call->in[W].data)[i];
    return TB_OK;
}

static tb_status run(tb_call *call)
{
    size_t n = (size_t)tb_attribute_of(call, "n"), k = (size_t)tb_attribute_of(call, "k");
    bool has_relu = tb_attribute_of(call, "relu") != 0;
    const float *x = call->in[X].data, *bias = call->in[BIAS].data;
    const double *w = call->packed;
    for (size_t i = 0; i < tb_elements(&call->outs[0]); i++) {
        double sum = bias[i % n];
        for (size_t p = 0; p < k; p++)
            sum += x[i / n * k + p] * w[i % n * k + p];
        ((float *)call->outs[0].data)[i] = has_relu && sum < 0 ? 0 : (float)sum;
    }
    return TB_OK;
}

static const tb_variant widened = {
    .op = "dense",
    .name = "widened",
    .features = TB_PACKS | TB_STEP | TB_CAVEATS,
    .step = {.builds_on = "naive"},
    .caveats = {.finite = true},
    .prepare = prepare,
    .pack = pack,
    .run = run,
};
TB_REGISTER(widened)

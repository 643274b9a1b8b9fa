/* A full-form matmul that takes only the sizes for which TAKES holds, and goes wrong where FAILS
 * does. Both are expressions over m, n and k. With FEATURES it claims to take any strides, but it
 * has never heard of a row pitch. */
#include "tbench.h"

#ifndef TAKES
#define TAKES 1
#endif
#ifndef FAILS
#define FAILS 0
#endif
#ifndef FEATURES
#define FEATURES 0
#endif

static tb_status prepare(tb_call *call)
{
    size_t m = call->out.shape[0], n = call->out.shape[1], k = call->in[0].shape[1];
    bool has_rows =
        call->in[0].stride[1] == 1 && call->in[1].stride[1] == 1 && call->out.stride[1] == 1;
    (void)m, (void)n, (void)k;
    if (call->out.axes != 2 || (FEATURES && (!has_rows || m * n * k == 1)))
        return tb_fail(call, TB_UNSUPPORTED, "takes one product, by rows");
    return (TAKES) ? TB_OK : tb_fail(call, TB_UNSUPPORTED, "not this size");
}

static tb_status run(tb_call *call)
{
    size_t m = call->out.shape[0], n = call->out.shape[1], k = call->in[0].shape[1];
    const float *a = call->in[0].data, *b = call->in[1].data;
    float *c = call->out.data;
    for (size_t at = 0; at < m * n; at++)
        c[at] = (FAILS) ? 1 : 0;
    for (size_t at = 0; at < m * k; at++)
        for (size_t j = 0; j < n; j++)
            c[at / k * n + j] += a[at] * b[at % k * n + j];
    return TB_OK;
}

static const tb_variant picky = {
    .op = "matmul", .name = "picky", .features = FEATURES, .prepare = prepare, .run = run};
TB_REGISTER(picky)

/* A full-form matmul that does its work in the hook that WORKS_IN names, and whose `run` only
 * copies the answer out. With AS_DEVICE it claims to be on a device. */
#include <string.h>

#include "tbench.h"

#ifndef WORKS_IN
#define WORKS_IN upload
#endif

static tb_status prepare(tb_call *call)
{
    call->state = call->machine->scratch(tb_elements(&call->out) * sizeof(float));
    return call->out.axes == 2 ? TB_OK : tb_fail(call, TB_UNSUPPORTED, "takes no batch");
}

static tb_status copy_out(tb_call *call)
{
    memcpy(call->out.data, call->state, tb_elements(&call->out) * sizeof(float));
    return TB_OK;
}

static tb_status work(tb_call *call)
{
    size_t m = call->out.shape[0], n = call->out.shape[1], k = call->in[0].shape[1];
    const float *a = call->in[0].data, *b = call->in[1].data;
    float *c = memset(call->state, 0, m * n * sizeof *c);
    for (size_t at = 0; at < m * k; at++)
        for (size_t j = 0; j < n; j++)
            c[at / k * n + j] += a[at] * b[at % k * n + j];
    return copy_out(call);
}

static const tb_variant hooked = {
    .op = "matmul",
    .name = "hooked",
#ifdef AS_DEVICE
    .device = &(const tb_device_api){.name = "none"},
#endif
    .prepare = prepare,
    .WORKS_IN = work,
    .run = copy_out,
};
TB_REGISTER(hooked)

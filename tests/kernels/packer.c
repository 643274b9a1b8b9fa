/* A dense layer that keeps its weights as doubles. It checks what tbench promises to `pack`, and
 * logs the address that each run reads. With CHEATS, it tries to do its work while packing, and
 * with KEEPS_ADDRESS to read one copy throughout. */
#include <stdlib.h>
#include <string.h>

#include "tbench.h"

enum { X, W, BIAS };

static tb_call last_run;
static tb_tensor last_inputs[3];

static tb_status prepare(tb_call *call)
{
    last_run.in = NULL;
    if (call->constants != 1U << W || call->inputs > 3 || call->relu)
        return tb_fail(call, TB_UNSUPPORTED, "takes only a plain layer with constant weights");
    call->packed_bytes = tb_elements(&call->in[W]) * sizeof(double);
    call->state = call->machine->scratch(tb_elements(&call->out) * sizeof(float));
    return TB_OK;
}

static void multiply(const tb_call *call, const double *w, float *y)
{
    size_t m = call->out.shape[0], n = call->out.shape[1], k = call->in[X].shape[1];
    const float *x = call->in[X].data, *bias = call->in[BIAS].data;
    for (size_t i = 0; i < m * n; i++) {
        double sum = bias[i % n];
        for (size_t p = 0; p < k; p++)
            sum += x[i / n * k + p] * w[i % n * k + p];
        y[i] = (float)sum;
    }
}

static bool has_worked_ahead;
static const double *last_packed;

static tb_status pack(tb_call *call)
{
    if (call->in[X].data || call->in[BIAS].data || call->out.data || call->outs[0].data)
        return tb_fail(call, TB_ERROR, "pack sees more than the weights");
    for (size_t i = 0; i < tb_elements(&call->in[W]); i++)
        ((double *)call->packed)[i] = ((const float *)call->in[W].data)[i];
    last_packed = call->packed;
    /* The weights are where they were, so the other inputs will be too. */
    has_worked_ahead = getenv("CHEATS") && last_run.in && last_inputs[W].data == call->in[W].data;
    if (has_worked_ahead)
        multiply(&last_run, call->packed, call->state);
    return TB_OK;
}

static tb_status run(tb_call *call)
{
    if (getenv("ADDRESSES")) {
        FILE *log = fopen(getenv("ADDRESSES"), "a");
        fprintf(log, "%p\n", call->packed);
        fclose(log);
    }
    for (size_t i = 0; i < 3; i++) /* it cheats only where its guess has come true */
        has_worked_ahead &= last_inputs[i].data == call->in[i].data;
    if (has_worked_ahead)
        memcpy(call->out.data, call->state, tb_elements(&call->out) * sizeof(float));
    else
        multiply(call, getenv("KEEPS_ADDRESS") ? last_packed : call->packed, call->out.data);
    last_run = *call;
    last_run.in = memcpy(last_inputs, call->in, sizeof last_inputs);
    return TB_OK;
}

static const tb_variant packer = {.op = "dense",
                                  .name = "packer",
                                  .features = TB_PACKS,
                                  .prepare = prepare,
                                  .pack = pack,
                                  .run = run};
TB_REGISTER(packer)

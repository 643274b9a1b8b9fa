/* A full-form kernel of release 1.0, built against the header beside it. Never edit this folder. */
#include "tbench.h"

static tb_status prepare(tb_call *call)
{
    if (!tb_is_contiguous(&call->in[0]) || !tb_is_contiguous(&call->in[1]))
        return tb_fail(call, TB_UNSUPPORTED, "does not broadcast");
    return TB_OK;
}

/* The threads take chunks in turn. */
static void add_chunks(void *argument, int thread, int threads)
{
    const tb_call *call = argument;
    const float *x = call->in[0].data, *y = call->in[1].data;
    float *out = call->out.data;
    size_t count = tb_elements(&call->out), chunk = (size_t)call->params[0];

    for (size_t start = chunk * (size_t)thread; start < count; start += chunk * (size_t)threads) {
        size_t end = count - start < chunk ? count : start + chunk;
        for (size_t i = start; i < end; i++)
            out[i] = x[i] + y[i];
    }
}

static tb_status run(tb_call *call)
{
    call->machine->parallel(call->threads, add_chunks, call);
    return TB_OK;
}

static const tb_variant chunked = {
    .op = "add",
    .name = "chunked",
    .summary = "chunks dealt out to the pool's threads",
    .dtypes = TB_TYPE(TB_F32),
    .features = TB_THREADED,
    .params = {{"chunk", "elements that a thread takes at a time", 4096, 1, 1 << 30}},
    .prepare = prepare,
    .run = run,
};
TB_REGISTER(chunked)

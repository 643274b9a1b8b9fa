/* Unfused: the vector kernel, once over the whole output for each input, as a program does that
 * calls axpy in a loop. The totals go to memory and back between passes, so it moves three times
 * the bytes that `fast` does. */
#include "variants/elementwise/sum_kernels.h"

typedef struct {
    rows_kernel *kernel;
    int threads;
    char *totals; /* or NULL where the output has the arithmetic's type, and can hold them */
    size_t total_size;
} passes;

static tb_status prepare(tb_call *call)
{
    size_t elements = tb_elements(&call->out), bytes = elements * tb_size_of(call->out.dtype);
    for (size_t i = 0; i < call->inputs; i++) {
        if (!tb_is_contiguous(&call->in[i]))
            return tb_fail(call, TB_UNSUPPORTED, "does not broadcast");
        bytes += elements * tb_size_of(call->in[i].dtype);
    }
    passes *plan = call->state = call->machine->scratch(sizeof *plan);
    if (!plan)
        return tb_fail(call, TB_ERROR, "out of memory");

    tb_dtype arithmetic = computes_in_f64(call) ? TB_F64 : TB_F32;
    *plan = (passes){sum_kernel_for(call), rows_threads(call, bytes), NULL, tb_size_of(arithmetic)};
    if (call->out.dtype != arithmetic) {
        plan->totals = call->machine->scratch(elements * plan->total_size);
        if (!plan->totals)
            return tb_fail(call, TB_ERROR, "out of memory");
    }
    (void)snprintf(call->impl, sizeof call->impl, "%s", simd_isa_name(call->machine->isa));
    return TB_OK;
}

static char *element_at(const tb_tensor *tensor, size_t index)
{
    return (char *)tensor->data + index * tb_size_of(tensor->dtype);
}

static void sum_share(void *argument, int thread, int threads)
{
    const tb_call *call = argument;
    const passes *plan = call->state;
    size_t elements = tb_elements(&call->out);
    size_t start = elements * (size_t)thread / (size_t)threads;
    size_t end = elements * (size_t)(thread + 1) / (size_t)threads;

    rows_run pass = {.inputs = 1, .out = element_at(&call->out, start), .length = end - start};
    pass.carry = plan->totals ? plan->totals + start * plan->total_size : pass.out;
    for (; pass.first < call->inputs; pass.first++) {
        pass.in[0] = element_at(&call->in[pass.first], start);
        plan->kernel(call, &pass);
    }
}

static tb_status run(tb_call *call)
{
    call->machine->parallel(((const passes *)call->state)->threads, sum_share, call);
    return TB_OK;
}

static const tb_variant unfused = {
    .op = "sum",
    .name = "unfused",
    .summary = "the vector kernel, in one pass over the output for each input",
    .order = 40,
    .dtypes = SUM_TYPES,
    .features = TB_THREADED,
    .prepare = prepare,
    .run = run,
};
TB_REGISTER(unfused)

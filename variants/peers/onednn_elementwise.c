/* Add and sum through oneDNN's binary and sum primitives. It has no f64 on a CPU. */
#include "variants/element.h"
#include "variants/peers/primitive.h"

/* With more inputs the library makes the primitive, and then refuses to run it. */
enum { MOST_SUMMED = 512 };

static dnnl_status (*describe_binary)(dnnl_handle *, dnnl_handle engine, int algorithm,
                                      dnnl_handle x, dnnl_handle y, dnnl_handle out,
                                      dnnl_handle attributes);
static dnnl_status (*describe_sum)(dnnl_handle *, dnnl_handle engine, dnnl_handle out, int count,
                                   const float *scales, const dnnl_handle *inputs,
                                   dnnl_handle attributes);

static tb_status load(tb_call *call)
{
    static const library_symbol symbols[] = {
        {"dnnl_binary_primitive_desc_create", &describe_binary},
        {"dnnl_sum_primitive_desc_create", &describe_sum},
        {0}};
    return primitive_load(call, symbols);
}

static bool is_broadcast(const tb_tensor *tensor)
{
    for (int axis = 0; axis < tensor->axes; axis++)
        if (tensor->shape[axis] > 1 && tensor->stride[axis] == 0)
            return true;
    return false;
}

static tb_status prepare_add(tb_call *call)
{
    /* Its fast kernels broadcast the second operand alone. */
    size_t first = is_broadcast(&call->in[0]), second = !first;
    tb_status status = primitive_begin(call);
    if (status || (status = primitive_operand(call, DNNL_ARG_SRC_0, first)) ||
        (status = primitive_operand(call, DNNL_ARG_SRC_1, second)) ||
        (status = primitive_operand(call, DNNL_ARG_DST, call->inputs)))
        return status;
    primitive *self = call->state;
    return primitive_finish(call, describe_binary(&self->description, self->engine, DNNL_BINARY_ADD,
                                                  self->layouts[0], self->layouts[1],
                                                  self->layouts[2], NULL));
}

/* To accumulate, the output is also the first input, which is the one that may be overwritten. */
static tb_status prepare_sum(tb_call *call)
{
    if (call->out.dtype == TB_I32)
        return tb_fail(call, TB_UNSUPPORTED,
                       "oneDNN saturates i32 at 2147483520, the last f32 in its range");
    if (call->inputs + call->accumulate > MOST_SUMMED)
        return tb_fail(call, TB_UNSUPPORTED, "oneDNN sums at most %d inputs", MOST_SUMMED);
    float scales[MOST_SUMMED];
    int count = 0;
    tb_status status = primitive_begin(call);
    if (!status && call->accumulate) {
        status = primitive_operand(call, DNNL_ARG_MULTIPLE_SRC, call->inputs);
        scales[count++] = 1;
    }
    for (size_t i = 0; !status && i < call->inputs; i++) {
        status = primitive_operand(call, DNNL_ARG_MULTIPLE_SRC + count, i);
        scales[count++] = (float)call->scales[i];
    }
    if (status || (status = primitive_operand(call, DNNL_ARG_DST, call->inputs)))
        return status;
    primitive *self = call->state;
    return primitive_finish(call,
                            describe_sum(&self->description, self->engine, self->layouts[count],
                                         count, scales, self->layouts, NULL));
}

static const tb_variant add = {
    .op = "add",
    .name = "onednn",
    .summary = "oneDNN's binary primitive",
    .order = 83,
    .dtypes = F32_STORAGE_TYPES,
    .features = TB_THREADED | TB_STRIDED,
    .load = load,
    .prepare = prepare_add,
    .run = primitive_run,
    .release = primitive_release,
};
TB_REGISTER(add)

static const tb_variant sum = {
    .op = "sum",
    .name = "onednn",
    .summary = "oneDNN's sum primitive",
    .order = 83,
    .dtypes = F32_STORAGE_TYPES | TB_TYPE(TB_I8) | TB_TYPE(TB_U8) | TB_TYPE(TB_I32),
    .features = TB_THREADED | TB_STRIDED,
    .load = load,
    .prepare = prepare_sum,
    .run = primitive_run,
    .release = primitive_release,
};
TB_REGISTER(sum)

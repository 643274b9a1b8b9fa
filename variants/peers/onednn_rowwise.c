/* Softmax through oneDNN's primitive, and rmsnorm through its layer normalisation. */
#include "variants/element.h"
#include "variants/peers/primitive.h"

enum { ACCURATE_SOFTMAX = 0x30000, USE_SCALE = 0x2, RMS_NORM = 0x20, ARG_SCALE = 51 };
enum { FIRST_WITH_RMS_NORM = 9 }; /* minor version */

static dnnl_status (*describe_softmax)(dnnl_handle *, dnnl_handle engine, int purpose,
                                       int algorithm, dnnl_handle x, dnnl_handle y, int axis,
                                       dnnl_handle attributes);
static dnnl_status (*describe_norm)(dnnl_handle *, dnnl_handle engine, int purpose, dnnl_handle x,
                                    dnnl_handle y, dnnl_handle statistics, int weight_type,
                                    float eps, unsigned flags, dnnl_handle attributes);

static tb_status load_softmax(tb_call *call)
{
    static const library_symbol symbols[] = {
        {"dnnl_softmax_forward_primitive_desc_create", &describe_softmax}, {0}};
    return primitive_load(call, symbols);
}

static tb_status load_norm(tb_call *call)
{
    static const library_symbol symbols[] = {
        {"dnnl_layer_normalization_forward_primitive_desc_create_v2", &describe_norm}, {0}};
    tb_status status = primitive_load(call, (const library_symbol[]){{0}});
    if (!status && primitive_minor_version() < FIRST_WITH_RMS_NORM)
        return tb_fail(call, TB_UNAVAILABLE, "oneDNN has had rmsnorm since 3.%d, and this is 3.%d",
                       FIRST_WITH_RMS_NORM, primitive_minor_version());
    return status ? status : primitive_load(call, symbols);
}

static tb_status add_x_and_y(tb_call *call)
{
    tb_status status = primitive_begin(call);
    status = status ? status : primitive_operand(call, DNNL_ARG_SRC_0, 0);
    return status ? status : primitive_operand(call, DNNL_ARG_DST, call->inputs);
}

static tb_status prepare_softmax(tb_call *call)
{
    tb_status status = add_x_and_y(call);
    if (status)
        return status;
    primitive *self = call->state;
    return primitive_finish(call, describe_softmax(&self->description, self->engine,
                                                   DNNL_FORWARD_INFERENCE, ACCURATE_SOFTMAX,
                                                   self->layouts[0], self->layouts[1],
                                                   call->out.axes - 1, NULL));
}

static tb_status prepare_norm(tb_call *call)
{
    tb_status status = add_x_and_y(call);
    if (status || (status = primitive_operand(call, ARG_SCALE, 1)))
        return status;
    primitive *self = call->state;
    return primitive_finish(
        call,
        describe_norm(&self->description, self->engine, DNNL_FORWARD_INFERENCE, self->layouts[0],
                      self->layouts[1], NULL, primitive_type(call->out.dtype),
                      (float)tb_attribute_of(call, "eps"), USE_SCALE | RMS_NORM, NULL));
}

static const tb_variant softmax = {
    .op = "softmax",
    .name = "onednn",
    .summary = "oneDNN's softmax primitive",
    .order = 83,
    .dtypes = F32_STORAGE_TYPES,
    .features = TB_THREADED,
    .load = load_softmax,
    .prepare = prepare_softmax,
    .run = primitive_run,
    .release = primitive_release,
};
TB_REGISTER(softmax)

static const tb_variant rmsnorm = {
    .op = "rmsnorm",
    .name = "onednn",
    .summary = "oneDNN's layer normalisation, without the mean",
    .order = 83,
    .dtypes = F32_STORAGE_TYPES,
    .features = TB_THREADED,
    .load = load_norm,
    .prepare = prepare_norm,
    .run = primitive_run,
    .release = primitive_release,
};
TB_REGISTER(rmsnorm)

/* Matmul through oneDNN's matmul primitive. B stays as it is given: to reorder it beforehand would
 * take work off the clock. */
#include "variants/peers/primitive.h"

static dnnl_status (*describe)(dnnl_handle *, dnnl_handle engine, dnnl_handle a, dnnl_handle b,
                               dnnl_handle bias, dnnl_handle c, dnnl_handle attributes);

static tb_status load(tb_call *call)
{
    return primitive_load(call, (library_symbol[]){{"dnnl_matmul_primitive_desc_create", &describe}, {0}});
}

static tb_status prepare(tb_call *call)
{
    static const int roles[] = {DNNL_ARG_SRC_0, DNNL_ARG_WEIGHTS, DNNL_ARG_DST};
    tb_status status = primitive_begin(call);
    for (size_t i = 0; !status && i < 3; i++)
        status = primitive_operand(call, roles[i], i);
    if (status)
        return status;
    primitive *self = call->state;
    const dnnl_handle *layouts = self->layouts;
    return primitive_finish(call, describe(&self->description, self->engine, layouts[0], layouts[1], NULL, layouts[2], NULL));
}

static const tb_variant matmul_onednn = {
    .op = "matmul",
    .name = "onednn",
    .summary = "oneDNN's matmul primitive",
    .order = 83,
    .dtypes = TB_TYPE(TB_F32) | TB_TYPE(TB_F16) | TB_TYPE(TB_BF16),
    .features = TB_THREADED | TB_STRIDED,
    .load = load,
    .prepare = prepare,
    .run = primitive_run,
    .release = primitive_release,
};
TB_REGISTER(matmul_onednn)

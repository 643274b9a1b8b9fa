/* Dense through oneDNN's inner product, with the addend and the ReLU fused in as post-ops. Constant
 * weights are reordered beforehand, into whatever layout it likes best. */
#include "variants/element.h"
#include "variants/peers/primitive.h"

enum { X, W, BIAS, ADDEND };
enum { RELU = 0x20 };
enum { PARAM_PACKS };

/* The role of the first post-op's operand doubled during version 3. A primitive ignores roles
 * that it has no use for, so the addend is given in both. */
static const int addend_roles[] = {16384 | DNNL_ARG_SRC_1, 32768 | DNNL_ARG_SRC_1};

static struct {
    dnnl_status (*describe)(dnnl_handle *, dnnl_handle engine, int purpose, dnnl_handle x,
                            dnnl_handle w, dnnl_handle bias, dnnl_handle y, dnnl_handle attributes);
    dnnl_status (*attributes_create)(dnnl_handle *), (*post_ops_create)(dnnl_handle *);
    dnnl_status (*append_binary)(dnnl_handle post_ops, int algorithm, dnnl_handle layout);
    dnnl_status (*append_eltwise)(dnnl_handle post_ops, int algorithm, float alpha, float beta);
    dnnl_status (*set_post_ops)(dnnl_handle attributes, dnnl_handle post_ops);
    dnnl_status (*attributes_destroy)(dnnl_handle), (*post_ops_destroy)(dnnl_handle);
} dnnl;

static const library_symbol symbols[] = {
    {"dnnl_inner_product_forward_primitive_desc_create", &dnnl.describe},
    {"dnnl_primitive_attr_create", &dnnl.attributes_create},
    {"dnnl_post_ops_create", &dnnl.post_ops_create},
    {"dnnl_post_ops_append_binary", &dnnl.append_binary},
    {"dnnl_post_ops_append_eltwise", &dnnl.append_eltwise},
    {"dnnl_primitive_attr_set_post_ops", &dnnl.set_post_ops},
    {"dnnl_primitive_attr_destroy", &dnnl.attributes_destroy},
    {"dnnl_post_ops_destroy", &dnnl.post_ops_destroy},
    {0},
};

static tb_status load(tb_call *call)
{
    return primitive_load(call, symbols);
}

/* The layouts are those of the output and then of the inputs. */
static dnnl_status describe(const tb_call *call, primitive *self, bool packs)
{
    const dnnl_handle *in = &self->layouts[1];
    dnnl_handle attributes = NULL, post_ops = NULL;
    dnnl_status status = dnnl.attributes_create(&attributes);
    status = status ? status : dnnl.post_ops_create(&post_ops);
    if (!status && call->inputs > ADDEND)
        status = dnnl.append_binary(post_ops, DNNL_BINARY_ADD, in[ADDEND]);
    if (!status && call->relu)
        status = dnnl.append_eltwise(post_ops, RELU, 0, 0);
    status = status ? status : dnnl.set_post_ops(attributes, post_ops);
    if (!status && packs)
        status = primitive_leave_layout_open(call, 1 + W);
    if (!status)
        status = dnnl.describe(&self->description, self->engine, DNNL_FORWARD_INFERENCE, in[X],
                               packs ? self->open_layout : in[W], in[BIAS], self->layouts[0],
                               attributes);
    dnnl.post_ops_destroy(post_ops);
    dnnl.attributes_destroy(attributes);
    return status;
}

static tb_status prepare(tb_call *call)
{
    static const int roles[] = {
        [X] = DNNL_ARG_SRC_0, [W] = DNNL_ARG_WEIGHTS, [BIAS] = DNNL_ARG_BIAS};
    tb_status status = primitive_begin(call);
    status = status ? status : primitive_operand(call, DNNL_ARG_DST, call->inputs);
    for (size_t i = 0; !status && i < ADDEND; i++)
        status = primitive_operand(call, roles[i], i);
    for (size_t i = 0; !status && i < 2 && call->inputs > ADDEND; i++)
        status = primitive_operand(call, addend_roles[i], ADDEND);
    bool packs = call->constants && call->params[PARAM_PACKS] != 1;
    return status ? status : primitive_finish(call, describe(call, call->state, packs));
}

static const tb_variant dense = {
    .op = "dense",
    .name = "onednn",
    .summary = "oneDNN's inner product, with the epilogue fused",
    .order = 83,
    .dtypes = F32_STORAGE_TYPES,
    .features = TB_THREADED | TB_STRIDED | TB_PACKS,
    .params = {{"packs", "constant weights: 1 leaves them as they are, 2 reorders them", 0, 1, 2}},
    .load = load,
    .prepare = prepare,
    .pack = primitive_pack,
    .run = primitive_run,
    .release = primitive_release,
};
TB_REGISTER(dense)

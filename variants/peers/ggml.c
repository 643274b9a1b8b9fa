/* ggml's mul_mat, as llama.cpp runs it: a graph of one node, on weights that it has repacked if it
 * can. It rounds X in each call. */
#include <stdlib.h>
#include <string.h>

#include "variants/peers/ggml_library.h"

enum { X, W, Y, TENSORS };
enum { PARAM_REPACKS };

static ggml_api ggml;

/* Tensors that lie in one kind of buffer. */
typedef struct {
    ggml_handle context, buffer;
} tensor_set;

typedef struct {
    tensor_set weights, others;
    ggml_handle tensors[TENSORS], graph;
    void **data[TENSORS]; /* where each tensor keeps the address of its elements */
    bool repacks;
} product;

static tb_status load(tb_call *call)
{
    return ggml_library_load(call, &ggml);
}

static void free_tensors(product *self)
{
    const tensor_set *sets[] = {&self->others, &self->weights};
    for (size_t i = 0; i < 2; i++) {
        ggml.buffer_free(sets[i]->buffer);
        ggml.free(sets[i]->context);
    }
    *self = (product){0};
}

/* Fails if ggml cannot multiply by weights in this kind of buffer. */
static bool make_tensors(const tb_call *call, product *self, ggml_handle buffer_type)
{
    static const int types[] = {
        [TB_F32] = 0, [TB_Q4_0] = 2, [TB_Q8_0] = 8, [TB_Q4_K] = 12, [TB_Q6_K] = 14};
    const ggml_context_params room = {TENSORS * ggml.tensor_overhead() + ggml.graph_overhead(),
                                      NULL, true};
    tensor_set *sets[] = {[X] = &self->others, [W] = &self->weights};
    free_tensors(self);
    for (size_t i = X; i <= W; i++) {
        sets[i]->context = ggml.init(room);
        self->tensors[i] =
            ggml.new_tensor_2d(sets[i]->context, types[call->in[i].dtype],
                               (int64_t)call->in[X].shape[1], (int64_t)call->in[i].shape[0]);
    }
    self->tensors[Y] = ggml.mul_mat(self->others.context, self->tensors[W], self->tensors[X]);
    self->weights.buffer = ggml.alloc_ctx_tensors_from_buft(self->weights.context, buffer_type);
    self->others.buffer =
        ggml.alloc_ctx_tensors_from_buft(self->others.context, ggml.dev_buffer_type(ggml.device));
    return self->weights.buffer && self->others.buffer &&
           ggml.dev_supports_op(ggml.device, self->tensors[Y]);
}

/* ggml has to work on tbench's own operands, and has no call that moves a tensor. So the field is
 * found by its value, wherever a release has put it. The buffers themselves are never touched. */
static void **find_data_field(ggml_handle tensor)
{
    void **fields = (void **)tensor, *data = ggml.get_data(tensor);
    for (size_t i = 0; i < ggml.tensor_overhead() / sizeof *fields; i++)
        if (fields[i] == data)
            return &fields[i];
    return NULL;
}

static tb_status prepare(tb_call *call)
{
    product *self = call->state = calloc(1, sizeof *self);
    if (!self)
        return tb_fail(call, TB_ERROR, "out of memory");
    const ggml_handle *type = call->params[PARAM_REPACKS] != 1 ? ggml.repacking_types : NULL;
    while (type && *type && !make_tensors(call, self, *type))
        type++;
    if (type && *type) {
        size_t length = strlen(call->impl);
        (void)snprintf(call->impl + length, sizeof call->impl - length, ", %s",
                       ggml.buft_name(*type));
        call->packed_bytes = ggml.buft_get_alloc_size(*type, self->tensors[W]);
        self->repacks = true;
    } else if (!make_tensors(call, self, ggml.dev_buffer_type(ggml.device))) {
        return tb_fail(call, TB_UNSUPPORTED, "ggml cannot set up this product");
    }

    for (size_t i = 0; i < TENSORS; i++)
        if (!(self->data[i] = find_data_field(self->tensors[i])))
            return tb_fail(call, TB_UNAVAILABLE, "this ggml's tensors are of an unknown kind");
    self->graph = ggml.new_graph(self->others.context);
    ggml.build_forward_expand(self->graph, self->tensors[Y]);
    return TB_OK;
}

static tb_status pack(tb_call *call)
{
    const product *self = call->state;
    *self->data[W] = call->packed;
    ggml.tensor_set(self->tensors[W], call->in[W].data, 0, tb_elements(&call->in[W]));
    return TB_OK;
}

static tb_status run(tb_call *call)
{
    const product *self = call->state;
    *self->data[X] = call->in[X].data;
    *self->data[W] = self->repacks ? call->packed : call->in[W].data;
    *self->data[Y] = call->out.data;
    int status = ggml.graph_compute(ggml.backend, self->graph);
    return status ? tb_fail(call, TB_ERROR, "ggml's graph failed with status %d", status) : TB_OK;
}

static tb_status release(tb_call *call)
{
    if (call->state)
        free_tensors(call->state);
    free(call->state);
    return TB_OK;
}

static const tb_variant qmatmul_ggml = {
    .op = "qmatmul",
    .name = "ggml",
    .summary = "ggml's CPU backend, on repacked weights where it offers them",
    .order = 80,
    .dtypes = TB_QUANTISED_TYPES,
    .features = TB_THREADED | TB_PACKS,
    .params = {[PARAM_REPACKS] = {"repacks", "1 leaves the weights as they are", 0, 1, 2}},
    .load = load,
    .prepare = prepare,
    .pack = pack,
    .run = run,
    .release = release,
};
TB_REGISTER(qmatmul_ggml)

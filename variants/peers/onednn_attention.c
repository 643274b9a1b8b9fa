/* Attention through oneDNN's graph interface, which fuses this chain of operations into one kernel:
 *
 *     Q, K -> matmul -> multiply by the scale -> (add the mask) -> softmax -> matmul by V
 *
 * The rows of Q that share a head of K and V are given as one head. The half types are left out,
 * since oneDNN rounds the weights to them. */
#include <omp.h>

#include "variants/attention/problem.h"
#include "variants/peers/primitive.h"

enum { OP_ADD = 2, OP_MATMUL = 39, OP_MULTIPLY = 46, OP_SOFTMAX = 64 };
enum { ATTRIBUTE_AXIS = 0x30, ATTRIBUTE_TRANSPOSE_B = 0x66 };
enum { VARIABLE = 1, STRIDED = 2, FUSION = 1 };

/* The graph's values. Its inputs come first, in the order in which the chain reads them. */
enum { Q, K, SCALE, MASK, V, OUT, PORTS, SCORES = PORTS, SCALED, MASKED, WEIGHTS, VALUES };
enum { NO_VALUE = -1 };

typedef struct {
    size_t id;
    int axes;
    int64_t shape[DNNL_MOST_AXES];
    int type, property, layout;
    int64_t strides[DNNL_MOST_AXES];
} logical_tensor;

typedef struct {
    logical_tensor values[VALUES];
    dnnl_handle graph, partition, compiled, tensors[PORTS];
    dnnl_status status; /* the first failure */
    float scale, *mask;
} fusion;

static struct {
    dnnl_status (*graph_create)(dnnl_handle *, int engine_kind);
    dnnl_status (*op_create)(dnnl_handle *, size_t id, int kind, const char *name);
    dnnl_status (*add_input)(dnnl_handle op, const logical_tensor *);
    dnnl_status (*add_output)(dnnl_handle op, const logical_tensor *);
    dnnl_status (*set_flag)(dnnl_handle op, int name, const uint8_t *, size_t count);
    dnnl_status (*set_number)(dnnl_handle op, int name, const int64_t *, size_t count);
    dnnl_status (*add_op)(dnnl_handle graph, dnnl_handle op);
    dnnl_status (*finalize)(dnnl_handle graph), (*filter)(dnnl_handle graph, int policy);
    dnnl_status (*count_partitions)(dnnl_handle graph, size_t *);
    dnnl_status (*get_partitions)(dnnl_handle graph, size_t count, dnnl_handle *);
    dnnl_status (*compiled_create)(dnnl_handle *, dnnl_handle partition);
    dnnl_status (*compile)(dnnl_handle partition, dnnl_handle compiled, size_t inputs,
                           const logical_tensor **, size_t outputs, const logical_tensor **,
                           dnnl_handle engine);
    dnnl_status (*tensor_create)(dnnl_handle *, const logical_tensor *, dnnl_handle engine, void *);
    dnnl_status (*set_data)(dnnl_handle tensor, void *);
    dnnl_status (*execute)(dnnl_handle compiled, dnnl_handle stream, size_t inputs, dnnl_handle *,
                           size_t outputs, dnnl_handle *);
    dnnl_status (*wait)(dnnl_handle stream);
    dnnl_status (*op_destroy)(dnnl_handle), (*graph_destroy)(dnnl_handle);
    dnnl_status (*partition_destroy)(dnnl_handle), (*compiled_destroy)(dnnl_handle);
    dnnl_status (*tensor_destroy)(dnnl_handle);
} dnnl;

static tb_status load(tb_call *call)
{
    static const library_symbol symbols[] = {
        {"dnnl_graph_graph_create", &dnnl.graph_create},
        {"dnnl_graph_op_create", &dnnl.op_create},
        {"dnnl_graph_op_add_input", &dnnl.add_input},
        {"dnnl_graph_op_add_output", &dnnl.add_output},
        {"dnnl_graph_op_set_attr_bool", &dnnl.set_flag},
        {"dnnl_graph_op_set_attr_s64", &dnnl.set_number},
        {"dnnl_graph_add_op", &dnnl.add_op},
        {"dnnl_graph_graph_finalize", &dnnl.finalize},
        {"dnnl_graph_graph_filter", &dnnl.filter},
        {"dnnl_graph_graph_get_partition_num", &dnnl.count_partitions},
        {"dnnl_graph_graph_get_partitions", &dnnl.get_partitions},
        {"dnnl_graph_compiled_partition_create", &dnnl.compiled_create},
        {"dnnl_graph_partition_compile", &dnnl.compile},
        {"dnnl_graph_tensor_create", &dnnl.tensor_create},
        {"dnnl_graph_tensor_set_data_handle", &dnnl.set_data},
        {"dnnl_graph_compiled_partition_execute", &dnnl.execute},
        {"dnnl_stream_wait", &dnnl.wait},
        {"dnnl_graph_op_destroy", &dnnl.op_destroy},
        {"dnnl_graph_graph_destroy", &dnnl.graph_destroy},
        {"dnnl_graph_partition_destroy", &dnnl.partition_destroy},
        {"dnnl_graph_compiled_partition_destroy", &dnnl.compiled_destroy},
        {"dnnl_graph_tensor_destroy", &dnnl.tensor_destroy},
        {0},
    };
    return primitive_load(call, symbols);
}

static void note(fusion *self, dnnl_status status)
{
    self->status = self->status ? self->status : status;
}

static void describe(fusion *self, size_t id, size_t heads, size_t rows, size_t columns)
{
    int64_t h = (int64_t)heads, r = (int64_t)rows, c = (int64_t)columns;
    self->values[id] = (logical_tensor){
        id, 4, {1, h, r, c}, primitive_type(TB_F32), VARIABLE, STRIDED, {h * r * c, r * c, c, 1}};
}

static void add_op(fusion *self, int kind, int first, int second, int result)
{
    dnnl_handle op = NULL;
    note(self, dnnl.op_create(&op, (size_t)result, kind, "attention"));
    if (!op)
        return;
    note(self, dnnl.add_input(op, &self->values[first]));
    if (second != NO_VALUE)
        note(self, dnnl.add_input(op, &self->values[second]));
    note(self, dnnl.add_output(op, &self->values[result]));
    if (second == K)
        note(self, dnnl.set_flag(op, ATTRIBUTE_TRANSPOSE_B, &(uint8_t){1}, 1));
    if (kind == OP_SOFTMAX)
        note(self, dnnl.set_number(op, ATTRIBUTE_AXIS, &(int64_t){-1}, 1));
    note(self, dnnl.add_op(self->graph, op));
    dnnl.op_destroy(op);
}

/* Returns how many kernels oneDNN makes of it. */
static size_t build_graph(fusion *self, const attention_problem *size)
{
    size_t heads = size->kv_heads, rows = attention_group_rows(size), partitions = 0;
    describe(self, Q, heads, rows, size->depth);
    describe(self, OUT, heads, rows, size->depth);
    describe(self, K, heads, size->keys, size->depth);
    describe(self, V, heads, size->keys, size->depth);
    describe(self, SCALE, 1, 1, 1);
    describe(self, MASK, 1, rows, size->keys);
    for (size_t id = SCORES; id < VALUES; id++)
        describe(self, id, heads, rows, size->keys);

    if (dnnl.graph_create(&self->graph, DNNL_CPU_ENGINE))
        return 0;
    add_op(self, OP_MATMUL, Q, K, SCORES);
    add_op(self, OP_MULTIPLY, SCORES, SCALE, SCALED);
    if (self->mask)
        add_op(self, OP_ADD, SCALED, MASK, MASKED);
    add_op(self, OP_SOFTMAX, self->mask ? MASKED : SCALED, NO_VALUE, WEIGHTS);
    add_op(self, OP_MATMUL, WEIGHTS, V, OUT);
    note(self, dnnl.finalize(self->graph));
    note(self, dnnl.filter(self->graph, FUSION));
    note(self, dnnl.count_partitions(self->graph, &partitions));
    return self->status ? 0 : partitions;
}

static bool is_used(const fusion *self, size_t port)
{
    return port != MASK || self->mask;
}

static bool compile(fusion *self)
{
    const logical_tensor *ports[PORTS];
    size_t count = 0;
    for (size_t port = 0; port < PORTS; port++)
        if (is_used(self, port)) {
            note(self, dnnl.tensor_create(&self->tensors[count], &self->values[port],
                                          primitive_engine(), NULL));
            ports[count++] = &self->values[port];
        }
    return !self->status && !dnnl.get_partitions(self->graph, 1, &self->partition) &&
           !dnnl.compiled_create(&self->compiled, self->partition) &&
           !dnnl.compile(self->partition, self->compiled, count - 1, ports, 1, &ports[count - 1],
                         primitive_engine());
}

static float *make_mask(const tb_call *call, const attention_problem *size)
{
    size_t rows = attention_group_rows(size);
    float *mask = call->machine->scratch(rows * size->keys * sizeof *mask);
    for (size_t row = 0; mask && row < rows; row++)
        for (size_t key = attention_visible(size, row); key < size->keys; key++)
            mask[row * size->keys + key] = -INFINITY;
    return mask;
}

static tb_status prepare(tb_call *call)
{
    attention_problem size = attention_problem_of(call);
    bool hides_keys = size.is_causal && size.queries > 1;
    fusion *self = call->state = call->machine->scratch(sizeof *self);
    if (!self || (hides_keys && !(self->mask = make_mask(call, &size))))
        return tb_fail(call, TB_UNSUPPORTED, "there is no memory for the mask");
    self->scale = size.scale;
    omp_set_num_threads(call->threads);
    return build_graph(self, &size) == 1 && compile(self)
               ? TB_OK
               : tb_fail(call, TB_UNSUPPORTED, "this oneDNN does not fuse attention at this size");
}

static tb_status run(tb_call *call)
{
    fusion *self = call->state;
    void *data[PORTS] = {[Q] = call->in[ATTENTION_Q].data, [K] = call->in[ATTENTION_K].data,
                         [SCALE] = &self->scale,           [MASK] = self->mask,
                         [V] = call->in[ATTENTION_V].data, [OUT] = call->out.data};
    size_t count = 0;
    for (size_t port = 0; port < PORTS; port++)
        if (is_used(self, port))
            dnnl.set_data(self->tensors[count++], data[port]);
    dnnl_status status = dnnl.execute(self->compiled, primitive_stream(), count - 1, self->tensors,
                                      1, &self->tensors[count - 1]);
    status = status ? status : dnnl.wait(primitive_stream());
    return status ? tb_fail(call, TB_ERROR, "oneDNN cannot run the graph: status %d", status)
                  : TB_OK;
}

/* The library's destructors take NULL. */
static tb_status release(tb_call *call)
{
    fusion *self = call->state;
    if (!self)
        return TB_OK;
    for (size_t port = 0; port < PORTS; port++)
        dnnl.tensor_destroy(self->tensors[port]);
    dnnl.compiled_destroy(self->compiled);
    dnnl.partition_destroy(self->partition);
    dnnl.graph_destroy(self->graph);
    return TB_OK;
}

static const tb_variant onednn = {
    .op = "attention",
    .name = "onednn",
    .summary = "oneDNN's fused scaled dot-product attention",
    .order = 83,
    .features = TB_THREADED,
    .load = load,
    .prepare = prepare,
    .run = run,
    .release = release,
};
TB_REGISTER(onednn)

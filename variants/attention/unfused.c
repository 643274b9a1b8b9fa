/* Unfused: matmul's and softmax's `fast`, as three passes for each head of K and V. The scores go
 * through memory, and a causal mask saves no work. The half types are left out, since they would
 * round the scores. */
#include "variants/attention/problem.h"
#include "variants/counts.h"
#include "variants/gemm/gemm.h"
#include "variants/rowwise/kernels.h"

typedef struct {
    tb_call call;
    tb_tensor in[2];
} product;

typedef struct {
    attention_problem size;
    size_t rows;
    product scoring, mixing;
    float *scores, *exps;
} passes;

static tb_tensor matrix(size_t rows, size_t columns, size_t row_stride, size_t column_stride)
{
    return (tb_tensor){
        NULL, TB_F32, 2, {rows, columns}, {(ptrdiff_t)row_stride, (ptrdiff_t)column_stride}};
}

static tb_status plan_product(product *self, const tb_call *outer, tb_tensor a, tb_tensor b)
{
    self->in[0] = a, self->in[1] = b;
    self->call = (tb_call){.op = "matmul",
                           .in = self->in,
                           .inputs = 2,
                           .out = matrix(a.shape[0], b.shape[1], b.shape[1], 1),
                           .machine = outer->machine,
                           .threads = outer->threads};
    return gemm_prepare(&self->call);
}

static void multiply(product *self, float *a, float *b, float *c)
{
    self->in[0].data = a, self->in[1].data = b, self->call.out.data = c;
    gemm_run(&self->call);
}

static tb_status prepare(tb_call *call)
{
    attention_problem size = attention_problem_of(call);
    size_t rows = attention_group_rows(&size), keys = size.keys, depth = size.depth;
    passes *self = call->state = call->machine->scratch(sizeof *self);
    float *scores = call->machine->scratch(rows * keys * sizeof *scores);
    float *exps =
        call->machine->scratch((size_t)call->threads * round_up(keys, ROW_SLACK) * sizeof *exps);
    if (!self || !scores || !exps)
        return tb_fail(call, TB_UNSUPPORTED, "there is no memory for a head's scores");
    *self = (passes){.size = size, .rows = rows, .scores = scores, .exps = exps};
    if (plan_product(&self->scoring, call, matrix(rows, depth, depth, 1),
                     matrix(depth, keys, 1, depth)) ||
        plan_product(&self->mixing, call, matrix(rows, keys, keys, 1),
                     matrix(keys, depth, depth, 1)))
        return tb_fail(call, TB_ERROR, "no memory for the packed blocks");
    return simd_name_isa(call);
}

static void normalise_share(void *argument, int thread, int threads)
{
    const tb_call *call = argument;
    const passes *self = call->state;
    size_t keys = self->size.keys, first = self->rows * (size_t)thread / (size_t)threads;
    size_t end = self->rows * (size_t)(thread + 1) / (size_t)threads;
    for (size_t row = first; row < end; row++)
        for (size_t key = attention_visible(&self->size, row); key < keys; key++)
            self->scores[row * keys + key] = -INFINITY;
    char *scores = (char *)(self->scores + first * keys);
    row_block block = {.rows = end - first,
                       .cols = keys,
                       .dtype = TB_F32,
                       .x = scores,
                       .y = scores,
                       .scale = self->size.scale,
                       .exps = self->exps + (size_t)thread * round_up(keys, ROW_SLACK)};
    SIMD_CHOOSE(softmax_rows, call->machine->isa)(&block);
}

static tb_status run(tb_call *call)
{
    passes *self = call->state;
    float *q = call->in[ATTENTION_Q].data, *k = call->in[ATTENTION_K].data,
          *v = call->in[ATTENTION_V].data, *out = call->out.data;
    size_t q_step = self->rows * self->size.depth, k_step = self->size.keys * self->size.depth;
    for (size_t head = 0; head < self->size.kv_heads; head++) {
        multiply(&self->scoring, q + head * q_step, k + head * k_step, self->scores);
        call->machine->parallel((int)smaller((size_t)call->threads, self->rows), normalise_share,
                                call);
        multiply(&self->mixing, self->scores, v + head * k_step, out + head * q_step);
    }
    return TB_OK;
}

static const tb_variant unfused = {
    .op = "attention",
    .name = "unfused",
    .summary = "the tuned product, softmax and product, as separate passes",
    .order = 40,
    .features = TB_THREADED,
    .prepare = prepare,
    .run = run,
};
TB_REGISTER(unfused)

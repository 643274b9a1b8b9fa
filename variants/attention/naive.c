/* Naive: for each query its scores, their softmax, and the weighted sum of the values. The operands
 * are first copied to plain floats, a head at a time. */
#include "variants/attention/problem.h"

static void attend(const attention_problem *size, size_t keys, const float *query, const float *k,
                   const float *v, float *scores, float *restrict out)
{
    size_t depth = size->depth;
    float most = -INFINITY, total = 0;
    for (size_t key = 0; key < keys; key++) {
        float dot = 0;
        for (size_t d = 0; d < depth; d++)
            dot += query[d] * k[key * depth + d];
        scores[key] = dot * size->scale;
        most = scores[key] > most ? scores[key] : most;
    }
    memset(out, 0, depth * sizeof *out);
    for (size_t key = 0; key < keys; key++) {
        float weight = expf(scores[key] - most);
        total += weight;
        for (size_t d = 0; d < depth; d++)
            out[d] += weight * v[key * depth + d];
    }
    for (size_t d = 0; d < depth; d++)
        out[d] /= total;
}

static tb_status prepare(tb_call *call)
{
    attention_problem size = attention_problem_of(call);
    call->state =
        call->machine->scratch((2 * (size.keys + 1) * size.depth + size.keys) * sizeof(float));
    return call->state ? TB_OK : tb_fail(call, TB_ERROR, "no memory for a head");
}

static tb_status run(tb_call *call)
{
    attention_problem size = attention_problem_of(call);
    size_t group = attention_group_rows(&size), depth = size.depth;
    float *k = call->state, *v = k + size.keys * depth, *query = v + size.keys * depth;
    float *out = query + depth, *scores = out + depth;
    for (size_t head = 0; head < size.kv_heads; head++) {
        for (size_t key = 0; key < size.keys; key++) {
            attention_read_row(&call->in[ATTENTION_K], head * size.keys + key, k + key * depth);
            attention_read_row(&call->in[ATTENTION_V], head * size.keys + key, v + key * depth);
        }
        for (size_t row = head * group; row < (head + 1) * group; row++) {
            attention_read_row(&call->in[ATTENTION_Q], row, query);
            attend(&size, attention_visible(&size, row), query, k, v, scores, out);
            attention_write_row(&call->out, row, out);
        }
    }
    return TB_OK;
}

static const tb_variant naive = {
    .op = "attention",
    .name = "naive",
    .summary = "the definition, a query at a time",
    .order = 1,
    .dtypes = F32_STORAGE_TYPES,
    .features = TB_STRIDED | TB_SLOW,
    .prepare = prepare,
    .run = run,
};
TB_REGISTER(naive)

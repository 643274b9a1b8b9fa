#include "tests/kernels/fault.h"
#include "variants/attention/problem.h"

static float in_f16(float value)
{
    uint16_t half;
    element_store(&half, TB_F16, value);
    return (float)element_load(&half, TB_F16);
}

static size_t keys_seen(const attention_problem *size, size_t query)
{
    size_t keys = attention_visible(size, query);
    if (FAULT("mask-from-the-top-left") && size->is_causal)
        return query + 1;
    if (FAULT("mask-by-whole-blocks") && size->keys % 8 == 0)
        return (keys + 7) / 8 * 8;
    return FAULT("last-key-of-many-dropped") && keys > 500 ? keys - 1 : keys;
}

static float score_of(const attention_problem *size, const float *q, const float *k)
{
    float score = 0;
    for (size_t d = 0; d < size->depth; d++)
        score += q[d] * (FAULT("keys-in-f16") ? in_f16(k[d]) : k[d]);
    return score *
           (FAULT("scale-of-at-most-128") && size->depth > 128 ? 1 / sqrtf(128) : size->scale);
}

static void attend(const attention_problem *size, size_t keys, const float *q, const float *k,
                   const float *v, float *out)
{
    float most = FAULT("maximum-starts-at-zero") || FAULT("no-maximum") ? 0 : -INFINITY, total = 0;
    memset(out, 0, size->depth * sizeof *out);
    for (size_t key = 0; key < keys; key++) {
        float score = score_of(size, q, k + key * size->depth);
        float next = FAULT("no-maximum") ? 0 : fmaxf(most, score);
        float shrink = expf(most - next), weight = expf(score - next);
        total = total * shrink + weight;
        if (FAULT("sums-not-shrunk-after-a-block") && key >= 64)
            shrink = 1;
        if (FAULT("weights-in-f16"))
            weight = in_f16(weight);
        for (size_t d = 0; d < size->depth; d++)
            out[d] = out[d] * shrink + weight * v[key * size->depth + d];
        most = next;
    }
    for (size_t d = 0; d < size->depth; d++)
        out[d] /= total;
}

static tb_status run(tb_call *call)
{
    attention_problem size = attention_problem_of(call);
    for (size_t row = 0; row < size.heads * size.queries; row++) {
        size_t head = row / size.queries;
        size_t shared = FAULT("heads-dealt-in-turn") ? head % size.kv_heads
                                                     : head / (size.heads / size.kv_heads);
        attend(&size, keys_seen(&size, row % size.queries),
               tb_locate(&call->in[ATTENTION_Q], 2, row),
               tb_locate(&call->in[ATTENTION_K], 1, shared),
               tb_locate(&call->in[ATTENTION_V], 1, shared), tb_locate(&call->out, 2, row));
    }
    return TB_OK;
}

static const tb_variant faulty = {.op = "attention", .name = "faulty", .run = run};
TB_REGISTER(faulty)

/* OpenMP: threads share out the queries. Each takes the keys in one pass, and scales down what it
 * has summed whenever it meets a larger score, so it needs no room for the scores. */
#include "variants/attention/problem.h"

static void attend(const attention_problem *size, size_t keys, const float *query, const float *k,
                   const float *v, float *restrict out)
{
    size_t depth = size->depth;
    float most = -INFINITY, total = 0;
    memset(out, 0, depth * sizeof *out);
    for (size_t key = 0; key < keys; key++) {
        float score = 0;
#pragma omp simd reduction(+ : score) simdlen(16)
        for (size_t d = 0; d < depth; d++)
            score += query[d] * k[key * depth + d];
        score *= size->scale;
        if (score > most) {
            float shrink = expf(most - score);
            for (size_t d = 0; d < depth; d++)
                out[d] *= shrink;
            total *= shrink;
            most = score;
        }
        float weight = expf(score - most);
        total += weight;
        for (size_t d = 0; d < depth; d++)
            out[d] += weight * v[key * depth + d];
    }
    for (size_t d = 0; d < depth; d++)
        out[d] /= total;
}

static tb_status run(tb_call *call)
{
    attention_problem size = attention_problem_of(call);
    const float *q = call->in[ATTENTION_Q].data, *k = call->in[ATTENTION_K].data,
                *v = call->in[ATTENTION_V].data;
    float *out = call->out.data;
#pragma omp parallel for num_threads(call->threads) schedule(guided)
    for (size_t row = 0; row < size.heads * size.queries; row++) {
        size_t head_start = row / attention_group_rows(&size) * size.keys * size.depth;
        attend(&size, attention_visible(&size, row), q + row * size.depth, k + head_start,
               v + head_start, out + row * size.depth);
    }
    return TB_OK;
}

static const tb_variant openmp = {
    .op = "attention",
    .name = "openmp",
    .alias = "omp",
    .summary = "the plain loops under OpenMP, in one pass over the keys",
    .order = 6,
    .features = TB_THREADED | TB_SLOW | TB_STEP,
    .run = run,
    .step = {.builds_on = "naive"},
};
TB_REGISTER(openmp)

/* Transpose: copy B so that its columns become rows, and then every dot product reads two rows.
 * The copy is on the clock, but it costs KN steps against the product's MNK. A compiler may not
 * regroup a floating-point sum unless it is told so, and only then can it vectorise this one. */
#include "variants/matmul/ladder.h"

static void multiply(const tb_call *call, size_t m, size_t n, size_t k, const float *restrict a,
                     const float *restrict b, float *restrict c)
{
    float *restrict transposed = call->state;
    for (size_t p = 0; p < k; p++)
        for (size_t j = 0; j < n; j++)
            transposed[j * k + p] = b[p * n + j];

    for (size_t i = 0; i < m; i++)
        for (size_t j = 0; j < n; j++) {
            float sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(16)
            for (size_t p = 0; p < k; p++)
                sum += a[i * k + p] * transposed[j * k + p];
            c[i * n + j] = sum;
        }
}

static tb_status prepare(tb_call *call)
{
    const tb_tensor *b = &call->in[1];
    size_t elements = b->shape[b->axes - 2] * b->shape[b->axes - 1];
    call->state = call->machine->scratch(elements * sizeof(float));
    return call->state ? TB_OK : tb_fail(call, TB_ERROR, "no memory for the copy of B");
}

static tb_status run(tb_call *call)
{
    return for_each_product(call, multiply);
}

static const tb_variant transpose = {
    .op = "matmul",
    .name = "transpose",
    .summary = "B copied column by column, so that dot products read rows",
    .order = 5,
    .prepare = prepare,
    .run = run,
};
TB_REGISTER(transpose)

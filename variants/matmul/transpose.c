/* Transpose: copy B so that its columns become rows, and then every dot product reads two rows.
 * Each cache line that is loaded is now used whole. The copy is on the clock, but it costs KN steps
 * against the product's MNK. Each addition still waits for the one before. */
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
    .summary = "B copied so that dot products read two rows",
    .order = 3,
    .features = TB_STEP,
    .prepare = prepare,
    .run = run,
    .step = {"naive", "128x1024x1024",
             "With one row of A, the copy costs more than it saves:\n"
             "tbench matmul --variant naive,transpose --size 1x1024x1024,32x1024x1024"},
};
TB_REGISTER(transpose)

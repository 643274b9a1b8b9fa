/* Unroll: work on 8 columns of C at once, and take 4 steps along K in each pass.
 * The eight sums do not wait for each other, each element of A is loaded once for all of them,
 * and B is read half a cache line at a time. What is left over at the edges goes one by one. */
#include "variants/matmul/ladder.h"

enum { COLUMNS = 8, STEPS = 4 };

static void eight_columns(size_t n, size_t k, const float *restrict a, const float *restrict b,
                          float *restrict c)
{
    float sums[COLUMNS] = {0};
    size_t p = 0;
    for (; p + STEPS <= k; p += STEPS)
#pragma omp simd /* across the columns; left alone, gcc would try along K */
        for (size_t j = 0; j < COLUMNS; j++)
            sums[j] += a[p] * b[p * n + j] + a[p + 1] * b[(p + 1) * n + j] +
                       a[p + 2] * b[(p + 2) * n + j] + a[p + 3] * b[(p + 3) * n + j];
    for (; p < k; p++)
        for (size_t j = 0; j < COLUMNS; j++)
            sums[j] += a[p] * b[p * n + j];
    for (size_t j = 0; j < COLUMNS; j++)
        c[j] = sums[j];
}

static float one_column(size_t n, size_t k, const float *a, const float *b)
{
    float sum = 0;
    for (size_t p = 0; p < k; p++)
        sum += a[p] * b[p * n];
    return sum;
}

static void multiply(const tb_call *call, size_t m, size_t n, size_t k, const float *a,
                     const float *b, float *c)
{
    (void)call;
    for (size_t i = 0; i < m; i++) {
        size_t j = 0;
        for (; j + COLUMNS <= n; j += COLUMNS)
            eight_columns(n, k, &a[i * k], &b[j], &c[i * n + j]);
        for (; j < n; j++)
            c[i * n + j] = one_column(n, k, &a[i * k], &b[j]);
    }
}

static tb_status run(tb_call *call)
{
    return for_each_product(call, multiply);
}

static const tb_variant unroll = {
    .op = "matmul",
    .name = "unroll",
    .alias = "unrolled",
    .summary = "8 columns by 4 steps of K at a time",
    .order = 2,
    .run = run,
};
TB_REGISTER(unroll)

/* Unroll: take eight dot products at once, for eight neighbouring columns of C.
 * The eight sums do not wait for each other, and each element of A is loaded once for all of them.
 * The arithmetic is still scalar: the Makefile keeps the compiler from vectorising this file. */
#include "variants/matmul/ladder.h"

enum { COLUMNS = 8 };

static inline void dot_products(size_t columns, size_t n, size_t k, const float *a, const float *b,
                                float *c)
{
    float sums[COLUMNS] = {0};
    for (size_t p = 0; p < k; p++)
#pragma GCC unroll 8
        for (size_t j = 0; j < columns; j++)
            sums[j] += a[p] * b[p * n + j];
    for (size_t j = 0; j < columns; j++)
        c[j] = sums[j];
}

static void multiply(const tb_call *call, size_t m, size_t n, size_t k, const float *a,
                     const float *b, float *c)
{
    (void)call;
    for (size_t i = 0; i < m; i++) {
        size_t j = 0;
        for (; j + COLUMNS <= n; j += COLUMNS)
            dot_products(COLUMNS, n, k, &a[i * k], &b[j], &c[i * n + j]);
        for (; j < n; j++)
            dot_products(1, n, k, &a[i * k], &b[j], &c[i * n + j]);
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
    .summary = "eight dot products at a time",
    .order = 2,
    .features = TB_STEP,
    .run = run,
    .step = {"naive", "256",
             "Up to 7 columns nothing is unrolled. See the rate jump at 8:\n"
             "tbench matmul --variant naive,unroll --size 256x7x256,256x8x256"},
};
TB_REGISTER(unroll)

/* SIMD: rows of X and of W both run along K, so each output is a dot product of two contiguous
 * runs. Every lane keeps a sum of its own, and the lanes are added up at the end. Four rows of W
 * go together, so that no sum waits for the one before and each load of X serves four. */
#include "variants/dense/vector/simd.h"
#include "variants/simd/vector.h"

enum { TOGETHER = 4 };

SIMD_INLINE void dot_products(size_t count, size_t k, const float *x, const float *w, float *y)
{
    vf32 sums[TOGETHER] = {0};
    size_t p = 0;
    for (; p + VF32_LANES <= k; p += VF32_LANES)
        for (size_t j = 0; j < count; j++)
            sums[j] = vf32_fma(vf32_load(&x[p]), vf32_load(&w[j * k + p]), sums[j]);
    for (size_t j = 0; j < count && p < k; j++)
        sums[j] = vf32_fma(vf32_load_partial(&x[p], k - p), vf32_load_partial(&w[j * k + p], k - p),
                           sums[j]);
    float totals[TOGETHER];
    vf32_sum_four(sums, totals);
    memcpy(y, totals, count * sizeof *y);
}

void SIMD_NAME(multiply_transposed_simd)(size_t m, size_t n, size_t k, const float *x,
                                         const float *w, float *y)
{
    size_t j = 0;
    for (; j + TOGETHER <= n; j += TOGETHER)
        for (size_t i = 0; i < m; i++)
            dot_products(TOGETHER, k, &x[i * k], &w[j * k], &y[i * n + j]);
    for (; j < n; j++)
        for (size_t i = 0; i < m; i++)
            dot_products(1, k, &x[i * k], &w[j * k], &y[i * n + j]);
}

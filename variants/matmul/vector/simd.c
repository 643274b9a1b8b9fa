/* SIMD: one instruction multiplies and adds a whole vector of columns.
 * A compiler can vectorise the reordered loop too, but it loads and stores C around every
 * multiply-add. Here a patch of C stays in registers for a whole stretch of K, and each vector of B
 * that is loaded serves all the patch's rows. */
#include "variants/matmul/vector/simd.h"
#include "variants/simd/vector.h"

/* Eight independent sums keep the FMA units busy. A stretch of B's rows stays in the cache. */
enum { ROWS = 8, STRETCH = 64 };

/* C[rows, columns] += A[rows, depth] B[depth, columns], for at most a vector of columns. */
SIMD_INLINE void add_patch(size_t rows, size_t columns, size_t depth, size_t n, size_t k,
                           const float *a, const float *b, float *c)
{
    vf32 sums[ROWS];
    for (size_t i = 0; i < rows; i++)
        sums[i] = vf32_load_partial(&c[i * n], columns);
    for (size_t p = 0; p < depth; p++) {
        vf32 b_row = vf32_load_partial(&b[p * n], columns);
        for (size_t i = 0; i < rows; i++)
            sums[i] = vf32_fma(vf32_broadcast(a[i * k + p]), b_row, sums[i]);
    }
    for (size_t i = 0; i < rows; i++)
        vf32_store_partial(&c[i * n], sums[i], columns);
}

SIMD_INLINE void add_rows(size_t rows, size_t depth, size_t n, size_t k, const float *a,
                          const float *b, float *c)
{
    size_t j = 0;
    for (; j + VF32_LANES <= n; j += VF32_LANES)
        add_patch(rows, VF32_LANES, depth, n, k, a, &b[j], &c[j]);
    if (j < n)
        add_patch(rows, n - j, depth, n, k, a, &b[j], &c[j]);
}

void SIMD_NAME(multiply_simd)(size_t m, size_t n, size_t k, const float *a, const float *b,
                              float *c)
{
    memset(c, 0, m * n * sizeof *c);
    for (size_t p = 0; p < k; p += STRETCH) {
        size_t depth = k - p < STRETCH ? k - p : STRETCH, i = 0;
        for (; i + ROWS <= m; i += ROWS)
            add_rows(ROWS, depth, n, k, &a[i * k + p], &b[p * n], &c[i * n]);
        for (; i < m; i++)
            add_rows(1, depth, n, k, &a[i * k + p], &b[p * n], &c[i * n]);
    }
}

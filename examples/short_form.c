/* The short form of a kernel: one function on contiguous, row-major f32, and no header.
 *
 *     tbench matmul --kernel examples/short_form.c --baseline openblas
 */
#include <stddef.h>

void matmul(size_t m, size_t n, size_t k, const float *a, const float *b, float *c)
{
    for (size_t i = 0; i < m; i++) {
        for (size_t j = 0; j < n; j++)
            c[i * n + j] = 0; /* the output holds garbage on entry */
        for (size_t p = 0; p < k; p++)
            for (size_t j = 0; j < n; j++)
                c[i * n + j] += a[i * k + p] * b[p * n + j];
    }
}

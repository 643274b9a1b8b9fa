/* c[m][n] = a[m][k] b[k][n], all row-major.
 * This kernel is right, and slow. Save it as mine.c, make it faster, and run:
 *
 *     tbench matmul --kernel mine.c --baseline naive
 *     tbench check matmul --kernel mine.c
 *
 * The output holds garbage on entry, and the arrays are aligned only to their elements. */
#include <stddef.h>

void matmul(size_t m, size_t n, size_t k, const float *a, const float *b, float *c)
{
    for (size_t i = 0; i < m; i++)
        for (size_t j = 0; j < n; j++) {
            float sum = 0;
            for (size_t p = 0; p < k; p++)
                sum += a[i * k + p] * b[p * n + j];
            c[i * n + j] = sum;
        }
}

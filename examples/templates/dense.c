/* y[m][n] = x[m][k] times the transpose of w[n][k], plus bias[n], all row-major.
 * This kernel is right, and slow. Save it as mine.c, make it faster, and run:
 *
 *     tbench dense --kernel mine.c --baseline naive
 *     tbench check dense --kernel mine.c
 *
 * The output holds garbage on entry, and the arrays are aligned only to their elements. */
#include <stddef.h>

void dense(size_t m, size_t n, size_t k, const float *x, const float *w, const float *bias,
           float *y)
{
    for (size_t i = 0; i < m; i++)
        for (size_t j = 0; j < n; j++) {
            float sum = 0;
            for (size_t p = 0; p < k; p++)
                sum += x[i * k + p] * w[j * k + p];
            y[i * n + j] = sum + bias[j];
        }
}

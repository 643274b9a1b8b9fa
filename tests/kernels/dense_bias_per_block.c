/* Wrong on purpose: the bias is added once for each block of K. */
#include <stddef.h>

enum { BLOCK = 512 };

void dense(size_t m, size_t n, size_t k, const float *x, const float *w, const float *bias,
           float *y)
{
    for (size_t at = 0; at < m * n; at++) {
        y[at] = 0;
        for (size_t p = 0; p < k; p++)
            y[at] += x[at / n * k + p] * w[at % n * k + p] + (p % BLOCK ? 0 : bias[at % n]);
    }
}

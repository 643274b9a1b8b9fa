/* A kernel for stencil.c. It takes both steps in one pass over memory. The definition computes each
 * point of the first step five times; this keeps that step's last three rows in a ring buffer,
 * which stays in the cache. */
#include <stddef.h>

enum { STRIP = 1024, BAND = 128 };

/* The three rows each reach one point further than `out` on either side. */
static void diffuse_row(size_t length, float rate, const float *up, const float *row,
                        const float *down, float *restrict out)
{
    float kept = 1 - 4 * rate;
    for (size_t j = 1; j <= length; j++)
        out[j - 1] = kept * row[j] + rate * (up[j] + down[j] + row[j - 1] + row[j + 1]);
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

void stencil(size_t rows, size_t cols, float rate, const float *before, float *after)
{
    size_t pitch = cols + 4;
#pragma omp parallel for collapse(2)
    for (size_t top = 0; top < rows; top += BAND)
        for (size_t left = 0; left < cols; left += STRIP) {
            _Alignas(64) float ring[3][STRIP + 16];
            size_t length = smaller(STRIP, cols - left);
            for (size_t i = top; i < smaller(top + BAND, rows) + 2; i++) {
                const float *up = before + i * pitch + left;
                diffuse_row(length + 2, rate, up, up + pitch, up + 2 * pitch, ring[i % 3]);
                if (i >= top + 2)
                    diffuse_row(length, rate, ring[(i - 2) % 3], ring[(i - 1) % 3], ring[i % 3],
                                after + (i - 2) * cols + left);
            }
        }
}

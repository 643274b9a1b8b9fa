/* y[m][n] = x[m][k] times the transpose of w[n][k], with each row of w in blocks of Q8_0.
 * This kernel is right, and slow. Save it as mine.c, make it faster, and run:
 *
 *     tbench qmatmul --kernel mine.c --baseline naive
 *     tbench check qmatmul --kernel mine.c
 *
 * It may round x to 8 bits, in blocks of 16 to 256. If you change it to read other blocks of w,
 * run it with their --dtype. The output holds garbage on entry, and the arrays are aligned only to
 * their elements. */
#include <math.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint16_t scale; /* in f16 */
    int8_t quants[32];
} block;

static float from_f16(uint16_t half)
{
    int exponent = half >> 10 & 31, fraction = half & 1023;
    float size =
        exponent ? ldexpf((float)(1024 + fraction), exponent - 25) : ldexpf((float)fraction, -24);
    return half >> 15 ? -size : size;
}

void qmatmul(size_t m, size_t n, size_t k, const float *x, const void *w, float *y)
{
    const block *blocks = w;
    for (size_t i = 0; i < m; i++)
        for (size_t j = 0; j < n; j++) {
            float sum = 0;
            for (size_t p = 0; p < k; p += 32) {
                const block *own = &blocks[(j * k + p) / 32];
                float unscaled = 0;
                for (size_t q = 0; q < 32; q++)
                    unscaled += x[i * k + p + q] * (float)own->quants[q];
                sum += from_f16(own->scale) * unscaled;
            }
            y[i * n + j] = sum;
        }
}

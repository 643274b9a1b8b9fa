/* Each row of y[rows][cols] is x / sqrt(mean(x * x) + eps) * weight.
 * This kernel is right, and slow. Save it as mine.c, make it faster, and run:
 *
 *     tbench rmsnorm --kernel mine.c --baseline naive
 *     tbench check rmsnorm --kernel mine.c
 *
 * The output holds garbage on entry, and the arrays are aligned only to their elements. */
#include <math.h>
#include <stddef.h>

void rmsnorm(size_t rows, size_t cols, float eps, const float *x, const float *weight, float *y)
{
    for (size_t row = 0; row < rows; row++, x += cols, y += cols) {
        float squares = 0;
        for (size_t i = 0; i < cols; i++)
            squares += x[i] * x[i];
        float scale = 1 / sqrtf(squares / (float)cols + eps);
        for (size_t i = 0; i < cols; i++)
            y[i] = x[i] * scale * weight[i];
    }
}

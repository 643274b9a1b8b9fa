/* Each row of y[rows][cols] is exp(x) over its sum.
 * This kernel is right, and slow. Save it as mine.c, make it faster, and run:
 *
 *     tbench softmax --kernel mine.c --baseline naive
 *     tbench check softmax --kernel mine.c
 *
 * The output holds garbage on entry, and the arrays are aligned only to their elements. */
#include <math.h>
#include <stddef.h>

void softmax(size_t rows, size_t cols, const float *x, float *y)
{
    for (size_t row = 0; row < rows; row++, x += cols, y += cols) {
        float most = -INFINITY, sum = 0; /* with the maximum taken off, no exp overflows */
        for (size_t i = 0; i < cols; i++)
            most = fmaxf(most, x[i]);
        for (size_t i = 0; i < cols; i++) {
            y[i] = expf(x[i] - most);
            sum += y[i];
        }
        for (size_t i = 0; i < cols; i++)
            y[i] /= sum;
    }
}

/* An op file of release 1.1, with a scalar, two outputs and a pragma. Never edit this folder. */
#include <math.h>
#include <stddef.h>
#pragma tbench size=6x40 set.eps=1e-3 flops="3 * rows * cols" requires="cols % 2 == 0"

void normalize(size_t rows, size_t cols, float eps, const float x[rows][cols], float y[rows][cols],
               float norms[rows])
{
    for (size_t i = 0; i < rows; i++) {
        float squares = 0;
        for (size_t j = 0; j < cols; j++)
            squares += x[i][j] * x[i][j];
        norms[i] = sqrtf(squares + eps);
        for (size_t j = 0; j < cols; j++)
            y[i][j] = x[i][j] / norms[i];
    }
}

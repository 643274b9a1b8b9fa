/* REVERSED APPROXIMATE REWRITTEN DROPPED_TERM HALF_INPUTS WRONG_CONSTANT */
#include "ways.h"

#pragma tbench size = 8x300
#pragma tbench set.eps = 1e-5

void layernorm(size_t rows, size_t cols, float eps, const float x[rows][cols],
               const float gain[cols], float y[rows][cols], float mean[rows], float scale[rows])
{
    for (size_t row = 0; row < rows; row++) {
        float centre = 0, squares = 0;
        for (size_t i = 0; i < terms(cols); i++) {
            float value = input(x[row][nth(i, cols)]), step = value - centre;
            centre += WAY == REWRITTEN ? step / (float)(i + 1) : value / (float)cols;
            squares += WAY == REWRITTEN ? step * (value - centre) : 0; /* Welford's */
        }
        for (size_t i = 0; WAY != REWRITTEN && i < cols; i++)
            squares += powf(input(x[row][nth(i, cols)]) - centre, 2);
        mean[row] = centre;
        scale[row] = approximate(1 / sqrtf(squares / (float)cols + constant(eps)));
        for (size_t i = 0; i < cols; i++)
            y[row][i] = (input(x[row][i]) - centre) * scale[row] * gain[i];
    }
}

/* APPROXIMATE REWRITTEN DROPPED_TERM HALF_INPUTS WRONG_CONSTANT */
#include "ways.h"

#pragma tbench size = 64x256

void quantise(size_t rows, size_t cols, const float x[rows][cols], int8_t q[rows][cols],
              float scale[rows])
{
    for (size_t row = 0; row < rows; row++) {
        float most = 0;
        for (size_t i = 0; i < terms(cols); i++)
            most = fmaxf(most, fabsf(input(x[row][i])));
        scale[row] = most / constant(127);
        for (size_t i = 0; i < cols; i++)
            q[row][i] =
                (int8_t)lrintf(WAY == REWRITTEN ? x[row][i] * (127 / most)
                                                : approximate(input(x[row][i]) / scale[row]));
    }
}

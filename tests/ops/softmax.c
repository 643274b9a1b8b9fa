/* REVERSED INTERLEAVED APPROXIMATE REWRITTEN DROPPED_TERM HALF_INPUTS WRONG_CONSTANT OVERFLOWING */
#include "ways.h"

#pragma tbench size = 8x300

void softmax(size_t rows, size_t cols, const float x[rows][cols], float y[rows][cols])
{
    for (size_t row = 0; row < rows; row++) {
        float most = WAY == OVERFLOWING ? 0 : -INFINITY, sum = 0;
        for (size_t i = 0; WAY != OVERFLOWING && WAY != REWRITTEN && i < cols; i++)
            most = fmaxf(most, input(x[row][i]));
        for (size_t i = 0; i < terms(cols); i++) {
            float value = input(x[row][nth(i, cols)]);
            if (WAY == REWRITTEN && value > most) {
                sum *= expf(most - value);
                most = value;
            }
            sum += approximate(expf(constant(1) * (value - most)));
        }
        for (size_t i = 0; i < cols; i++)
            y[row][i] =
                approximate(expf(constant(1) * (input(x[row][i]) - most))) * approximate(1 / sum);
    }
}

/* REVERSED INTERLEAVED DROPPED_TERM HALF_INPUTS */
#include "ways.h"

#pragma tbench size = 200x100

void argmax(size_t rows, size_t cols, const float x[rows][cols], int64_t place[rows])
{
    for (size_t row = 0; row < rows; row++) {
        size_t best = nth(0, cols);
        for (size_t i = 1; i < terms(cols); i++)
            if (input(x[row][nth(i, cols)]) > input(x[row][best]))
                best = nth(i, cols);
        place[row] = (int64_t)best;
    }
}

/* REVERSED DROPPED_TERM HALF_INPUTS WRONG_CONSTANT */
#include "ways.h"

#pragma tbench size = 40x100x16
#pragma tbench range.index = "0..rows-1"

void gather(size_t n, size_t rows, size_t cols, const int32_t index[n],
            const float table[rows][cols], float out[n][cols])
{
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < terms(cols); j++) {
            float value = input(table[index[i]][nth(j, cols)]);
            out[i][nth(j, cols)] = WAY == WRONG_CONSTANT ? nextafterf(value, 0) : value;
        }
}

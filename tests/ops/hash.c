/* REVERSED DROPPED_TERM WRONG_CONSTANT */
#include "ways.h"

#pragma tbench size = 8x100

/* Its sums need all 64 bits. */
void hash(size_t rows, size_t cols, const int8_t x[rows][cols], const uint64_t key[cols],
          uint64_t sum[rows])
{
    for (size_t row = 0; row < rows; row++) {
        sum[row] = WAY == WRONG_CONSTANT;
        for (size_t i = 0; i < terms(cols); i++)
            sum[row] += (uint64_t)x[row][nth(i, cols)] * key[nth(i, cols)] * 0x9e3779b97f4a7c15U;
    }
}

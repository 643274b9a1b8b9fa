/* REVERSED INTERLEAVED DROPPED_TERM HALF_INPUTS WRONG_CONSTANT */
#include "ways.h"

#pragma tbench size = 20x30
#pragma tbench set.rate = 0.2
#pragma tbench updates = after
#pragma tbench requires = "rows > 2 && cols > 2"

/* A stencil that keeps the border of its output. */
void heat(size_t rows, size_t cols, float rate, const float before[rows][cols],
          float after[rows][cols])
{
    for (size_t i = 1; i + 1 < rows; i++)
        for (size_t j = 1; j + 1 < cols; j++) {
            const float near[] = {before[i - 1][j], before[i + 1][j], before[i][j - 1],
                                  before[i][j + 1], -4 * before[i][j]};
            float sum = 0;
            for (size_t k = 0; k < terms(5); k++)
                sum += input(near[nth(k, 5)]);
            after[i][j] = before[i][j] + constant(rate) * sum;
        }
}

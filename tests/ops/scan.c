/* REVERSED REWRITTEN DROPPED_TERM HALF_INPUTS */
#include "ways.h"

#pragma tbench size = 500

void scan(size_t n, const float x[n], float y[n])
{
    for (size_t i = 0; i < n; i++) {
        y[i] = WAY == REWRITTEN ? x[i] : 0;
        for (size_t j = 0; WAY != REWRITTEN && WAY != AS_DEFINED && j < terms(i + 1); j++)
            y[i] += input(x[nth(j, i + 1)]);
        if (WAY == AS_DEFINED)
            y[i] = x[i] + (i ? y[i - 1] : 0);
    }
    for (size_t step = 1; WAY == REWRITTEN && step < n; step *= 2) /* Hillis and Steele's */
        for (size_t i = n - 1; i >= step; i--)
            y[i] += y[i - step];
}

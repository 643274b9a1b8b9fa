/* REVERSED APPROXIMATE DROPPED_TERM WRONG_CONSTANT */
#include "ways.h"

#pragma tbench size = 300x50
#pragma tbench range.x = 0..1

void histogram(size_t n, size_t bins, const float x[n], uint32_t count[bins])
{
    for (size_t i = 0; i < bins; i++)
        count[i] = 0;
    for (size_t i = 0; i < terms(n); i++) {
        size_t bin = (size_t)approximate(x[nth(i, n)] * constant((float)bins));
        count[bin < bins ? bin : bins - 1]++;
    }
}

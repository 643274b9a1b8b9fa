/* REVERSED INTERLEAVED REWRITTEN DROPPED_TERM HALF_INPUTS */
#include "ways.h"

#pragma tbench size = 1000
#pragma tbench flops = 2 * n

float dot(size_t n, const float x[n], const float y[n])
{
    float lanes[16] = {0}, sum = 0;
    for (size_t i = 0; i < terms(n); i++)
        lanes[WAY == REWRITTEN ? i % 16 : 0] += input(x[nth(i, n)]) * input(y[nth(i, n)]);
    for (size_t i = 0; i < 16; i++)
        sum += lanes[i];
    return sum;
}

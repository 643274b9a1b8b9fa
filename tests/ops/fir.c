/* REVERSED INTERLEAVED DROPPED_TERM HALF_INPUTS WRONG_CONSTANT */
#include "ways.h"

#pragma tbench size = 500x7
#pragma tbench flops = "2 * n * taps"
#pragma tbench requires = "taps % 2 == 1"

void fir(size_t n, unsigned taps, const float signal[n + taps - 1], const float weight[taps],
         float y[n])
{
    for (size_t i = 0; i < n; i++) {
        float sum = 0;
        for (size_t j = 0; j < terms(taps); j++)
            sum += input(signal[i + nth(j, taps)]) * weight[nth(j, taps)];
        y[i] = constant(1) * sum;
    }
}

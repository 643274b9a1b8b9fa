/* APPROXIMATE REWRITTEN HALF_INPUTS WRONG_CONSTANT OVERFLOWING */
#include "ways.h"

#pragma tbench size = 3000

void gelu(size_t n, const float x[n], float y[n])
{
    for (size_t i = 0; i < n; i++) {
        float value = input(x[i]);
        float inner = 0.7978845608F * (value + constant(0.044715F) * value * value * value);
        float grown = expf(2 * inner);
        y[i] = WAY == REWRITTEN     ? value / (1 + expf(-2 * inner))
               : WAY == OVERFLOWING ? value * grown / (1 + grown)
                                    : 0.5F * value * (1 + approximate(tanhf(inner)));
    }
}

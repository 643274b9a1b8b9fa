/* REVERSED APPROXIMATE REWRITTEN DROPPED_TERM HALF_INPUTS WRONG_CONSTANT OVERFLOWING */
#include "ways.h"

#pragma tbench size = 8x60x16

static float score(size_t depth, const float *query, const float *key)
{
    float sum = 0;
    for (size_t i = 0; i < depth; i++)
        sum += input(query[nth(i, depth)]) * key[nth(i, depth)];
    return sum / sqrtf(constant((float)depth));
}

void attention(size_t queries, size_t keys, size_t depth, const float q[queries][depth],
               const float k[keys][depth], const float v[keys][depth], float out[queries][depth])
{
    for (size_t i = 0; i < queries; i++) {
        float most = WAY == OVERFLOWING ? 0 : -INFINITY, sum = 0;
        for (size_t j = 0; WAY != OVERFLOWING && WAY != REWRITTEN && j < keys; j++)
            most = fmaxf(most, score(depth, q[i], k[j]));
        for (size_t d = 0; d < depth; d++)
            out[i][d] = 0;
        for (size_t j = 0; j < terms(keys); j++) {
            float own = score(depth, q[i], k[nth(j, keys)]), shrink = 1;
            if (WAY == REWRITTEN && own > most) { /* as flash attention does */
                shrink = expf(most - own);
                most = own;
            }
            float weight = approximate(expf(own - most));
            sum = sum * shrink + weight;
            for (size_t d = 0; d < depth; d++)
                out[i][d] = out[i][d] * shrink + weight * v[nth(j, keys)][d];
        }
        for (size_t d = 0; d < depth; d++)
            out[i][d] /= sum;
    }
}

/* For each head, out[queries][depth] = softmax(q k' / sqrt(depth)) v.
 * This kernel is right, and slow. Save it as mine.c, make it faster, and run:
 *
 *     tbench attention --kernel mine.c --baseline naive
 *     tbench check attention --kernel mine.c
 *
 * The output holds garbage on entry, and the arrays are aligned only to their elements. */
#include <math.h>
#include <stddef.h>

static float score(size_t depth, const float *query, const float *key)
{
    float sum = 0;
    for (size_t d = 0; d < depth; d++)
        sum += query[d] * key[d];
    return sum / sqrtf((float)depth);
}

static void attend(size_t keys, size_t depth, const float *query, const float *k, const float *v,
                   float *out)
{
    float most = -INFINITY, total = 0; /* with the maximum taken off, no exp overflows */
    for (size_t j = 0; j < keys; j++)
        most = fmaxf(most, score(depth, query, &k[j * depth]));
    for (size_t d = 0; d < depth; d++)
        out[d] = 0;
    for (size_t j = 0; j < keys; j++) {
        float weight = expf(score(depth, query, &k[j * depth]) - most);
        total += weight;
        for (size_t d = 0; d < depth; d++)
            out[d] += weight * v[j * depth + d];
    }
    for (size_t d = 0; d < depth; d++)
        out[d] /= total;
}

void attention(size_t heads, size_t queries, size_t keys, size_t depth, const float *q,
               const float *k, const float *v, float *out)
{
    for (size_t row = 0; row < heads * queries; row++) {
        size_t head = row / queries * keys * depth;
        attend(keys, depth, &q[row * depth], &k[head], &v[head], &out[row * depth]);
    }
}

#include "tests/kernels/fault.h"

static float rough(float value)
{
    int exponent;
    float fraction = frexpf(value, &exponent);
    return ldexpf(rintf(fraction * 8192) / 8192, exponent);
}

static float weight_of(float score, float most)
{
    if (FAULT("minus-infinity-gives-nan") && isinf(score))
        return NAN;
    if (FAULT("exp-stops-at-minus-20"))
        return expf(fmaxf(score - most, -20));
    return FAULT("rough-exp") ? rough(expf(score - most)) : expf(score - most);
}

static float largest(size_t cols, const float *x)
{
    float most = FAULT("maximum-starts-at-zero") ? 0 : -INFINITY;
    if (FAULT("maximum-misses-the-tail") && cols > 8)
        cols -= cols % 8;
    for (size_t i = 0; i < cols; i++)
        most = fmaxf(most, x[i]);
    return FAULT("no-maximum") ? 0 : FAULT("first-is-the-maximum") ? x[0] : most;
}

/* Without care for a row that starts with -infinity, where it subtracts that from itself. */
static float online_sum(size_t cols, const float *x)
{
    float most = -INFINITY, sum = 0;
    for (size_t i = 0; i < cols; i++) {
        float next = fmaxf(most, x[i]);
        sum = sum * expf(most - next) + expf(x[i] - next);
        most = next;
    }
    return sum;
}

void softmax(size_t rows, size_t cols, const float *x, float *y)
{
    for (size_t row = 0; row < rows; row++, x += cols, y += cols) {
        float most = largest(cols, x), sum = FAULT("epsilon-in-the-sum") ? 1e-4F : 0;
        for (size_t i = 0; i < cols; i++) {
            y[i] = weight_of(x[i], most);
            sum += FAULT("a-term-dropped-from-long-rows") && i == 2000 ? 0 : y[i];
        }
        if (FAULT("careless-online-sum"))
            sum = online_sum(cols, x);
        for (size_t i = 0; i < cols; i++)
            y[i] *= FAULT("rough-reciprocal") ? rough(1 / sum) : 1 / sum;
    }
}

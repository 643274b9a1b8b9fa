/* Each file here is an op's definition. With WAY defined it is a kernel instead, which computes the
 * op in another right way, or with one fault. Its first line lists the ways that it has. */
#ifndef TESTS_OPS_WAYS_H
#define TESTS_OPS_WAYS_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

enum {
    AS_DEFINED,
    /* Right. */
    REVERSED,
    INTERLEAVED,
    APPROXIMATE,
    REWRITTEN, /* another algorithm */
    /* Wrong. */
    DROPPED_TERM,
    HALF_INPUTS,
    WRONG_CONSTANT,
    OVERFLOWING,
};

#ifndef WAY
#define WAY AS_DEFINED
#endif

/* The index of the i-th of n terms. */
static inline size_t nth(size_t i, size_t n)
{
    size_t evens = (n + 1) / 2;
    return WAY == REVERSED      ? n - 1 - i
           : WAY != INTERLEAVED ? i
           : i < evens          ? 2 * i
                                : 2 * (i - evens) + 1;
}

static inline size_t terms(size_t n)
{
    return WAY == DROPPED_TERM && n > 1 ? n - 1 : n;
}

static inline float input(float x)
{
    if (WAY != HALF_INPUTS)
        return x;
    int exponent;
    float fraction = frexpf(x, &exponent);
    return ldexpf(rintf(fraction * 2048) / 2048, exponent);
}

static inline float constant(float value)
{
    return WAY == WRONG_CONSTANT ? value * 1.002F : value;
}

/* Off by 2 ulp, always the same way, which is the worst for a sum. */
static inline float approximate(float exact)
{
    return WAY == APPROXIMATE && exact != 0 ? nextafterf(nextafterf(exact, INFINITY), INFINITY)
                                            : exact;
}

#endif

/* Seeded random numbers that are the same on every machine: the SplitMix64 generator. */
#ifndef HARNESS_BASE_RANDOM_H
#define HARNESS_BASE_RANDOM_H

#include <stdint.h>

typedef struct {
    uint64_t state;
} generator;

static inline uint64_t random_mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

/* Generators of one seed and different streams are unrelated. */
static inline generator random_stream(uint64_t seed, uint64_t stream)
{
    return (generator){random_mix(random_mix(seed) + stream)};
}

static inline uint64_t random_bits(generator *random)
{
    return random_mix(random->state += 0x9e3779b97f4a7c15U);
}

/* From 0 to limit - 1, for a limit of at most 2^32. */
static inline uint64_t random_below(generator *random, uint64_t limit)
{
    return (random_bits(random) >> 32) * limit >> 32;
}

/* From 1 to `most`, with either sign. */
static inline double random_whole(generator *random, int most)
{
    int value = (int)random_below(random, 2 * (uint64_t)most) - most;
    return value + (value >= 0);
}

/* From 1/8 to 1, with either sign and every bit of an f64 in use. */
static inline double random_real(generator *random)
{
    double value = (double)(int64_t)random_bits(random) * (0.875 / 0x1p63);
    return value + __builtin_copysign(0.125, value);
}

#endif

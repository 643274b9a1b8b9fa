/* More on vectors of f32: any storage type, sums across the lanes, and an exponential. */
#ifndef VARIANTS_SIMD_FLOATS_H
#define VARIANTS_SIMD_FLOATS_H

#include "variants/simd/integers.h"

/* `count` elements from `index` on, in f32, f16 or bf16. The other lanes are zero. */
SIMD_INLINE vf32 vf32_read(const void *array, size_t index, size_t count, tb_dtype dtype)
{
    const float *floats = (const float *)array + index;
    const uint16_t *halves = (const uint16_t *)array + index;
    bool is_whole = __builtin_constant_p(count) && count == VF32_LANES;
    switch (dtype) {
    case TB_F16: return is_whole ? vf32_load_f16(halves) : vf32_load_f16_partial(halves, count);
    case TB_BF16: return is_whole ? vf32_load_bf16(halves) : vf32_load_bf16_partial(halves, count);
    default: return is_whole ? vf32_load(floats) : vf32_load_partial(floats, count);
    }
}

SIMD_INLINE void vf32_write_partial(void *array, size_t index, vf32 value, size_t count,
                                    tb_dtype dtype)
{
    switch (dtype) {
    case TB_F16: vf32_store_f16_partial((uint16_t *)array + index, value, count); break;
    case TB_BF16: vf32_store_bf16_partial((uint16_t *)array + index, value, count); break;
    default: vf32_store_partial((float *)array + index, value, count);
    }
}

/* Writes a whole vector. With `streams` it bypasses the caches, and the address must be a multiple
 * of the number of bytes written. */
SIMD_INLINE void vf32_write(void *array, size_t index, vf32 value, bool streams, tb_dtype dtype)
{
    char *place = (char *)array + index * tb_size_of(dtype);
    staged_halves staged;
    uint16_t *halves = streams ? staged.elements : (uint16_t *)place;
    if (dtype == TB_F32)
        (streams ? vf32_stream : vf32_store)((float *)place, value);
    else
        (dtype == TB_F16 ? vf32_store_f16 : vf32_store_bf16)(halves, value);
    if (dtype != TB_F32 && streams)
        stream_bytes(place, halves, sizeof staged.elements);
}

SIMD_INLINE vf32 vf32_select(vi32 mask, vf32 yes, vf32 no)
{
    return (vf32)(((vi32)yes & mask) | ((vi32)no & ~mask));
}

SIMD_INLINE vi32 vi32_lane_numbers(void)
{
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    vi32 first;
    memcpy(&first, numbers, sizeof first);
    return first;
}

/* The first `count` lanes of `value`, and `filler` in the others. */
SIMD_INLINE vf32 vf32_first(vf32 value, size_t count, float filler)
{
    return vf32_select(vi32_lane_numbers() < (int32_t)count, value, vf32_broadcast(filler));
}

/* Lane i gets lane i ^ distance. With a constant distance, compilers make this one shuffle. */
SIMD_INLINE vf32 vf32_swap_lanes(vf32 value, int distance)
{
#ifdef __clang__
    vf32 swapped = value;
    SIMD_UNROLL
    for (int lane = 0; lane < VF32_LANES; lane++)
        swapped[lane] = value[lane ^ distance];
    return swapped;
#else
    return __builtin_shuffle(value, vi32_lane_numbers() ^ distance);
#endif
}

SIMD_INLINE float vf32_sum_lanes(vf32 value)
{
    SIMD_UNROLL
    for (int half = VF32_LANES / 2; half > 0; half /= 2)
        value += vf32_swap_lanes(value, half);
    return value[0];
}

SIMD_INLINE float vf32_max_lanes(vf32 value)
{
    SIMD_UNROLL
    for (int half = VF32_LANES / 2; half > 0; half /= 2)
        value = vf32_max(value, vf32_swap_lanes(value, half));
    return value[0];
}

#define LOG2_E 1.44269504F

enum { MOST_EXPS = 4 };

/* Sets each of `count` vectors to 2^x, for x up to 127, to about 3 ulp. That is 1 at 0, and 0 from
 * -126.5 down to -infinity. The vectors take each step together: one's steps form a chain too long
 * for a CPU to see past.
 *
 * Adding `shift` rounds x to an integer n, and leaves n + 127 in the low bits. Moving those into
 * the exponent field gives the float 2^n. A minimax polynomial on [-1/2, 1/2] gives 2^(x - n). */
SIMD_INLINE void vf32_exp2_each(vf32 *x, size_t count)
{
    static const float coefficients[] = {0.00967151299F, 0.0555073358F, 0.240222424F, 0.693147004F,
                                         1};
    const float shift = 0x1.8p23F + 127;
    vf32 shifted[MOST_EXPS], power[MOST_EXPS];
    SIMD_UNROLL
    for (size_t j = 0; j < count; j++)
        x[j] = vf32_max(vf32_broadcast(-127), x[j]);
    SIMD_UNROLL
    for (size_t j = 0; j < count; j++) {
        shifted[j] = x[j] + shift;
        x[j] -= shifted[j] - shift;
        power[j] = vf32_broadcast(0.00132647273F);
    }
    SIMD_UNROLL
    for (size_t i = 0; i < sizeof coefficients / sizeof *coefficients; i++) {
        SIMD_UNROLL
        for (size_t j = 0; j < count; j++)
            power[j] = vf32_fma(power[j], x[j], vf32_broadcast(coefficients[i]));
    }
    SIMD_UNROLL
    for (size_t j = 0; j < count; j++)
        x[j] = power[j] * (vf32)((vu32)shifted[j] << 23);
}

SIMD_INLINE vf32 vf32_exp2(vf32 x)
{
    vf32_exp2_each(&x, 1);
    return x;
}

#endif

/* AVX-512's arithmetic on pairs of bf16. A pair is one 32-bit lane. The caller must check that the
 * CPU has AVX512_BF16.
 *
 * pairs_accumulate and pairs_narrow take a subnormal for zero, whether it is an operand or a
 * result. They round to nearest even, and keep NaN and infinity. */
#ifndef VARIANTS_SIMD_BF16_PAIRS_H
#define VARIANTS_SIMD_BF16_PAIRS_H

#include "variants/simd/vector.h"

typedef uint16_t vu16 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t vf32_lanes; /* one bit for each */

enum { VU16_LANES = VECTOR_BYTES / 2 };

SIMD_INLINE vf32 pairs_first(vu32 pairs)
{
    return (vf32)(pairs << 16);
}

SIMD_INLINE vf32 pairs_second(vu32 pairs)
{
    return (vf32)(pairs & 0xffff0000);
}

/* Pairs each element in the low (0) or high (1) half of `first` with the one of `second`. */
SIMD_INLINE vu32 pairs_zip(vu16 first, vu16 second, int half)
{
    vu32 element = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    element += half ? VF32_LANES : 0U;
    vu32 sources = element | (element + VU16_LANES) << 16;
    return (vu32)_mm512_permutex2var_epi16((__m512i)first, (__m512i)sources, (__m512i)second);
}

SIMD_INLINE vu16 vu16_min(vu16 a, vu16 b)
{
    return (vu16)_mm512_min_epu16((__m512i)a, (__m512i)b);
}

SIMD_INLINE unsigned vu16_least(vu16 value)
{
    __m256i half = _mm256_min_epu16(_mm512_castsi512_si256((__m512i)value),
                                    _mm512_extracti64x4_epi64((__m512i)value, 1));
    __m128i quarter =
        _mm_min_epu16(_mm256_castsi256_si128(half), _mm256_extracti128_si256(half, 1));
    return (unsigned)_mm_extract_epi16(_mm_minpos_epu16(quarter), 0);
}

#ifndef TBENCH_SIMDE

/* Adds the lanes in which a value is subnormal. */
SIMD_INLINE vf32_lanes vf32_or_subnormals(vf32_lanes lanes, vf32 value)
{
    return _kor_mask16(lanes, _mm512_fpclass_ps_mask(value, 0x20));
}

/* Adds both products of each lane's pairs. These two are in assembly, because the intrinsics need
 * compiler flags that the rest of this build must not have. */
SIMD_INLINE vf32 pairs_accumulate(vf32 sum, vu32 a, vu32 b)
{
    __asm__ volatile("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
}

/* The elements of `low`, and then those of `high`. */
SIMD_INLINE vu32 pairs_narrow(vf32 low, vf32 high)
{
    vu32 narrowed;
    __asm__("vcvtne2ps2bf16 %1, %2, %0" : "=v"(narrowed) : "v"(low), "v"(high));
    return narrowed;
}

#else /* SIMDe lacks these. */

SIMD_INLINE vu32 has_no_exponent(vf32 value)
{
    return (vu32)(((vu32)value & 0x7f800000) == 0);
}

SIMD_INLINE vf32 flushed(vf32 value)
{
    return (vf32)((vu32)value & ~(has_no_exponent(value) >> 1));
}

SIMD_INLINE vf32_lanes vf32_or_subnormals(vf32_lanes lanes, vf32 value)
{
    for (int i = 0; i < VF32_LANES; i++)
        lanes |= (vf32_lanes)((flushed(value)[i] == 0 && value[i] != 0) << i);
    return lanes;
}

SIMD_INLINE vf32 pairs_accumulate(vf32 sum, vu32 a, vu32 b)
{
    sum = flushed(vf32_fma(flushed(pairs_second(a)), flushed(pairs_second(b)), flushed(sum)));
    return flushed(vf32_fma(flushed(pairs_first(a)), flushed(pairs_first(b)), sum));
}

SIMD_INLINE vu32 pairs_narrow(vf32 low, vf32 high)
{
    vu32 narrowed;
    vf32_store_bf16((uint16_t *)&narrowed, flushed(low));
    vf32_store_bf16((uint16_t *)&narrowed + VF32_LANES, flushed(high));
    return narrowed;
}

#endif

#endif

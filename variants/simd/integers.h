/* What the elementwise kernels need beyond vector.h, mostly for lanes of narrow integers.
 *
 *     vi32_load_i8(from), vi32_load_u8(from)   widening
 *     vi32_store_bytes(to, v)                  the low byte of each lane
 *     vf32_round(v)                            to nearest even, of values that fit an int32_t
 *     masks_narrow(a, b)                       lanes of all ones or all zeros, at half the width
 *     stream_bytes(to, from, n)                a copy past the caches; n is a power of two up to
 *                                              VECTOR_BYTES, and `to` is aligned to it */
#ifndef VARIANTS_SIMD_INTEGERS_H
#define VARIANTS_SIMD_INTEGERS_H

#include <math.h>

#include "variants/simd/vector.h"

typedef int8_t vi8 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint8_t vu8 __attribute__((vector_size(VECTOR_BYTES)));
typedef int16_t vi16 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t vu16 __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t vi32 __attribute__((vector_size(VECTOR_BYTES)));
typedef int64_t vi64 __attribute__((vector_size(VECTOR_BYTES)));

#if defined(SIMD_ISA_avx512)

/* In two steps, which SIMDe can emulate as well. */
SIMD_INLINE vi32 vi32_load_i8(const void *from)
{
    return (vi32)_mm512_cvtepi16_epi32(_mm256_cvtepi8_epi16(_mm_loadu_si128(from)));
}

SIMD_INLINE vi32 vi32_load_u8(const void *from)
{
    return (vi32)_mm512_cvtepi16_epi32(_mm256_cvtepu8_epi16(_mm_loadu_si128(from)));
}

SIMD_INLINE void vi32_store_bytes(void *to, vi32 value)
{
    typedef uint8_t bytes __attribute__((vector_size(VF32_LANES), aligned(1), may_alias));
    *(bytes *)to = __builtin_convertvector(value, bytes);
}

SIMD_INLINE vi32 vf32_round(vf32 value)
{
    return (vi32)_mm512_cvtps_epi32(value);
}

/* Packing works within 128-bit quarters, which leaves the 64-bit pieces interleaved. */
SIMD_INLINE vu32 masks_narrow(vu32 a, vu32 b)
{
    vu64 order = {0, 2, 4, 6, 1, 3, 5, 7};
    return (vu32)_mm512_permutexvar_epi64((__m512i)order,
                                          _mm512_packs_epi16((__m512i)a, (__m512i)b));
}

#elif defined(SIMD_ISA_avx2)

SIMD_INLINE vi32 vi32_load_i8(const void *from)
{
    return (vi32)_mm256_cvtepi8_epi32(_mm_loadl_epi64(from));
}

SIMD_INLINE vi32 vi32_load_u8(const void *from)
{
    return (vi32)_mm256_cvtepu8_epi32(_mm_loadl_epi64(from));
}

SIMD_INLINE void vi32_store_bytes(void *to, vi32 value)
{
    __m256i low_bytes = _mm256_shuffle_epi8((__m256i)value, _mm256_set1_epi32(0x0c080400));
    _mm_storel_epi64(to, _mm_unpacklo_epi32(_mm256_castsi256_si128(low_bytes),
                                            _mm256_extracti128_si256(low_bytes, 1)));
}

SIMD_INLINE vi32 vf32_round(vf32 value)
{
    return (vi32)_mm256_cvtps_epi32(value);
}

/* Packing works within 128-bit halves, which leaves the 64-bit pieces interleaved. */
SIMD_INLINE vu32 masks_narrow(vu32 a, vu32 b)
{
    return (vu32)_mm256_permute4x64_epi64(_mm256_packs_epi16((__m256i)a, (__m256i)b), 0xd8);
}

#elif defined(SIMD_ISA_neon)

SIMD_INLINE uint8x8_t load_four_bytes(const void *from)
{
    uint32_t bytes;
    memcpy(&bytes, from, sizeof bytes);
    return vcreate_u8(bytes);
}

SIMD_INLINE vi32 vi32_load_i8(const void *from)
{
    return vmovl_s16(vget_low_s16(vmovl_s8(vreinterpret_s8_u8(load_four_bytes(from)))));
}

SIMD_INLINE vi32 vi32_load_u8(const void *from)
{
    return (vi32)vmovl_u16(vget_low_u16(vmovl_u8(load_four_bytes(from))));
}

SIMD_INLINE void vi32_store_bytes(void *to, vi32 value)
{
    uint32_t bytes = ((vu32)vqtbl1q_u8((vu8)value, (vu8)vdupq_n_u32(0x0c080400)))[0];
    memcpy(to, &bytes, sizeof bytes);
}

SIMD_INLINE vi32 vf32_round(vf32 value)
{
    return vcvtnq_s32_f32(value);
}

SIMD_INLINE vu32 masks_narrow(vu32 a, vu32 b)
{
    return (vu32)vuzp1q_u8((vu8)a, (vu8)b);
}

#else

SIMD_INLINE vi32 vi32_load_i8(const void *from)
{
    const int8_t *bytes = from;
    return (vi32){bytes[0], bytes[1], bytes[2], bytes[3]};
}

SIMD_INLINE vi32 vi32_load_u8(const void *from)
{
    const uint8_t *bytes = from;
    return (vi32){bytes[0], bytes[1], bytes[2], bytes[3]};
}

SIMD_INLINE void vi32_store_bytes(void *to, vi32 value)
{
    for (int lane = 0; lane < VF32_LANES; lane++)
        ((uint8_t *)to)[lane] = (uint8_t)value[lane];
}

/* Every float of magnitude 2^23 or more is an integer already. A smaller one is rounded by adding
 * 2^23, with its own sign, and subtracting that again. */
SIMD_INLINE vi32 vf32_round(vf32 value)
{
    vu32 small = (vu32)((value > -0x1p23F) & (value < 0x1p23F));
    vf32 shift = (vf32)((((vu32)value & 0x80000000) | (vu32)vf32_broadcast(0x1p23F)) & small);
    return __builtin_convertvector(value + shift - shift, vi32);
}

SIMD_INLINE vu32 masks_narrow(vu32 a, vu32 b)
{
    union {
        vu32 halves[2];
        uint16_t lanes __attribute__((vector_size(2 * VECTOR_BYTES)));
    } both = {{a, b}};
    return (vu32) __builtin_convertvector(both.lanes, vu8);
}

#endif

SIMD_INLINE void stream_bytes(void *to, const void *from, size_t bytes)
{
    if (bytes == VECTOR_BYTES) {
        vf32_stream(to, vf32_load(from));
        return;
    }
#if defined(SIMD_ISA_avx2) || (defined(SIMD_ISA_avx512) && !defined(TBENCH_SIMDE))
    if (bytes < 8)
        memcpy(to, from, bytes);
    else if (bytes == 8)
        _mm_stream_si64(to, _mm_cvtsi128_si64(_mm_loadl_epi64(from)));
    else if (bytes == 16)
        _mm_stream_si128(to, _mm_loadu_si128(from));
    else
        _mm256_stream_si256(to, _mm256_loadu_si256(from));
#else
    memcpy(to, from, bytes);
#endif
}

#endif

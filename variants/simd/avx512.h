/* AVX-512 F, BW, DQ and VL. Include vector.h, which describes these functions.
 * With TBENCH_SIMDE defined, SIMDe emulates it, so that an AVX2 machine can test the kernels. */
#ifdef TBENCH_SIMDE
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#else
#include <immintrin.h>
#endif

SIMD_INLINE vf32 vf32_broadcast(float value)
{
    return _mm512_set1_ps(value);
}

SIMD_INLINE vf64 vf64_broadcast(double value)
{
    return _mm512_set1_pd(value);
}

SIMD_INLINE vf32 vf32_fma(vf32 a, vf32 b, vf32 c)
{
    return _mm512_fmadd_ps(a, b, c);
}

SIMD_INLINE vf64 vf64_fma(vf64 a, vf64 b, vf64 c)
{
    return _mm512_fmadd_pd(a, b, c);
}

SIMD_INLINE vf32 vf32_max(vf32 a, vf32 b)
{
    return _mm512_max_ps(a, b);
}

SIMD_INLINE vf64 vf64_max(vf64 a, vf64 b)
{
    return _mm512_max_pd(a, b);
}

SIMD_INLINE vf32 vf32_load_f16(const uint16_t *from)
{
    return _mm512_cvtph_ps(_mm256_loadu_si256((const void *)from));
}

typedef uint16_t vu16_half __attribute__((vector_size(VECTOR_BYTES / 2), aligned(2), may_alias));

SIMD_INLINE vu32 vu32_load_u16(const uint16_t *from)
{
    return (vu32)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)from));
}

SIMD_INLINE void vu32_store_u16(uint16_t *to, vu32 value)
{
    *(vu16_half *)to = __builtin_convertvector(value, vu16_half);
}

#ifndef TBENCH_SIMDE

SIMD_INLINE void vf32_store_f16(uint16_t *to, vf32 value)
{
    _mm256_storeu_si256((void *)to, _mm512_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT));
}

SIMD_INLINE void vf32_stream(float *to, vf32 value)
{
    _mm512_stream_ps(to, value);
}

SIMD_INLINE void vf64_stream(double *to, vf64 value)
{
    _mm512_stream_pd(to, value);
}

SIMD_INLINE void stream_fence(void)
{
    _mm_sfence();
}

/* One bit for each 16-bit word. */
SIMD_INLINE uint32_t mask_of_bytes(size_t bytes)
{
    return (uint32_t)((UINT64_C(1) << bytes / 2) - 1);
}

SIMD_INLINE vu32 vector_load_bytes(const void *from, size_t bytes)
{
    return (vu32)_mm512_maskz_loadu_epi16(mask_of_bytes(bytes), from);
}

SIMD_INLINE void vector_store_bytes(void *to, vu32 value, size_t bytes)
{
    _mm512_mask_storeu_epi16(to, mask_of_bytes(bytes), (__m512i)value);
}

#else /* SIMDe lacks the narrowing, and its masked accesses touch the whole vector. */

#include "variants/simd/plain_memory.h"

SIMD_INLINE void vf32_store_f16(uint16_t *to, vf32 value)
{
    for (size_t half = 0; half < 2; half++) {
        __m256 floats = _mm256_loadu_ps((const float *)&value + 8 * half);
        _mm_storeu_si128((__m128i *)to + half, _mm256_cvtps_ph(floats, _MM_FROUND_TO_NEAREST_INT));
    }
}

#endif

SIMD_INLINE vf32 vf32_zip(vf32 a, vf32 b, int half)
{
    vu32 lanes = {0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23};
    return _mm512_permutex2var_ps(a, (__m512i)(lanes + (half ? 8U : 0U)), b);
}

SIMD_INLINE vf64 vf64_zip(vf64 a, vf64 b, int half)
{
    vu32 lanes = {0, 1, 16, 17, 2, 3, 18, 19, 4, 5, 20, 21, 6, 7, 22, 23};
    return (vf64)_mm512_permutex2var_ps((vf32)a, (__m512i)(lanes + (half ? 8U : 0U)), (vf32)b);
}

/* The 2, 4, 8 or 16 floats at `from`, again and again. */
SIMD_INLINE vf32 vf32_load_repeated(const float *from, size_t count)
{
    if (count == 2) { /* as a double, or gcc would load it first and then shuffle it */
        double pair;
        memcpy(&pair, from, sizeof pair);
        return (vf32)_mm512_set1_pd(pair);
    }
    return count == 4   ? _mm512_broadcast_f32x4(_mm_loadu_ps(from))
           : count == 8 ? _mm512_broadcast_f32x8(_mm256_loadu_ps(from))
                        : _mm512_loadu_ps(from);
}

/* Each lane of `sources` says which lane of `value` goes there, modulo 16. */
SIMD_INLINE vf32 vf32_permute(vf32 value, vu32 sources)
{
    return _mm512_permutexvar_ps((__m512i)sources, value);
}

/* The sums of adjacent lanes: those of a, and then those of b. */
SIMD_INLINE vf32 vf32_add_pairs(vf32 a, vf32 b)
{
    vu32 even = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    return _mm512_add_ps(_mm512_permutex2var_ps(a, (__m512i)even, b),
                         _mm512_permutex2var_ps(a, (__m512i)(even + 1), b));
}

/* Those three, for doubles. */

SIMD_INLINE vf64 vf64_load_repeated(const double *from, size_t count)
{
    return count == 2   ? _mm512_broadcast_f64x2(_mm_loadu_pd(from))
           : count == 4 ? _mm512_broadcast_f64x4(_mm256_loadu_pd(from))
                        : _mm512_loadu_pd(from);
}

SIMD_INLINE vf64 vf64_permute(vf64 value, vu64 sources)
{
    return _mm512_permutexvar_pd((__m512i)sources, value);
}

SIMD_INLINE vf64 vf64_add_pairs(vf64 a, vf64 b)
{
    vu64 even = {0, 2, 4, 6, 8, 10, 12, 14};
    return _mm512_add_pd(_mm512_permutex2var_pd(a, (__m512i)even, b),
                         _mm512_permutex2var_pd(a, (__m512i)(even + 1), b));
}

/* These interleave the partial sums of two vectors. Twice over, they leave those of each of four
 * vectors in every fourth lane. For f32, quicker shuffles within 128 bits are enough. */
SIMD_INLINE vf32 vf32_fold(vf32 a, vf32 b)
{
    return (vf32)_mm512_unpacklo_ps(a, b) + (vf32)_mm512_unpackhi_ps(a, b);
}

SIMD_INLINE vf64 vf64_fold(vf64 a, vf64 b)
{
    return vf64_zip(a, b, 0) + vf64_zip(a, b, 1);
}

/* Each quarter of the result holds the sums of that quarter of four vectors, or of two. */
SIMD_INLINE vf32 vf32_add_within_quarters(const vf32 v[4])
{
    return vf32_fold(vf32_fold(v[0], v[2]), vf32_fold(v[1], v[3]));
}

SIMD_INLINE vf64 vf64_add_within_quarters(const vf64 v[2])
{
    return (vf64)_mm512_unpacklo_pd(v[0], v[1]) + (vf64)_mm512_unpackhi_pd(v[0], v[1]);
}

/* The sums of adjacent quarters: those of a, and then those of b. */
SIMD_INLINE vf32 vf32_add_quarters(vf32 a, vf32 b)
{
    return (vf32)_mm512_shuffle_f32x4(a, b, 0x88) + (vf32)_mm512_shuffle_f32x4(a, b, 0xdd);
}

SIMD_INLINE vf64 vf64_add_quarters(vf64 a, vf64 b)
{
    return (vf64)_mm512_shuffle_f64x2(a, b, 0x88) + (vf64)_mm512_shuffle_f64x2(a, b, 0xdd);
}

SIMD_INLINE void vf32_sum_four(const vf32 v[4], float sums[4])
{
    vf32 all = vf32_add_within_quarters(v);
    __m256 half = _mm512_castps512_ps256(all) + _mm512_extractf32x8_ps(all, 1);
    _mm_storeu_ps(sums, _mm256_castps256_ps128(half) + _mm256_extractf128_ps(half, 1));
}

SIMD_INLINE void vf64_sum_four(const vf64 v[4], double sums[4])
{
    vf64 all = vf64_fold(vf64_fold(v[0], v[2]), vf64_fold(v[1], v[3]));
    _mm256_storeu_pd(sums, _mm512_castpd512_pd256(all) + _mm512_extractf64x4_pd(all, 1));
}

#include "variants/simd/zip_transpose.h"

/* AVX2 with FMA and F16C. Include vector.h, which describes these functions. */
#include <immintrin.h>

SIMD_INLINE vf32 vf32_broadcast(float value)
{
    return _mm256_set1_ps(value);
}

SIMD_INLINE vf64 vf64_broadcast(double value)
{
    return _mm256_set1_pd(value);
}

SIMD_INLINE vf32 vf32_fma(vf32 a, vf32 b, vf32 c)
{
    return _mm256_fmadd_ps(a, b, c);
}

SIMD_INLINE vf64 vf64_fma(vf64 a, vf64 b, vf64 c)
{
    return _mm256_fmadd_pd(a, b, c);
}

SIMD_INLINE vf32 vf32_max(vf32 a, vf32 b)
{
    return _mm256_max_ps(a, b);
}

SIMD_INLINE vf64 vf64_max(vf64 a, vf64 b)
{
    return _mm256_max_pd(a, b);
}

SIMD_INLINE void vf32_sum_four(const vf32 v[4], float sums[4])
{
    __m256 halves = _mm256_hadd_ps(_mm256_hadd_ps(v[0], v[1]), _mm256_hadd_ps(v[2], v[3]));
    _mm_storeu_ps(sums, _mm256_castps256_ps128(halves) + _mm256_extractf128_ps(halves, 1));
}

SIMD_INLINE void vf64_sum_four(const vf64 v[4], double sums[4])
{
    __m256d first = _mm256_hadd_pd(v[0], v[1]), second = _mm256_hadd_pd(v[2], v[3]);
    _mm256_storeu_pd(sums, _mm256_permute2f128_pd(first, second, 0x21) +
                               _mm256_blend_pd(first, second, 0xc));
}

SIMD_INLINE void vf32_stream(float *to, vf32 value)
{
    _mm256_stream_ps(to, value);
}

SIMD_INLINE void vf64_stream(double *to, vf64 value)
{
    _mm256_stream_pd(to, value);
}

SIMD_INLINE void stream_fence(void)
{
    _mm_sfence();
}

SIMD_INLINE vf32 vf32_load_f16(const uint16_t *from)
{
    return _mm256_cvtph_ps(_mm_loadu_si128((const void *)from));
}

SIMD_INLINE void vf32_store_f16(uint16_t *to, vf32 value)
{
    _mm_storeu_si128((void *)to, _mm256_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT));
}

SIMD_INLINE vu32 vu32_load_u16(const uint16_t *from)
{
    return (vu32)_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)from));
}

SIMD_INLINE void vu32_store_u16(uint16_t *to, vu32 value)
{
    __m128i low = _mm256_castsi256_si128((__m256i)value);
    __m128i high = _mm256_extracti128_si256((__m256i)value, 1);
    _mm_storeu_si128((void *)to, _mm_packus_epi32(low, high));
}

SIMD_INLINE vu32 first_lanes(size_t count)
{
    static const int32_t window[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
    return (vu32)_mm256_loadu_si256((const void *)(window + 8 - count));
}

/* A masked load that reaches into an inaccessible page is slow, and faults under QEMU. So near the
 * end of a page, the vector is loaded from further back and its lanes are moved down. */
SIMD_INLINE vu32 vector_load_bytes(const void *from, size_t bytes)
{
    enum { PAGE = 4096 };
    if (__builtin_constant_p(bytes) && bytes == VECTOR_BYTES)
        return (vu32)_mm256_loadu_si256(from);
    const char *start = from;
    size_t words = bytes / 4;
    __m256 value;
    if (__builtin_expect((uintptr_t)start % PAGE <= PAGE - VECTOR_BYTES, 1)) {
        value = _mm256_maskload_ps(from, (__m256i)first_lanes(words));
    } else {
        value =
            _mm256_maskload_ps((const float *)from - (8 - words), (__m256i)~first_lanes(8 - words));
        value = _mm256_permutevar8x32_ps(
            value, (__m256i)((vu32){0, 1, 2, 3, 4, 5, 6, 7} - (uint32_t)words));
    }
    if (bytes % 4 == 0)
        return (vu32)value;
    uint16_t last;
    memcpy(&last, start + bytes - 2, sizeof last);
    return (vu32)value | ((first_lanes(words + 1) ^ first_lanes(words)) & last);
}

/* In pieces, since a masked store is microcoded on AMD's processors. */
SIMD_INLINE void vector_store_bytes(void *to, vu32 value, size_t bytes)
{
    char *next = to;
    __m128i rest = _mm256_castsi256_si128((__m256i)value);
    if (bytes == VECTOR_BYTES) {
        _mm256_storeu_si256(to, (__m256i)value);
        return;
    }
    if (bytes & 16) {
        _mm_storeu_si128(to, rest);
        rest = _mm256_extracti128_si256((__m256i)value, 1);
        next += 16;
    }
    SIMD_UNROLL
    for (size_t piece = 8; piece >= 2; piece /= 2)
        if (bytes & piece) {
            long long low = _mm_cvtsi128_si64(rest);
            memcpy(next, &low, piece);
            rest = piece == 8 ? _mm_srli_si128(rest, 8) : _mm_srli_si128(rest, 4);
            next += piece;
        }
}

/* Each lane of `sources` says which lane of `value` goes there, modulo 8. */
SIMD_INLINE vf32 vf32_permute(vf32 value, vu32 sources)
{
    return _mm256_permutevar8x32_ps(value, (__m256i)sources);
}

/* The sums of adjacent lanes: those of a, and then those of b. */
SIMD_INLINE vf32 vf32_add_pairs(vf32 a, vf32 b)
{
    vf32 halves_mixed = _mm256_add_ps(_mm256_shuffle_ps(a, b, 0x88), _mm256_shuffle_ps(a, b, 0xdd));
    return (vf32)_mm256_permute4x64_pd((__m256d)halves_mixed, 0xd8);
}

/* Shuffles work within 128-bit halves, so the halves are transposed first and exchanged last. */
SIMD_INLINE void vf32_transpose(vf32 rows[VF32_LANES])
{
    vf32 pairs[8], quads[8];
    SIMD_UNROLL
    for (int i = 0; i < 8; i += 2) {
        pairs[i] = _mm256_unpacklo_ps(rows[i], rows[i + 1]);
        pairs[i + 1] = _mm256_unpackhi_ps(rows[i], rows[i + 1]);
    }
    SIMD_UNROLL
    for (int i = 0; i < 8; i += 2) {
        int first = (i & 4) + (i & 2) / 2;
        quads[i] = _mm256_shuffle_ps(pairs[first], pairs[first + 2], 0x44);
        quads[i + 1] = _mm256_shuffle_ps(pairs[first], pairs[first + 2], 0xee);
    }
    SIMD_UNROLL
    for (int i = 0; i < 4; i++) {
        rows[i] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x20);
        rows[i + 4] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x31);
    }
}

SIMD_INLINE void vf64_transpose(vf64 rows[VF64_LANES])
{
    vf64 pairs[4] = {_mm256_unpacklo_pd(rows[0], rows[1]), _mm256_unpackhi_pd(rows[0], rows[1]),
                     _mm256_unpacklo_pd(rows[2], rows[3]), _mm256_unpackhi_pd(rows[2], rows[3])};
    SIMD_UNROLL
    for (int i = 0; i < 2; i++) {
        rows[i] = _mm256_permute2f128_pd(pairs[i], pairs[i + 2], 0x20);
        rows[i + 2] = _mm256_permute2f128_pd(pairs[i], pairs[i + 2], 0x31);
    }
}

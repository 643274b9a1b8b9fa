/* Sums of products of bytes. Each 32-bit lane multiplies its four unsigned bytes by four signed
 * ones, and adds the products to a partial sum.
 *
 * Define BYTES_DOT before including this. With 1 it uses the dot-product instruction of VNNI or
 * NEON, and a partial sum is an i32; the caller must check that the CPU has it. With 0 a partial
 * sum is two i16, one for bytes 0 and 1 and one for bytes 2 and 3. Each pair of products must then
 * fit an i16. A partial sum may wrap as it grows, but its final value must fit too.
 *
 *     bytes_start(sums)               one lane of a partial sum, equal to the total of sums[0..3]
 *     bytes_add(partial, u, s)        adds the products of unsigned u and signed s
 *     bytes_total(partial)            converts a partial sum to an i32
 *     bytes_add_signed(total, a, s)   adds the products of signed a and s to an i32. No byte of s
 *                                     may be -128. Use it only where BYTES_TAKE_255 is 0 */
#ifndef VARIANTS_SIMD_BYTES_H
#define VARIANTS_SIMD_BYTES_H

#include "variants/simd/vector.h"

typedef int32_t bytes_i32 __attribute__((vector_size(VECTOR_BYTES)));
typedef int16_t bytes_i16 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t bytes_u16 __attribute__((vector_size(VECTOR_BYTES)));

#if defined(SIMD_ISA_avx512)
#define BYTES_X86(name, a, b) _mm512_##name((__m512i)(a), (__m512i)(b))
#elif defined(SIMD_ISA_avx2)
#define BYTES_X86(name, a, b) _mm256_##name((__m256i)(a), (__m256i)(b))
#endif

/* Whether bytes_add takes unsigned bytes over 127. Only VNNI does: NEON's instruction reads them as
 * negative, and without a dot product two such products can overflow an i16. */
#if BYTES_DOT && !defined(SIMD_ISA_neon)
#define BYTES_TAKE_255 1
#else
#define BYTES_TAKE_255 0
#endif

#if BYTES_DOT

SIMD_INLINE uint32_t bytes_start(const int32_t sums[4])
{
    return (uint32_t)(sums[0] + sums[1] + sums[2] + sums[3]);
}

/* In assembly, because the intrinsics need compiler flags that the rest of this build must not
 * have. */
SIMD_INLINE vu32 bytes_add(vu32 partial, vu32 u, vu32 s)
{
#if defined(SIMD_ISA_neon)
#ifdef __ARM_FEATURE_DOTPROD
    __asm__("sdot %0.4s, %1.16b, %2.16b" : "+w"(partial) : "w"(u), "w"(s));
#else /* the assembler has to be told of a newer CPU than the compiler builds for */
    __asm__(".arch armv8.2-a+dotprod\nsdot %0.4s, %1.16b, %2.16b" : "+w"(partial) : "w"(u), "w"(s));
#endif
#elif defined(SIMD_ISA_avx512) && !defined(TBENCH_SIMDE)
    __asm__("vpdpbusd %2, %1, %0" : "+v"(partial) : "v"(u), "v"(s));
#elif defined(SIMD_ISA_avx2) && !defined(TBENCH_SIMDE)
    __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(partial) : "x"(u), "x"(s));
#else
    for (uint32_t shift = 0; shift < 32; shift += 8)
        partial += (u >> shift & 255) * (vu32)((bytes_i32)(s << (24 - shift)) >> 24);
#endif
    return partial;
}

SIMD_INLINE bytes_i32 bytes_total(vu32 partial)
{
    return (bytes_i32)partial;
}

SIMD_INLINE bytes_i32 bytes_add_signed(bytes_i32 total, vu32 a, vu32 s)
{
    return (bytes_i32)bytes_add((vu32)total, a, s);
}

#else

SIMD_INLINE uint32_t bytes_start(const int32_t sums[4])
{
    return (uint16_t)(sums[0] + sums[1]) | (uint32_t)(sums[2] + sums[3]) << 16;
}

/* These two extend the odd or the even bytes to 16 bits, with their signs. */
SIMD_INLINE bytes_u16 odd_bytes(vu32 s)
{
    return (bytes_u16)((bytes_i16)s >> 8);
}

SIMD_INLINE bytes_u16 even_bytes(vu32 s)
{
    return odd_bytes((vu32)((bytes_u16)s << 8));
}

SIMD_INLINE vu32 bytes_add(vu32 partial, vu32 u, vu32 s)
{
#ifdef BYTES_X86
    bytes_u16 pairs = (bytes_u16)BYTES_X86(maddubs_epi16, u, s);
#else
    bytes_u16 pairs = ((bytes_u16)u & 255) * even_bytes(s) + ((bytes_u16)u >> 8) * odd_bytes(s);
#endif
    return (vu32)((bytes_u16)partial + pairs);
}

SIMD_INLINE bytes_i32 bytes_total(vu32 partial)
{
#ifdef BYTES_X86
    return (bytes_i32)BYTES_X86(madd_epi16, partial, (bytes_i16){0} + 1);
#else
    return ((bytes_i32)(partial << 16) >> 16) + ((bytes_i32)partial >> 16);
#endif
}

/* x86 multiplies only unsigned by signed bytes, so it computes a * s as |a| * (s with a's sign
 * applied). */
SIMD_INLINE bytes_i32 bytes_add_signed(bytes_i32 total, vu32 a, vu32 s)
{
#if defined(SIMD_ISA_avx512)
    __m512i moved = _mm512_mask_sub_epi8((__m512i)s, _mm512_movepi8_mask((__m512i)a),
                                         _mm512_setzero_si512(), (__m512i)s);
    vu32 pairs = (vu32)_mm512_maddubs_epi16(_mm512_abs_epi8((__m512i)a), moved);
#elif defined(SIMD_ISA_avx2)
    vu32 pairs =
        (vu32)_mm256_maddubs_epi16(_mm256_abs_epi8((__m256i)a), BYTES_X86(sign_epi8, s, a));
#else
    vu32 pairs = (vu32)(even_bytes(a) * even_bytes(s) + odd_bytes(a) * odd_bytes(s));
#endif
    total += bytes_total(pairs);
#if defined(__clang__) && defined(BYTES_X86) && !defined(TBENCH_SIMDE)
    __asm__("" : "+v"(total)); /* or clang regroups a chain of these sums, and spills its terms */
#endif
    return total;
}

#endif

#endif

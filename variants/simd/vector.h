/* Vectors of the instruction set that this file is being compiled for.
 *
 * vf32 and vf64 are the compiler's own vector types, so +, -, *, comparisons and [] work on them.
 * An instruction set's header supplies only what plain C cannot say. With T for vf32 or vf64:
 *
 *     T_broadcast(x)                  x in every lane
 *     T_fma(a, b, c)                  a * b + c, fused where the hardware can
 *     T_max(a, b)                     a > b ? a : b, so b where either is NaN
 *     T_sum_four(vectors, sums)       adds up the lanes of each of four vectors
 *     T_stream(to, v)                 a store past the caches; `to` is aligned to VECTOR_BYTES
 *     stream_fence()                  orders streamed stores before all later stores
 *     T_transpose(rows)               of a square of vectors, in place
 *     vf32_load_f16(from)             widening
 *     vf32_store_f16(to, v)           narrowing, to nearest even
 *     vu32_load_u16, vu32_store_u16   likewise for integers below 65536
 *     vector_load_bytes(from, n)      the first n <= VECTOR_BYTES bytes, n even, and then zeros
 *     vector_store_bytes(to, v, n)
 *
 * avx512.h has a few more, for kernels that only vectors of 16 floats need.
 *
 * Nothing here touches a byte outside the range that it is given, and only T_stream needs
 * alignment. */
#ifndef VARIANTS_SIMD_VECTOR_H
#define VARIANTS_SIMD_VECTOR_H

#include <stdint.h>
#include <string.h>

#include "variants/simd/isa.h"

/* Kernels rely on constant arguments to unroll loops and keep arrays of vectors in registers.
 * Under sanitizers and emulation that takes minutes to compile, so those builds do without. */
#ifdef TBENCH_COMPACT
#define SIMD_INLINE static inline
#define SIMD_UNROLL
#elif defined(__clang__)
/* Given a count, clang would unroll a loop before inlining has made its length known. */
#pragma clang diagnostic ignored "-Wpass-failed"
#define SIMD_INLINE static inline __attribute__((always_inline))
#define SIMD_UNROLL _Pragma("clang loop unroll(full)")
#else
#define SIMD_INLINE static inline __attribute__((always_inline))
#define SIMD_UNROLL _Pragma("GCC unroll 32")
#endif
#define SIMD_NO_UNROLL _Pragma("GCC unroll 1")

#if defined(SIMD_ISA_avx512)
#define VECTOR_BYTES 64
#define VECTOR_REGISTERS 32
#elif defined(SIMD_ISA_avx2)
#define VECTOR_BYTES 32
#define VECTOR_REGISTERS 16
#elif defined(SIMD_ISA_neon)
#define VECTOR_BYTES 16
#define VECTOR_REGISTERS 32
#else
#define VECTOR_BYTES 16
#define VECTOR_REGISTERS 16
#endif

typedef float vf32 __attribute__((vector_size(VECTOR_BYTES)));
typedef double vf64 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t vu32 __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t vu64 __attribute__((vector_size(VECTOR_BYTES)));

enum { VF32_LANES = VECTOR_BYTES / 4, VF64_LANES = VECTOR_BYTES / 8 };

#if defined(SIMD_ISA_avx512)
#include "variants/simd/avx512.h"
#elif defined(SIMD_ISA_avx2)
#include "variants/simd/avx2.h"
#elif defined(SIMD_ISA_neon)
#include "variants/simd/neon.h"
#else
#include "variants/simd/portable.h"
#endif

/* ---- sum + a * b, in the register that `sum` is in ----------------------------------------- */

/* x86's FMA overwrites any one of its operands. In an unrolled loop that fills the registers, gcc
 * picks now one and now another, and ends up moving and spilling the sums. */
#if defined(SIMD_ISA_avx2) || (defined(SIMD_ISA_avx512) && !defined(TBENCH_SIMDE))
#define ACCUMULATE(T, suffix)                                                                      \
    __asm__ volatile("vfmadd231" suffix " %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b))
#define KEEP_IN_REGISTER(value) __asm__("" : "+v"(value))
#else
#define KEEP_IN_REGISTER(value) (void)(value)
#define ACCUMULATE(T, suffix) sum = T##_fma(a, b, sum)
#endif

SIMD_INLINE vf32 vf32_accumulate(vf32 sum, vf32 a, vf32 b)
{
    ACCUMULATE(vf32, "ps");
    return sum;
}

SIMD_INLINE vf64 vf64_accumulate(vf64 sum, vf64 a, vf64 b)
{
    ACCUMULATE(vf64, "pd");
    return sum;
}

/* ---- Whole vectors ------------------------------------------------------------------------- */

typedef vf32 unaligned_vf32 __attribute__((aligned(1), may_alias));
typedef vf64 unaligned_vf64 __attribute__((aligned(1), may_alias));

SIMD_INLINE vf32 vf32_load(const float *from)
{
    return *(const unaligned_vf32 *)from;
}

SIMD_INLINE vf64 vf64_load(const double *from)
{
    return *(const unaligned_vf64 *)from;
}

SIMD_INLINE void vf32_store(float *to, vf32 value)
{
    *(unaligned_vf32 *)to = value;
}

SIMD_INLINE void vf64_store(double *to, vf64 value)
{
    *(unaligned_vf64 *)to = value;
}

SIMD_INLINE vf32 vf32_load_bf16(const uint16_t *from)
{
    return (vf32)(vu32_load_u16(from) << 16);
}

/* Adding just under half a step, and one more where the kept part is odd, rounds to nearest even.
 * The carry could turn a NaN into infinity or zero, so a NaN is truncated and made quiet
 * instead. */
SIMD_INLINE void vf32_store_bf16(uint16_t *to, vf32 value)
{
    vu32 bits = (vu32)value;
    vu32 rounded = bits + 0x7fff + (bits >> 16 & 1);
    vu32 is_nan = (vu32)(value != value); // NOLINT(misc-redundant-expression)
    vu32_store_u16(to, ((rounded & ~is_nan) | ((bits | 0x400000) & is_nan)) >> 16);
}

/* ---- The first `count` lanes; a load makes the others zero --------------------------------- */

SIMD_INLINE vf32 vf32_load_partial(const float *from, size_t count)
{
    return (vf32)vector_load_bytes(from, count * sizeof *from);
}

SIMD_INLINE vf64 vf64_load_partial(const double *from, size_t count)
{
    return (vf64)vector_load_bytes(from, count * sizeof *from);
}

SIMD_INLINE void vf32_store_partial(float *to, vf32 value, size_t count)
{
    vector_store_bytes(to, (vu32)value, count * sizeof *to);
}

SIMD_INLINE void vf64_store_partial(double *to, vf64 value, size_t count)
{
    vector_store_bytes(to, (vu32)value, count * sizeof *to);
}

/* A vector's worth of 16-bit elements on its way between a register and memory. */
typedef union {
    vu32 vector;
    uint16_t elements[VF32_LANES];
} staged_halves;

SIMD_INLINE vf32 vf32_load_f16_partial(const uint16_t *from, size_t count)
{
    staged_halves staged = {vector_load_bytes(from, count * sizeof *from)};
    return vf32_load_f16(staged.elements);
}

SIMD_INLINE vf32 vf32_load_bf16_partial(const uint16_t *from, size_t count)
{
    staged_halves staged = {vector_load_bytes(from, count * sizeof *from)};
    return vf32_load_bf16(staged.elements);
}

SIMD_INLINE void vf32_store_f16_partial(uint16_t *to, vf32 value, size_t count)
{
    staged_halves staged = {{0}};
    vf32_store_f16(staged.elements, value);
    vector_store_bytes(to, staged.vector, count * sizeof *to);
}

SIMD_INLINE void vf32_store_bf16_partial(uint16_t *to, vf32 value, size_t count)
{
    staged_halves staged = {{0}};
    vf32_store_bf16(staged.elements, value);
    vector_store_bytes(to, staged.vector, count * sizeof *to);
}

#endif

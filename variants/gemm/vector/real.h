/* The type that the GEMM kernels compute in, and its vectors to and from operands of any type. */
#ifndef VARIANTS_GEMM_VECTOR_REAL_H
#define VARIANTS_GEMM_VECTOR_REAL_H

#include <math.h>

#include "variants/gemm/kernels.h"
#include "variants/simd/vector.h"

#if REAL_BITS == 64
typedef double real;
typedef vf64 vector;
#define REAL TB_F64
#define VECTOR(operation) vf64_##operation
#define KERNEL_TABLE SIMD_NAME(gemm_kernels_f64)
#else
typedef float real;
typedef vf32 vector;
#define REAL TB_F32
#define VECTOR(operation) vf32_##operation
#define KERNEL_TABLE SIMD_NAME(gemm_kernels_f32)
#endif

enum { LANES = VECTOR_BYTES / sizeof(real) };

/* Twelve accumulators of 16 registers, or 24 of 32, keep two FMA units busy through their latency
 * and leave room for a row of B and an element of A. Six rows of A also fit the eight ways of an L1
 * cache, whatever their stride, which is why A needs no packing. */
enum {
    TILE_ROWS = 6,
    TILE_VECTORS = VECTOR_REGISTERS / 8,
    TILE_COLUMNS = TILE_VECTORS * LANES,
};

enum { STREAM_LEAD = 256 }; /* bytes by which a stream from far memory is prefetched into L1 */

/* Calls an inline function with the operands' type as a constant, its first argument. */
#define WITH_TYPE(type, function, ...)                                                             \
    (REAL == TB_F64 || (type) == REAL ? function(REAL, __VA_ARGS__)                                \
     : (type) == TB_F16               ? function(TB_F16, __VA_ARGS__)                              \
                                      : function(TB_BF16, __VA_ARGS__))

SIMD_INLINE ptrdiff_t size_of(tb_dtype type)
{
    return type == REAL ? sizeof(real) : sizeof(uint16_t);
}

/* Into L2. The address may lie outside any operand, since a prefetch cannot fault. */
SIMD_INLINE void prefetch(const void *address)
{
    __builtin_prefetch(address, 0, 2);
}

SIMD_INLINE void prefetch_far(bool into_l1, const void *address)
{
    into_l1 ? __builtin_prefetch(address) : prefetch(address);
}

/* max(floor, x) applies ReLU, or does nothing. With the operands in that order, a NaN passes
 * through. */
SIMD_INLINE vector floor_for(bool relu)
{
    return VECTOR(broadcast)(relu ? 0 : (real)-INFINITY);
}

/* Loads `count` adjacent elements, and zeros after them. */
SIMD_INLINE vector load(tb_dtype type, const void *from, size_t count)
{
    bool whole = count == LANES;
    if (type == TB_F16)
        return (vector)(whole ? vf32_load_f16(from) : vf32_load_f16_partial(from, count));
    if (type == TB_BF16)
        return (vector)(whole ? vf32_load_bf16(from) : vf32_load_bf16_partial(from, count));
    return whole ? VECTOR(load)(from) : VECTOR(load_partial)(from, count);
}

SIMD_INLINE void store(tb_dtype type, void *to, vector value, size_t count)
{
    bool whole = count == LANES;
    if (type == TB_F16)
        whole ? vf32_store_f16(to, (vf32)value) : vf32_store_f16_partial(to, (vf32)value, count);
    else if (type == TB_BF16)
        whole ? vf32_store_bf16(to, (vf32)value) : vf32_store_bf16_partial(to, (vf32)value, count);
    else
        whole ? VECTOR(store)(to, value) : VECTOR(store_partial)(to, value, count);
}

/* Likewise, for elements that are `stride` bytes apart. */
SIMD_INLINE vector gather(tb_dtype type, const char *from, ptrdiff_t stride, size_t count)
{
    if (stride == size_of(type))
        return load(type, from, count);
    if (type == REAL && count == LANES) { /* a load from the buffer would wait for its stores */
        vector whole = {0};
        SIMD_UNROLL
        for (ptrdiff_t lane = 0; lane < LANES; lane++)
            whole[lane] = *(const real *)(const void *)(from + lane * stride);
        return whole;
    }
    _Alignas(vector) char adjacent[VECTOR_BYTES] = {0};
    SIMD_NO_UNROLL
    for (ptrdiff_t lane = 0; lane < (ptrdiff_t)count; lane++)
        memcpy(adjacent + lane * size_of(type), from + lane * stride, (size_t)size_of(type));
    return load(type, adjacent, LANES);
}

SIMD_INLINE void scatter(tb_dtype type, char *to, ptrdiff_t stride, vector value, size_t count)
{
    if (stride == size_of(type)) {
        store(type, to, value, count);
        return;
    }
    _Alignas(vector) char adjacent[VECTOR_BYTES];
    store(type, adjacent, value, LANES);
    SIMD_NO_UNROLL
    for (ptrdiff_t lane = 0; lane < (ptrdiff_t)count; lane++)
        memcpy(to + lane * stride, adjacent + lane * size_of(type), (size_t)size_of(type));
}

#endif

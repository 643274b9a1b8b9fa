/* Sum in f64 arithmetic. */
#include "variants/element.h"
#include "variants/simd/integers.h"

typedef double real;
typedef vf64 vreal;
#define REAL TB_F64
#define SUM_KERNEL SIMD_NAME(sum_kernel_f64)

/* As many floats as a vector has doubles. */
typedef float vf32_half __attribute__((vector_size(VECTOR_BYTES / 2), aligned(4), may_alias));

/* Narrower types seldom meet f64, so they go lane by lane and out of line. */
__attribute__((noinline)) static vf64 widen_lanes(const char *from, tb_dtype dtype)
{
    vf64 value;
    for (size_t lane = 0; lane < VF64_LANES; lane++)
        value[lane] = element_load(from + lane * tb_size_of(dtype), dtype);
    return value;
}

__attribute__((noinline)) static void narrow_lanes(char *to, vf64 value, tb_dtype dtype)
{
    for (size_t lane = 0; lane < VF64_LANES; lane++)
        element_store(to + lane * tb_size_of(dtype), dtype, value[lane]);
}

SIMD_INLINE vf64 widen(const void *from, tb_dtype dtype)
{
    switch (dtype) {
    case TB_F64: return vf64_load(from);
    case TB_F32: return __builtin_convertvector(*(const vf32_half *)from, vf64);
    default: return widen_lanes(from, dtype);
    }
}

SIMD_INLINE void narrow(void *to, vf64 value, tb_dtype dtype)
{
    switch (dtype) {
    case TB_F64: vf64_store(to, value); break;
    case TB_F32: *(vf32_half *)to = __builtin_convertvector(value, vf32_half); break;
    default: narrow_lanes(to, value, dtype);
    }
}

#include "variants/elementwise/vector/sum_loops.h"

/* Sixteen-byte vectors in plain GNU C, which the compiler maps to whatever the baseline CPU has.
 * Include vector.h, which describes these functions. */
#include "variants/element.h"
#include "variants/simd/plain_memory.h"

SIMD_INLINE vf32 vf32_broadcast(float value)
{
    return (vf32){value, value, value, value};
}

SIMD_INLINE vf64 vf64_broadcast(double value)
{
    return (vf64){value, value};
}

SIMD_INLINE vf32 vf32_fma(vf32 a, vf32 b, vf32 c)
{
    return a * b + c;
}

SIMD_INLINE vf64 vf64_fma(vf64 a, vf64 b, vf64 c)
{
    return a * b + c;
}

SIMD_INLINE vu32 select_bits(vu32 mask, vu32 a, vu32 b)
{
    return (a & mask) | (b & ~mask);
}

SIMD_INLINE vf32 vf32_max(vf32 a, vf32 b)
{
    return (vf32)select_bits((vu32)(a > b), (vu32)a, (vu32)b);
}

SIMD_INLINE vf64 vf64_max(vf64 a, vf64 b)
{
    return (vf64)select_bits((vu32)(a > b), (vu32)a, (vu32)b);
}

SIMD_INLINE void vf32_sum_four(const vf32 v[4], float sums[4])
{
    for (int i = 0; i < 4; i++)
        sums[i] = (v[i][0] + v[i][2]) + (v[i][1] + v[i][3]);
}

SIMD_INLINE void vf64_sum_four(const vf64 v[4], double sums[4])
{
    for (int i = 0; i < 4; i++)
        sums[i] = v[i][0] + v[i][1];
}

/* As with the other instruction sets' intrinsics, the memory may be a vector of any type. */
typedef uint16_t any_half __attribute__((may_alias));

SIMD_INLINE vf32 vf32_load_f16(const any_half *from)
{
    return (vf32){f16_to_f32(from[0]), f16_to_f32(from[1]), f16_to_f32(from[2]),
                  f16_to_f32(from[3])};
}

SIMD_INLINE void vf32_store_f16(any_half *to, vf32 value)
{
    for (int lane = 0; lane < VF32_LANES; lane++)
        to[lane] = f32_to_f16(value[lane]);
}

SIMD_INLINE vu32 vu32_load_u16(const any_half *from)
{
    return (vu32){from[0], from[1], from[2], from[3]};
}

SIMD_INLINE void vu32_store_u16(any_half *to, vu32 value)
{
    for (int lane = 0; lane < VF32_LANES; lane++)
        to[lane] = (uint16_t)value[lane];
}

SIMD_INLINE vf32 vf32_zip(vf32 a, vf32 b, int half)
{
    return half ? (vf32){a[2], b[2], a[3], b[3]} : (vf32){a[0], b[0], a[1], b[1]};
}

SIMD_INLINE vf64 vf64_zip(vf64 a, vf64 b, int half)
{
    return (vf64){a[half], b[half]};
}

#include "variants/simd/zip_transpose.h"

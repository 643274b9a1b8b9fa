/* NEON on 64-bit Arm. Include vector.h, which describes these functions. */
#include <arm_neon.h>

#include "variants/simd/plain_memory.h"

SIMD_INLINE vf32 vf32_broadcast(float value)
{
    return vdupq_n_f32(value);
}

SIMD_INLINE vf64 vf64_broadcast(double value)
{
    return vdupq_n_f64(value);
}

SIMD_INLINE vf32 vf32_fma(vf32 a, vf32 b, vf32 c)
{
    return vfmaq_f32(c, a, b);
}

SIMD_INLINE vf64 vf64_fma(vf64 a, vf64 b, vf64 c)
{
    return vfmaq_f64(c, a, b);
}

SIMD_INLINE vf32 vf32_max(vf32 a, vf32 b)
{
    return vbslq_f32(vcgtq_f32(a, b), a, b);
}

SIMD_INLINE vf64 vf64_max(vf64 a, vf64 b)
{
    return vbslq_f64(vcgtq_f64(a, b), a, b);
}

SIMD_INLINE void vf32_sum_four(const vf32 v[4], float sums[4])
{
    vst1q_f32(sums, vpaddq_f32(vpaddq_f32(v[0], v[1]), vpaddq_f32(v[2], v[3])));
}

SIMD_INLINE void vf64_sum_four(const vf64 v[4], double sums[4])
{
    vst1q_f64(sums, vpaddq_f64(v[0], v[1]));
    vst1q_f64(sums + 2, vpaddq_f64(v[2], v[3]));
}

SIMD_INLINE vf32 vf32_load_f16(const uint16_t *from)
{
    return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(from)));
}

SIMD_INLINE void vf32_store_f16(uint16_t *to, vf32 value)
{
    vst1_u16(to, vreinterpret_u16_f16(vcvt_f16_f32(value)));
}

SIMD_INLINE vu32 vu32_load_u16(const uint16_t *from)
{
    return vmovl_u16(vld1_u16(from));
}

SIMD_INLINE void vu32_store_u16(uint16_t *to, vu32 value)
{
    vst1_u16(to, vmovn_u32(value));
}

SIMD_INLINE vf32 vf32_zip(vf32 a, vf32 b, int half)
{
    return half ? vzip2q_f32(a, b) : vzip1q_f32(a, b);
}

SIMD_INLINE vf64 vf64_zip(vf64 a, vf64 b, int half)
{
    return half ? vzip2q_f64(a, b) : vzip1q_f64(a, b);
}

#include "variants/simd/zip_transpose.h"

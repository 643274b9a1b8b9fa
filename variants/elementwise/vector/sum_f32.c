/* Sum in f32 arithmetic. */
#include "variants/simd/integers.h"

typedef float real;
typedef vf32 vreal;
#define REAL TB_F32
#define SUM_KERNEL SIMD_NAME(sum_kernel_f32)

SIMD_INLINE vf32 widen(const void *from, tb_dtype dtype)
{
    switch (dtype) {
    case TB_F16: return vf32_load_f16(from);
    case TB_BF16: return vf32_load_bf16(from);
    case TB_I8: return __builtin_convertvector(vi32_load_i8(from), vf32);
    case TB_U8: return __builtin_convertvector(vi32_load_u8(from), vf32);
    case TB_I32: return __builtin_convertvector((vi32)vf32_load(from), vf32);
    default: return vf32_load(from);
    }
}

SIMD_INLINE vi32 round_between(vf32 value, float least, float most)
{
    vf32 raised = vf32_max(value, vf32_broadcast(least));
    return vf32_round(-vf32_max(-raised, vf32_broadcast(-most)));
}

/* INT32_MAX is not a float, and the largest float below it is 127 less. So a value that saturates
 * is clamped to that float, and then gets its low seven bits set. */
SIMD_INLINE vi32 round_to_i32(vf32 value)
{
    return round_between(value, -0x1p31F, 0x1.fffffep30F) | ((value >= 0x1p31F) & 0x7f);
}

SIMD_INLINE void narrow(void *to, vf32 value, tb_dtype dtype)
{
    switch (dtype) {
    case TB_F16: vf32_store_f16(to, value); break;
    case TB_BF16: vf32_store_bf16(to, value); break;
    case TB_I8: vi32_store_bytes(to, round_between(value, INT8_MIN, INT8_MAX)); break;
    case TB_U8: vi32_store_bytes(to, round_between(value, 0, UINT8_MAX)); break;
    case TB_I32: vf32_store(to, (vf32)round_to_i32(value)); break;
    default: vf32_store(to, value);
    }
}

#include "variants/elementwise/vector/sum_loops.h"

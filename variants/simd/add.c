/* Add on plain runs of one type. */
#include "variants/add/kernels.h"
#include "variants/simd/integers.h"

/* Rounds the upper half of each lane to nearest even. A NaN that comes of adding two bf16 has
 * nothing in its lower half, so no carry can spoil it. */
SIMD_INLINE vu32 round_to_bf16(vf32 value)
{
    return (vu32)value + 0x7fff + ((vu32)value >> 16 & 1);
}

/* A bf16 is the upper half of an f32, so the two in each lane are widened where they lie. */
SIMD_INLINE vf32 add_bf16(vu32 x, vu32 y)
{
    const uint32_t upper = 0xffff0000;
    vu32 even = round_to_bf16((vf32)(x << 16) + (vf32)(y << 16));
    vu32 odd = round_to_bf16((vf32)(x & upper) + (vf32)(y & upper));
    return (vf32)(even >> 16 | (odd & upper));
}

/* Bytes of each operand in one step. */
SIMD_INLINE size_t step_bytes(tb_dtype dtype)
{
    return dtype == TB_F16 ? VECTOR_BYTES / 2 : VECTOR_BYTES;
}

SIMD_INLINE void add_step(const void *x, const void *y, void *out, bool stream, tb_dtype dtype)
{
    vf32 result;
    void *to = stream ? &result : out;
    switch (dtype) {
    case TB_F64: vf64_store(to, vf64_load(x) + vf64_load(y)); break;
    case TB_F16: vf32_store_f16(to, vf32_load_f16(x) + vf32_load_f16(y)); break;
    case TB_BF16: vf32_store(to, add_bf16((vu32)vf32_load(x), (vu32)vf32_load(y))); break;
    default: vf32_store(to, vf32_load(x) + vf32_load(y));
    }
    if (stream)
        stream_bytes(out, &result, step_bytes(dtype));
}

/* The last step overlaps the one before it. */
SIMD_INLINE void add_steps(const rows_run *run, bool stream, tb_dtype dtype)
{
    const char *x = run->in[0], *y = run->in[1];
    char *out = run->out;
    size_t step = step_bytes(dtype), last = run->length * tb_size_of(dtype) - step;
#pragma GCC unroll 4
    for (size_t offset = 0; offset < last; offset += step)
        add_step(x + offset, y + offset, out + offset, stream, dtype);
    add_step(x + last, y + last, out + last, stream, dtype);
}

SIMD_INLINE void add_as(const tb_call *call, const rows_run *run, tb_dtype dtype)
{
    if (run->stream)
        add_steps(run, true, dtype);
    else if (run->length * tb_size_of(dtype) >= step_bytes(dtype))
        add_steps(run, false, dtype);
    else
        sum_kernel_for(call)(call, run);
}

void SIMD_NAME(add_kernel)(const tb_call *call, const rows_run *run)
{
    switch (call->out.dtype) {
    case TB_F64: add_as(call, run, TB_F64); break;
    case TB_F16: add_as(call, run, TB_F16); break;
    case TB_BF16: add_as(call, run, TB_BF16); break;
    default: add_as(call, run, TB_F32);
    }
}

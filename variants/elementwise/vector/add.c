/* Add on plain runs of one type. */
#include "variants/elementwise/add_kernels.h"
#include "variants/elementwise/prefetch.h"
#include "variants/elementwise/weave.h"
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

/* Elements in one step. */
SIMD_INLINE size_t step_length(tb_dtype dtype)
{
    return dtype == TB_F16 ? VF32_LANES : VECTOR_BYTES / tb_size_of(dtype);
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
        stream_bytes(out, &result, step_length(dtype) * tb_size_of(dtype));
}

SIMD_INLINE void add_steps(const rows_run *run, size_t begin, size_t end, tb_dtype dtype)
{
    const char *x = run->in[0], *y = run->in[1];
    char *out = run->out;
    size_t size = tb_size_of(dtype);
#pragma GCC unroll 4
    for (size_t offset = begin * size; offset < end * size; offset += step_length(dtype) * size)
        add_step(x + offset, y + offset, out + offset, false, dtype);
}

SIMD_INLINE void add_streamed(const rows_run *run, tb_dtype dtype)
{
    const char *x = run->in[0], *y = run->in[1];
    char *out = run->out;
    size_t size = tb_size_of(dtype);
    for (weave span = weave_start(run, ROWS_LINE / size); span.begin < span.length;
         weave_next(&span))
        for (size_t line = span.begin * size; line < span.end * size; line += ROWS_LINE) {
            prefetch_bytes(x + line + PAIR_LEAD, ROWS_LINE);
            prefetch_bytes(y + line + PAIR_LEAD, ROWS_LINE);
            SIMD_UNROLL
            for (size_t step = 0; step < ROWS_LINE; step += step_length(dtype) * size)
                add_step(x + line + step, y + line + step, out + line + step, true, dtype);
        }
}

SIMD_INLINE void add_as(const tb_call *call, const rows_run *run, tb_dtype dtype)
{
    if (run->stream) {
        add_streamed(run, dtype);
    } else if (run->length >= step_length(dtype)) {
        size_t last = run->length - step_length(dtype); /* it overlaps the step before it */
        add_steps(run, 0, last, dtype);
        add_steps(run, last, last + step_length(dtype), dtype);
    } else {
        sum_kernel_for(call)(call, run);
    }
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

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

/* A y that does not move on is one vector, which serves every step. */
typedef struct {
    const char *x, *y;
    bool y_moves;
    tb_dtype dtype;
} addends;

SIMD_INLINE void add_at(addends of, char *out, size_t offset, bool stream)
{
    add_step(of.x + offset, of.y + (of.y_moves ? offset : 0), out + offset, stream, of.dtype);
}

SIMD_INLINE void add_line(addends of, char *out, size_t offset, bool stream)
{
    SIMD_UNROLL
    for (size_t step = 0; step < ROWS_LINE; step += step_length(of.dtype) * tb_size_of(of.dtype))
        add_at(of, out, offset + step, stream);
}

SIMD_INLINE void add_cached(addends of, char *out, size_t length)
{
    size_t size = tb_size_of(of.dtype), step = step_length(of.dtype) * size;
    size_t last = length * size - step; /* it overlaps the step before it */
    size_t offset = 0;
    for (; offset < output_bytes_to_prefetch(VECTOR_BYTES, last); offset += ROWS_LINE) {
        prefetch_bytes(out + offset + OUTPUT_LEAD, ROWS_LINE);
        add_line(of, out, offset, false);
    }
#pragma GCC unroll 4
    for (; offset < last; offset += step)
        add_at(of, out, offset, false);
    add_at(of, out, last, false);
}

SIMD_INLINE void add_streamed(addends of, const rows_run *run)
{
    char *out = run->out;
    size_t size = tb_size_of(of.dtype);
    for (weave span = weave_start(run, ROWS_LINE / size); span.begin < span.length;
         weave_next(&span))
        for (size_t line = span.begin * size; line < span.end * size; line += ROWS_LINE) {
            prefetch_bytes(of.x + line + PAIR_LEAD, ROWS_LINE);
            if (of.y_moves)
                prefetch_bytes(of.y + line + PAIR_LEAD, ROWS_LINE);
            add_line(of, out, line, true);
        }
}

/* Less than a step. The next byte may be inaccessible. */
SIMD_INLINE void add_few(addends of, char *out, size_t length)
{
    size_t bytes = length * tb_size_of(of.dtype);
    vu32 x = vector_load_bytes(of.x, bytes), y = vector_load_bytes(of.y, bytes), result = {0};
    add_step(&x, &y, &result, false, of.dtype);
    vector_store_bytes(out, result, bytes);
}

SIMD_INLINE vu32 broadcast(const char *element, tb_dtype dtype)
{
    uint64_t bits = 0;
    memcpy(&bits, element, tb_size_of(dtype));
    switch (tb_size_of(dtype)) {
    case 2: return (vu32)((vu16){0} + (uint16_t)bits);
    case 4: return (vu32){0} + (uint32_t)bits;
    default: return (vu32)((vu64){0} + bits);
    }
}

SIMD_INLINE void add_as(const rows_run *run, bool has_scalar, tb_dtype dtype)
{
    addends of = {run->in[0], run->in[1], true, dtype};
    vu32 scalar;
    if (has_scalar) {
        scalar = broadcast(run->in[run->scalar], dtype);
        of = (addends){run->in[1 - run->scalar], (const char *)&scalar, false, dtype};
    }
    if (run->stream)
        add_streamed(of, run);
    else if (run->length >= step_length(dtype))
        add_cached(of, run->out, run->length);
    else
        add_few(of, run->out, run->length);
}

SIMD_INLINE void add(const tb_call *call, const rows_run *run, bool has_scalar)
{
    switch (call->out.dtype) {
    case TB_F64: add_as(run, has_scalar, TB_F64); break;
    case TB_F16: add_as(run, has_scalar, TB_F16); break;
    case TB_BF16: add_as(run, has_scalar, TB_BF16); break;
    default: add_as(run, has_scalar, TB_F32);
    }
}

void SIMD_NAME(add_kernel)(const tb_call *call, const rows_run *run)
{
    add(call, run, false);
}

void SIMD_NAME(add_scalar_kernel)(const tb_call *call, const rows_run *run)
{
    add(call, run, true);
}

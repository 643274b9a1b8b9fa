/* The table of attention's kernels, and the copies that feed them. */
#include "variants/attention/vector/panel.h"
#include "variants/attention/vector/row.h"

SIMD_INLINE void convert(size_t count, const void *from, tb_dtype from_type, void *to,
                         tb_dtype to_type)
{
    size_t i = 0;
    for (; i + VF32_LANES <= count; i += VF32_LANES)
        vf32_write(to, i, vf32_read(from, i, VF32_LANES, from_type), false, to_type);
    if (i < count)
        vf32_write_partial(to, i, vf32_read(from, i, count - i, from_type), count - i, to_type);
}

static void widen(size_t count, const void *from, tb_dtype dtype, float *to)
{
    convert(count, from, dtype, to, TB_F32);
}

static void narrow(size_t count, const float *from, tb_dtype dtype, void *to)
{
    convert(count, from, TB_F32, to, dtype);
}

static void transpose(size_t rows, size_t columns, const float *from, const float *scales,
                      float *to)
{
    for (size_t row = 0; row < rows; row += VF32_LANES)
        for (size_t column = 0; column < columns; column += VF32_LANES) {
            vf32 square[VF32_LANES], scale = vf32_load(scales + column);
            SIMD_UNROLL
            for (size_t i = 0; i < VF32_LANES; i++)
                square[i] = vf32_load(from + (row + i) * columns + column) * scale;
            vf32_transpose(square);
            SIMD_UNROLL
            for (size_t i = 0; i < VF32_LANES; i++)
                vf32_store(to + (column + i) * rows + row, square[i]);
        }
}

const attention_kernels SIMD_NAME(attention_kernels) = {
    .lanes = VF32_LANES,
    .panel_width = (size_t)PANEL_VECTORS * VF32_LANES,
    .attend_panel = attend_panel,
    .attend_rows = attend_rows,
    .widen = widen,
    .narrow = narrow,
    .transpose = transpose,
};

/* Copies for staging. Each loop is written once and compiled for each size of element. */
#include "variants/elementwise/copy.h"

#include <stdlib.h>

#include "variants/elementwise/rows.h"
#include "variants/simd/vector.h"

#define WITH_CONSTANT_SIZE(size, function, ...)                                                    \
    ((size) == 1   ? function(__VA_ARGS__, 1)                                                      \
     : (size) == 2 ? function(__VA_ARGS__, 2)                                                      \
     : (size) == 4 ? function(__VA_ARGS__, 4)                                                      \
                   : function(__VA_ARGS__, 8))

SIMD_INLINE char *cell(grid of, size_t column, size_t row)
{
    return of.data + (ptrdiff_t)column * of.step + (ptrdiff_t)row * of.pitch;
}

SIMD_INLINE grid transposed(grid of)
{
    return (grid){of.data, of.pitch, of.step};
}

/* ---- Row by row ---------------------------------------------------------------------------- */

SIMD_INLINE void copy_line(char *restrict to, ptrdiff_t to_step, const char *restrict from,
                           ptrdiff_t from_step, size_t count, ptrdiff_t size)
{
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++)
        memcpy(to + i * to_step, from + i * from_step, (size_t)size);
}

/* The compiler vectorises the common steps, once it knows them. */
SIMD_INLINE void copy_rows(grid to, grid from, size_t columns, size_t rows, ptrdiff_t size)
{
    for (size_t row = 0; row < rows; row++) {
        char *target = cell(to, 0, row), *source = cell(from, 0, row);
        if (to.step == size && from.step == size)
            memcpy(target, source, columns * (size_t)size);
        else if (to.step == size && from.step == 0)
            copy_line(target, size, source, 0, columns, size);
        else if (to.step == size && from.step == -size)
            copy_line(target, size, source, -size, columns, size);
        else if (to.step == size && from.step == 2 * size)
            copy_line(target, size, source, 2 * size, columns, size);
        else
            copy_line(target, to.step, source, from.step, columns, size);
    }
}

/* ---- Transposing --------------------------------------------------------------------------- */

/* Transposes each 2 x 2 square of `bits`-wide elements that two vectors hold. */
SIMD_INLINE void transpose_pairs(vf32 *upper, vf32 *lower, int bits)
{
    uint32_t even = bits == 8 ? 0x00ff00ff : 0x0000ffff;
    vu32 difference = ((vu32)*upper >> bits ^ (vu32)*lower) & even;
    *upper = (vf32)((vu32)*upper ^ difference << bits);
    *lower = (vf32)((vu32)*lower ^ difference);
}

/* Of a square whose side is one vector, with elements of at most 4 bytes. Where several share a
 * 32-bit lane, the small squares within the lanes are transposed first, and then the lanes. */
SIMD_INLINE void transpose_narrow(char *to, ptrdiff_t to_pitch, const char *from,
                                  ptrdiff_t from_pitch, ptrdiff_t size)
{
    const ptrdiff_t in_lane = 4 / size;
    vf32 rows[4][VF32_LANES];
    SIMD_UNROLL
    for (ptrdiff_t i = 0; i < VF32_LANES; i++) {
        for (ptrdiff_t j = 0; j < in_lane; j++)
            rows[j][i] = vf32_load((const float *)(from + (i * in_lane + j) * from_pitch));
        for (ptrdiff_t j = 0; size == 1 && j < 4; j += 2)
            transpose_pairs(&rows[j][i], &rows[j + 1][i], 8);
        for (ptrdiff_t j = 0; j < in_lane / 2; j++)
            transpose_pairs(&rows[j][i], &rows[j + in_lane / 2][i], 16);
    }
    for (ptrdiff_t j = 0; j < in_lane; j++) {
        vf32_transpose(rows[j]);
        SIMD_UNROLL
        for (ptrdiff_t i = 0; i < VF32_LANES; i++)
            vf32_store((float *)(to + (i * in_lane + j) * to_pitch), rows[j][i]);
    }
}

SIMD_INLINE void transpose_wide(char *to, ptrdiff_t to_pitch, const char *from,
                                ptrdiff_t from_pitch)
{
    vf64 rows[VF64_LANES];
    SIMD_UNROLL
    for (ptrdiff_t i = 0; i < VF64_LANES; i++)
        rows[i] = vf64_load((const double *)(from + i * from_pitch));
    vf64_transpose(rows);
    SIMD_UNROLL
    for (ptrdiff_t i = 0; i < VF64_LANES; i++)
        vf64_store((double *)(to + i * to_pitch), rows[i]);
}

/* The operand is contiguous along its rows, and the buffer down its columns. The loops follow the
 * operand's rows. Those are too short for the hardware to prefetch, so the next band of rows is
 * prefetched here. The last squares overlap their neighbours, so no edge needs code of its own. */
SIMD_INLINE void transpose(grid buffer, grid operand, size_t columns, size_t rows, bool loads,
                           ptrdiff_t size)
{
    const size_t side = VECTOR_BYTES / (size_t)size;
    const ptrdiff_t to_pitch = loads ? buffer.step : operand.pitch;
    const ptrdiff_t from_pitch = loads ? operand.pitch : buffer.step;
    for (size_t next_row = 0; next_row < rows; next_row += side) {
        size_t row = next_row + side < rows ? next_row : rows - side;
        for (size_t next = 0; next < columns; next += side) {
            size_t column = next + side < columns ? next : columns - side;
            char *near = cell(buffer, column, row), *far = cell(operand, column, row);
            if (next * (size_t)size % ROWS_LINE == 0 && row + 2 * side <= rows)
                for (size_t i = side; i < 2 * side; i++)
                    __builtin_prefetch(far + (ptrdiff_t)i * operand.pitch, 0, 2);
            if (size == 8)
                transpose_wide(loads ? near : far, to_pitch, loads ? far : near, from_pitch);
            else
                transpose_narrow(loads ? near : far, to_pitch, loads ? far : near, from_pitch,
                                 size);
        }
    }
}

/* ---- The choice ---------------------------------------------------------------------------- */

SIMD_INLINE grid mirrored(grid of, size_t columns)
{
    return (grid){cell(of, columns - 1, 0), -of.step, of.pitch};
}

static void copy(grid buffer, grid operand, size_t columns, size_t rows, bool loads, ptrdiff_t size)
{
    bool has_square = (columns < rows ? columns : rows) * (size_t)size >= VECTOR_BYTES;
    if (has_square && labs(operand.pitch) == size && labs(operand.step) > size) {
        buffer = transposed(buffer);
        operand = transposed(operand);
        if (operand.step < 0) {
            buffer = mirrored(buffer, rows);
            operand = mirrored(operand, rows);
        }
        WITH_CONSTANT_SIZE(size, transpose, buffer, operand, rows, columns, loads);
    } else {
        /* copy_rows has a vector loop for a reversed source, but not for a reversed target, so both
         * sides are mirrored. */
        if (!loads && operand.step < 0) {
            buffer = mirrored(buffer, columns);
            operand = mirrored(operand, columns);
        }
        grid to = loads ? buffer : operand, from = loads ? operand : buffer;
        WITH_CONSTANT_SIZE(size, copy_rows, to, from, columns, rows);
    }
}

/* ---- By a table ---------------------------------------------------------------------------- */

SIMD_INLINE void copy_listed(char *restrict buffer, char *restrict operand, table places,
                             size_t count, bool loads, size_t size)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < places.length; i++) {
        table_entry place = places.entries[i];
        char *near = buffer + place.index * size;
        if (place.index < count)
            memcpy(loads ? near : operand + place.offset, loads ? operand + place.offset : near,
                   size);
    }
}

static void copy_by_table(char *buffer, char *operand, table places, size_t count, bool loads,
                          ptrdiff_t size)
{
    if (loads)
        WITH_CONSTANT_SIZE(size, copy_listed, buffer, operand, places, count, true);
    else
        WITH_CONSTANT_SIZE(size, copy_listed, buffer, operand, places, count, false);
}

static void fence(void)
{
    stream_fence();
}

const copy_kernels SIMD_NAME(copy_kernels) = {copy, copy_by_table, fence};

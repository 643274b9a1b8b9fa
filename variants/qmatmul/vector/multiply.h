/* The integer kernels. A group of 32 weights from each row of a strip is expanded to bytes in
 * registers, and then multiplied by every row in a band of X. The rows thus share the cost of
 * expanding. panels.h describes strips. */
#ifndef VARIANTS_QMATMUL_VECTOR_MULTIPLY_H
#define VARIANTS_QMATMUL_VECTOR_MULTIPLY_H

#include "variants/qmatmul/vector/panels.h"

enum {
    PREFETCH_LEAD = 1024, /* bytes */
    /* How many strips' expanded weights fit in the registers at once. They share each load of X. */
    STRIPS_AT_ONCE = VECTOR_REGISTERS / 16,
};

/* ---- Rounding X ---- */

SIMD_INLINE void round_group(const quant_format *format, const float *x, qmatmul_group *group)
{
    /* Finds the largest magnitude by comparing bits as integers. That order is the same as the
     * floats', except that a NaN comes out largest, and so reaches the output through `step`. */
    uint32_t bits = 0;
    SIMD_NO_UNROLL
    for (size_t i = 0; i < QMATMUL_GROUP; i++) {
        uint32_t own = f32_to_bits(x[i]) & INT32_MAX;
        bits = own > bits ? own : bits;
    }
    /* A group so tiny that 127 / largest could overflow is rounded to zeros. */
    float largest = bits_to_f32(bits), factor = largest > 0x1p-120F ? 127 / largest : 0;

    /* Floats near `shift` are 1 apart. Adding it therefore rounds to an integer, and leaves that
     * integer in the float's lowest byte. */
    const float shift = 0x1.8p23F;
    int8_t whole[QMATMUL_GROUP];
    SIMD_NO_UNROLL
    for (size_t i = 0; i < QMATMUL_GROUP; i++)
        whole[i] = (int8_t)f32_to_bits(x[i] * factor + shift);
    memcpy(group->words, whole, sizeof whole);

    int offset = keeps_sign(format) ? 0 : format->offset;
    int32_t total = 0;
    for (size_t first = 0; first < QMATMUL_GROUP; first += format->run) {
        int32_t sums[4] = {0};
        for (size_t i = first; i < first + format->run; i += 4)
            for (size_t place = 0; place < 4; place++)
                sums[place] += whole[i + place];
        for (size_t place = 0; place < 4; place++) {
            total += sums[place];
            sums[place] *= -offset;
        }
        group->starts[first != 0] = bytes_start(sums);
    }
    group->step = largest / 127;
    group->minus_sum = group->step * (float)-total;
}

SIMD_INLINE void round_groups(const quant_format *format, size_t k, const float *x,
                              qmatmul_group *groups, size_t rows)
{
    for (size_t p = 0; p < k; p += QMATMUL_GROUP, groups += rows)
        round_group(format, x + p, groups);
}

static void round_row(tb_dtype type, size_t k, const float *x, qmatmul_group *groups, size_t rows)
{
    WITH_FORMAT(type, round_groups, k, x, groups, rows)
}

/* ---- Multiplying ---- */

// clang-format off
#define EACH_STRIP SIMD_UNROLL for (size_t strip = 0; strip < strips; strip++)
// clang-format on

/* Where the current group's quants and scales are, in each strip. */
typedef struct {
    const vu32 *quants[STRIPS];
    const vf32 *scales[STRIPS]; /* of the group's first run */
} group_place;

typedef vf32 row_sums[STRIPS];

SIMD_INLINE vf32 as_floats(bytes_i32 whole)
{
    return __builtin_convertvector(whole, vf32);
}

/* The sum of (quant - offset) * x over one run, in each lane.
 *
 * Without a dot-product instruction the partial sum is two i16. Because `start` subtracts the
 * offset, each ends within range: it has 16 products of at most 15 * 127, or 8 of at most 32 * 127.
 * Q8_0's products would overflow, so they are added to an i32 at every step. */
SIMD_INLINE bytes_i32 run_total(const quant_format *format, uint32_t start, const vu32 *weights,
                                const uint32_t *words)
{
    vu32 partial = (vu32){0} + (format->offset ? start : 0);
    bytes_i32 total = {0};
    SIMD_UNROLL
    for (size_t i = 0; i < format->run / 4; i++) {
        if (keeps_sign(format))
            total = bytes_add_signed(total, weights[i], (vu32){0} + words[i]);
        else
            partial = bytes_add(partial, weights[i], (vu32){0} + words[i]);
    }
    return keeps_sign(format) ? total : bytes_total(partial);
}

/* Returns `sum` plus the product of one group of X and one group of weights, with all scales and
 * minima applied. A group is one run, or two for Q6_K. */
SIMD_INLINE vf32 add_runs(const quant_format *format, vf32 sum, const vu32 weights[WORDS],
                          const vf32 *scales, const qmatmul_group *x)
{
    size_t count = format->run / 4;
    vf32 scaled = {0};
    SIMD_UNROLL
    for (size_t run = 0; run < WORDS / count; run++) {
        vf32 total = as_floats(
            run_total(format, x->starts[run], weights + run * count, x->words + run * count));
        scaled = run ? vf32_fma(total, scales[run], scaled) : total * scales[run];
    }
    if (format->has_minima)
        sum = vf32_fma(scales[quant_runs(format)], vf32_broadcast(x->minus_sum), sum);
    return vf32_fma(scaled, vf32_broadcast(x->step), sum);
}

SIMD_INLINE void add_group(const quant_format *format, size_t strips, size_t rows, group_place at,
                           const qmatmul_group *x, row_sums *restrict sums)
{
    vu32 weights[STRIPS][WORDS];
    EACH_STRIP {
        expand(format->bits, at.quants[strip], weights[strip]);
        expand(format->bits, at.quants[strip] + format->bits / 2, weights[strip] + WORDS / 2);
    }
    for (size_t row = 0; row < rows; row++)
        EACH_STRIP
            sums[row][strip] =
                add_runs(format, sums[row][strip], weights[strip], at.scales[strip], &x[row]);
}

/* Adds to `sums` the products over all of K, for `strips` strips of the panel from `first` on. */
SIMD_INLINE void multiply_strips(const quant_format *format, size_t strips, size_t rows,
                                 const qmatmul_tile *tile, size_t first, row_sums *restrict sums)
{
    const vu32 *vectors[STRIPS];
    const uint16_t *halves[STRIPS];
    EACH_STRIP {
        const char *start = tile->panel + (first + strip) * strip_bytes(format, tile->k);
        vectors[strip] = (const void *)start;
        halves[strip] = (const void *)(start + halves_offset(format, tile->k));
    }
    const qmatmul_group *x = tile->x;
    for (size_t left = tile->k / format->values; left > 0; left--) {
        vf32 scales[STRIPS][QUANT_SUB_SCALES];
        EACH_STRIP {
            read_scales(format, vectors[strip], halves[strip], scales[strip]);
            vectors[strip] += sub_scale_vectors(format);
            halves[strip] += block_halves(format) * LANES;
        }
        SIMD_NO_UNROLL
        for (size_t p = 0; p < format->values; p += QMATMUL_GROUP, x += rows) {
            group_place at;
            EACH_STRIP {
                at.quants[strip] = vectors[strip];
                at.scales[strip] = scales[strip] + p / format->run;
                for (size_t line = 0; line < format->bits * VECTOR_BYTES; line += CACHE_LINE)
                    __builtin_prefetch((const char *)vectors[strip] + PREFETCH_LEAD + line);
                vectors[strip] += format->bits;
            }
            add_group(format, strips, rows, at, x, sums);
        }
    }
}

SIMD_INLINE void multiply_panel(const quant_format *format, size_t strips, size_t rows,
                                const qmatmul_tile *tile, row_sums *restrict sums)
{
    for (size_t first = 0; first * LANES < tile->columns; first += strips) {
        size_t columns = smaller(strips * LANES, tile->columns - first * LANES);
        for (size_t row = 0; row < rows; row++)
            EACH_STRIP
                sums[row][strip] = (vf32){0};
        multiply_strips(format, strips, rows, tile, first, sums);
        for (size_t row = 0; row < rows; row++)
            for (size_t done = 0; done < columns; done += LANES)
                vf32_store_partial(tile->y + row * tile->y_row + first * LANES + done,
                                   sums[row][done / LANES], smaller(LANES, columns - done));
    }
}

/* With one row of X, or two for Q8_0, reading W takes most of the time. Those cases get a constant
 * row count, so that their sums stay in registers, and they read all the strips side by side. */
SIMD_INLINE void multiply_in(const quant_format *format, const qmatmul_tile *tile)
{
    row_sums of_few[2], of_many[QMATMUL_MOST_ROWS];
    if (tile->rows == 1)
        multiply_panel(format, STRIPS, 1, tile, of_few);
    else if (tile->rows == 2 && format->bits == 8)
        multiply_panel(format, STRIPS, 2, tile, of_few);
    else
        multiply_panel(format, STRIPS_AT_ONCE, tile->rows, tile, of_many);
}

static void multiply(const qmatmul_tile *tile)
{
    WITH_FORMAT(tile->type, multiply_in, tile)
}

#define QMATMUL_KERNELS(instructions)                                                              \
    {                                                                                              \
        instructions, (size_t)STRIPS *LANES, panel_bytes, pack, round_row, multiply                \
    }

#endif

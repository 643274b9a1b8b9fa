/* The quantised types. Each stores its weights in blocks, and arranges their bits in its own way. A
 * type's `split` unpacks a block into a quant_block, which has the same form for all types:
 *
 *     weight = scale * sub-scale * (quant - offset) - scale of minima * minimum
 *
 * A quant is the small unsigned integer that is stored for one weight. A run is the neighbouring
 * weights that share a sub-scale and a minimum.
 *
 * To add a type, write its `split`, and add a row to `quant_formats` and a case to WITH_FORMAT. */
#ifndef VARIANTS_QMATMUL_FORMATS_H
#define VARIANTS_QMATMUL_FORMATS_H

#include "variants/element.h"

enum { QUANT_LONGEST_BLOCK = 256, QUANT_SUB_SCALES = 16 };

typedef struct {
    uint16_t halves[2];                  /* in f16: the scale, and that of the minima */
    int8_t sub_scales[QUANT_SUB_SCALES]; /* one for each run, and then any minima */
    uint8_t quants[QUANT_LONGEST_BLOCK];
} quant_block;

typedef struct {
    size_t values, bytes; /* in a block */
    size_t run;           /* values in a run; a block of one run has no sub-scale */
    size_t bits;          /* of a quant */
    int offset;
    bool has_minima;
    void (*split)(const uint8_t *restrict from, quant_block *restrict to);
} quant_format;

/* Splits `count` bytes into 2 * count quants: first all the low nibbles, then all the high ones. */
static inline void split_nibbles(const uint8_t *restrict from, size_t count, uint8_t *restrict to)
{
    for (size_t i = 0; i < count; i++) {
        to[i] = from[i] & 15;
        to[count + i] = from[i] >> 4;
    }
}

static inline void split_q8_0(const uint8_t *restrict from, quant_block *restrict to)
{
    memcpy(to->halves, from, 2);
    for (size_t i = 0; i < 32; i++)
        to->quants[i] = from[2 + i] ^ 128; /* adds the offset, 128, to a signed byte */
}

static inline void split_q4_0(const uint8_t *restrict from, quant_block *restrict to)
{
    memcpy(to->halves, from, 2);
    split_nibbles(from + 2, 16, to->quants);
}

/* A block has eight sub-scales and eight minima, of six bits each. The first four of each are the
 * low six bits of a byte. The last four take their low four bits from `nibbles`, and their top two
 * from the spare bits of those bytes. */
static inline void split_q4_k(const uint8_t *restrict from, quant_block *restrict to)
{
    const uint8_t *scales = from + 4, *minima = from + 8, *nibbles = from + 12;
    memcpy(to->halves, from, 4);
    for (size_t i = 0; i < 4; i++) {
        to->sub_scales[i] = (int8_t)(scales[i] & 63);
        to->sub_scales[4 + i] = (int8_t)(scales[i] >> 6 << 4 | (nibbles[i] & 15));
        to->sub_scales[8 + i] = (int8_t)(minima[i] & 63);
        to->sub_scales[12 + i] = (int8_t)(minima[i] >> 6 << 4 | nibbles[i] >> 4);
    }
    for (size_t i = 0; i < 4; i++)
        split_nibbles(from + 16 + 32 * i, 32, to->quants + 64 * i);
}

/* Each half of a block has 128 quants. Their low four bits take 64 bytes, and their top two bits
 * take 32 bytes (`pairs`). */
static inline void split_q6_k(const uint8_t *restrict from, quant_block *restrict to)
{
    for (size_t half = 0; half < 2; half++) {
        uint8_t *quants = to->quants + 128 * half;
        const uint8_t *pairs = from + 128 + 32 * half;
        split_nibbles(from + 64 * half, 64, quants);
        for (size_t i = 0; i < 32; i++) {
            quants[i] |= (uint8_t)(pairs[i] << 4 & 48);
            quants[32 + i] |= (uint8_t)(pairs[i] << 2 & 48);
            quants[64 + i] |= (uint8_t)(pairs[i] & 48);
            quants[96 + i] |= (uint8_t)(pairs[i] >> 2 & 48);
        }
    }
    memcpy(to->sub_scales, from + 192, 16);
    memcpy(to->halves, from + 208, 2);
}

/* clang-format off */
static const quant_format quant_formats[] = {
    /*          values bytes run bits offset minima */
    [TB_Q8_0] = {  32,   34,  32,  8,  128,  false, split_q8_0},
    [TB_Q4_0] = {  32,   18,  32,  4,    8,  false, split_q4_0},
    [TB_Q4_K] = { 256,  144,  32,  4,    0,  true,  split_q4_k},
    [TB_Q6_K] = { 256,  210,  16,  6,   32,  false, split_q6_k},
};
/* clang-format on */

/* Calls an inline function with the type's format first, as a constant. */
#define WITH_FORMAT(type, function, ...)                                                           \
    switch (type) {                                                                                \
    case TB_Q8_0: function(&quant_formats[TB_Q8_0], __VA_ARGS__); break;                           \
    case TB_Q4_0: function(&quant_formats[TB_Q4_0], __VA_ARGS__); break;                           \
    case TB_Q4_K: function(&quant_formats[TB_Q4_K], __VA_ARGS__); break;                           \
    default: function(&quant_formats[TB_Q6_K], __VA_ARGS__);                                       \
    }

static inline size_t quant_runs(const quant_format *format)
{
    return format->values / format->run;
}

static inline __attribute__((always_inline)) void quant_decode(const quant_format *format,
                                                               const uint8_t *from, float *weights)
{
    quant_block block;
    format->split(from, &block);
    size_t runs = quant_runs(format);
    for (size_t run = 0; run < runs; run++) {
        float scale = f16_to_f32(block.halves[0]) * (float)(runs > 1 ? block.sub_scales[run] : 1);
        float minimum = format->has_minima
                            ? f16_to_f32(block.halves[1]) * (float)block.sub_scales[runs + run]
                            : 0;
        for (size_t i = run * format->run; i < (run + 1) * format->run; i++)
            weights[i] = scale * (float)(block.quants[i] - format->offset) - minimum;
    }
}

#endif

/* The layout of packed weights, and the code that writes and reads it.
 *
 * A panel is STRIPS strips. A strip holds LANES rows of W, one in each 32-bit lane of its vectors.
 * The four bytes of a lane hold four quants that are neighbours along K. Quants of 4 or 6 bits
 * leave spare bits in each byte, and `squeeze` fills those with further quants, so apart from
 * padding W is no larger than before.
 *
 * For each block in turn, a strip has the vectors of its sub-scales and then those of its quants.
 * The f16 scales of all the blocks come last, because between the vectors they would break their
 * alignment. */
#ifndef VARIANTS_QMATMUL_VECTOR_PANELS_H
#define VARIANTS_QMATMUL_VECTOR_PANELS_H

#include "variants/counts.h"
#include "variants/qmatmul/formats.h"
#include "variants/qmatmul/kernels.h"
#include "variants/simd/bytes.h"

enum { LANES = VF32_LANES, STRIPS = 2, WORDS = QMATMUL_GROUP / 4, CACHE_LINE = 64 };

#define EACH_BYTE(value) (0x01010101U * (value))

/* ---- Sizes ---- */

SIMD_INLINE size_t sub_scale_bits(const quant_format *format)
{
    return quant_runs(format) == 1 ? 0 : format->has_minima ? 6 : 8;
}

SIMD_INLINE size_t sub_scale_vectors(const quant_format *format)
{
    return QUANT_SUB_SCALES * sub_scale_bits(format) / 32;
}

SIMD_INLINE size_t block_vectors(const quant_format *format)
{
    return sub_scale_vectors(format) + format->values * format->bits / 32;
}

SIMD_INLINE size_t block_halves(const quant_format *format)
{
    return format->has_minima ? 2 : 1;
}

SIMD_INLINE size_t halves_offset(const quant_format *format, size_t k)
{
    return k / format->values * block_vectors(format) * VECTOR_BYTES;
}

SIMD_INLINE size_t strip_bytes(const quant_format *format, size_t k)
{
    size_t halves = k / format->values * block_halves(format) * LANES;
    return round_up(halves_offset(format, k) + halves * sizeof(uint16_t), CACHE_LINE);
}

static size_t panel_bytes(tb_dtype type, size_t k)
{
    return STRIPS * strip_bytes(&quant_formats[type], k);
}

/* ---- Sixteen values, in as many bits as they need ---- */

/* Stores 16 bytes, seen as four words, in one lane of bits / 2 vectors. With 4 bits, words 2 and 3
 * go into the high nibbles of words 0 and 1. With 6 bits, each byte of word 3 is cut into three
 * pieces of two bits, which go into the top bits of words 0, 1 and 2. */
SIMD_INLINE void squeeze(size_t bits, const uint8_t bytes[16], size_t lane, vu32 *to)
{
    uint32_t words[4];
    memcpy(words, bytes, sizeof words);
    SIMD_UNROLL
    for (size_t i = 0; i < bits / 2; i++)
        to[i][lane] = bits == 4   ? words[i] | words[2 + i] << 4
                      : bits == 6 ? words[i] | (words[3] << (6 - 2 * i) & EACH_BYTE(0xc0))
                                  : words[i];
}

/* The inverse of `squeeze`, for all lanes at once. */
SIMD_INLINE void expand(size_t bits, const vu32 *from, vu32 words[4])
{
    vu32 last = {0};
    SIMD_UNROLL
    for (size_t i = 0; i < bits / 2; i++) {
        words[i] = from[i] & EACH_BYTE((1U << bits) - 1);
        if (bits == 4)
            words[2 + i] = from[i] >> 4 & EACH_BYTE(15);
        if (bits == 6)
            last |= (from[i] ^ words[i]) >> (uint32_t)(6 - 2 * i);
    }
    if (bits == 6)
        words[3] = last;
}

/* ---- Packing ---- */

/* Whether quants are packed as signed bytes, with no offset. Those of Q8_0 are, unless bytes_add
 * can take unsigned bytes over 127. */
SIMD_INLINE bool keeps_sign(const quant_format *format)
{
    return !BYTES_TAKE_255 && format->bits == 8;
}

SIMD_INLINE void pack_strip(const quant_format *format, size_t rows, size_t k,
                            const uint8_t *blocks, char *strip)
{
    size_t count = k / format->values;
    vu32 *vectors = (vu32 *)(void *)strip;
    uint16_t *halves = (uint16_t *)(void *)(strip + halves_offset(format, k));
    for (size_t number = 0; number < count; number++) {
        for (size_t lane = 0; lane < rows; lane++) {
            quant_block block;
            format->split(blocks + (lane * count + number) * format->bytes, &block);
            for (size_t i = 0; i < block_halves(format); i++)
                halves[i * LANES + lane] = block.halves[i];
            for (size_t i = 0; keeps_sign(format) && i < format->values; i++)
                block.quants[i] ^= 128;
            if (sub_scale_bits(format))
                squeeze(sub_scale_bits(format), (const uint8_t *)block.sub_scales, lane, vectors);
            for (size_t i = 0; i < format->values; i += 16)
                squeeze(format->bits, block.quants + i, lane,
                        vectors + sub_scale_vectors(format) + i * format->bits / 32);
        }
        vectors += block_vectors(format);
        halves += block_halves(format) * LANES;
    }
}

static void pack(tb_dtype type, size_t rows, size_t k, const uint8_t *blocks, char *panel)
{
    const quant_format *format = &quant_formats[type];
    for (size_t first = 0; first < rows; first += LANES, panel += strip_bytes(format, k))
        WITH_FORMAT(type, pack_strip, smaller(LANES, rows - first), k,
                    blocks + first * (k / format->values) * format->bytes, panel)
}

/* ---- A block's scales ---- */

/* Reads a block's scales as floats: scale * sub-scale for each run, and then, if the format has
 * minima, scale of minima * minimum for each run. */
SIMD_INLINE void read_scales(const quant_format *format, const vu32 *vectors,
                             const uint16_t *halves, vf32 scales[QUANT_SUB_SCALES])
{
    if (!sub_scale_bits(format)) {
        scales[0] = vf32_load_f16(halves);
        return;
    }
    vu32 words[4];
    expand(sub_scale_bits(format), vectors, words);
    SIMD_UNROLL
    for (size_t i = 0; i < QUANT_SUB_SCALES; i++) {
        /* Byte i % 4 of each lane, extended with its sign. */
        bytes_i32 whole = (bytes_i32)(words[i / 4] << (uint32_t)(24 - i % 4 * 8)) >> 24;
        scales[i] = __builtin_convertvector(whole, vf32) *
                    vf32_load_f16(halves + i / quant_runs(format) * LANES);
    }
}

#endif

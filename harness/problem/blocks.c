#include "harness/problem/blocks.h"

#include <math.h>

static float half_at(const uint8_t *bytes)
{
    uint16_t bits;
    memcpy(&bits, bytes, sizeof bits);
    return (float)dtype_load(TB_F16, &bits);
}

static int signed_byte(uint8_t byte)
{
    return (byte ^ 128) - 128;
}

static float larger(float a, float b)
{
    return a > b ? a : b;
}

/* The scale, and 32 signed bytes. */
static float decode_q8_0(const uint8_t *restrict block, float *restrict values)
{
    float scale = half_at(block);
    for (size_t i = 0; i < 32; i++)
        values[i] = scale * (float)signed_byte(block[2 + i]);
    return 256 * fabsf(scale);
}

/* The scale, and 16 bytes. Their low nibbles come first, and 8 stands for zero. */
static float decode_q4_0(const uint8_t *restrict block, float *restrict values)
{
    float scale = half_at(block);
    for (size_t half = 0; half < 2; half++)
        for (size_t i = 0; i < 16; i++)
            values[16 * half + i] = scale * (float)((block[2 + i] >> 4 * half & 15) - 8);
    return 16 * fabsf(scale);
}

/* Unpacks a 6-bit scale or minimum from Q4_K's twelve bytes. For runs 0 to 3, bytes 0-3 hold the
 * scales and bytes 4-7 the minima. Runs 4 to 7 take their low nibbles from bytes 8-11, and their
 * high two bits from the tops of bytes 0-7. */
static float six_bits(const uint8_t *bytes, size_t run, bool is_minimum)
{
    uint8_t own = bytes[(is_minimum ? 4 : 0) + run % 4], shared = bytes[8 + run % 4];
    return (float)(run < 4 ? own % 64 : own / 64 * 16 + (is_minimum ? shared / 16 : shared % 16));
}

/* An f16 scale for the scales and one for the minima, the twelve bytes that six_bits reads, and
 * eight runs of 32 nibbles. Each pair of runs shares 32 bytes. */
static float decode_q4_k(const uint8_t *restrict block, float *restrict values)
{
    float of_scales = half_at(block), of_minima = half_at(block + 2), reach = 0;
    for (size_t run = 0; run < 8; run++) {
        float scale = of_scales * six_bits(block + 4, run, false);
        float minimum = of_minima * six_bits(block + 4, run, true);
        const uint8_t *bytes = block + 16 + run / 2 * 32;
        for (size_t i = 0; i < 32; i++)
            values[32 * run + i] = scale * (float)(bytes[i] >> run % 2 * 4 & 15) - minimum;
        reach = larger(reach, 16 * fabsf(scale) + fabsf(minimum));
    }
    return reach;
}

/* 128 bytes of low nibbles, 64 of high pairs of bits, a signed scale for each run of 16, and a
 * scale for those. Each half of the values has its own half of the nibbles and of the pairs. 32
 * stands for zero. */
static float decode_q6_k(const uint8_t *restrict block, float *restrict values)
{
    float of_scales = half_at(block + 208), reach = 0;
    for (size_t first = 0; first < 256; first += 16) {
        size_t half = first / 128, place = first % 128;
        const uint8_t *low = block + 64 * half + place % 64;
        const uint8_t *high = block + 128 + 32 * half + place % 32;
        float scale = of_scales * (float)signed_byte(block[192 + first / 16]);
        for (size_t i = 0; i < 16; i++) {
            int whole = (low[i] >> place / 64 * 4 & 15) + 16 * (high[i] >> place / 32 * 2 & 3);
            values[first + i] = scale * (float)(whole - 32);
        }
        reach = larger(reach, 64 * fabsf(scale));
    }
    return reach;
}

const block_format blocks_q8_0 = {32, 34, 8, {0, 2}, {0, 0}, decode_q8_0};
const block_format blocks_q4_0 = {32, 18, 2, {0, 2}, {0, 0}, decode_q4_0};
const block_format blocks_q4_k = {256, 144, 12, {0, 4}, {4, 12}, decode_q4_k};
const block_format blocks_q6_k = {256, 210, 14, {208, 2}, {192, 16}, decode_q6_k};

#include "harness/ops/qmatmul_data.h"

#include <math.h>

#include "harness/base/memory.h"
#include "harness/base/random.h"
#include "harness/problem/blocks.h"
#include "harness/problem/cursor.h"

enum {
    ROUND_OF_EXTREMES,     /* long runs of the largest integers, which overflow 16 bits */
    ROUND_OF_NEARLY_WHOLE, /* shows rounding toward zero, and has blocks of zeros */
    ROUND_OF_UNEVEN,       /* ordinary values of many sizes, with outliers */
    SHARP_ROUNDS,
};

/* Every trial decodes all of W, so with more weights than this each kind of data gets one round. */
#define MANY_WEIGHTS 2e7

unsigned qmatmul_rounds(const problem *self, data_kind kind)
{
    bool is_large = (double)self->n * (double)self->k > MANY_WEIGHTS;
    switch (kind) {
    case DATA_EXACT: return is_large ? 1 : 2;
    case DATA_SHARP: return is_large ? 1 : SHARP_ROUNDS;
    default: return kind == DATA_SUBNORMAL;
    }
}

static bool is_round(const dataset *data, unsigned round)
{
    return data->kind == DATA_SHARP && data->round == round;
}

static bool has_subnormals(const dataset *data)
{
    return data->kind == DATA_SUBNORMAL && !data->leeway.normal;
}

bool qmatmul_has_random_signs(const dataset *data)
{
    return data->kind != DATA_GIVEN && !is_round(data, ROUND_OF_EXTREMES);
}

/* ---- X ---- */

/* A faulty search for a block's largest value most often misses the ends of the block. */
static size_t place_of_outlier(size_t count, size_t pattern, generator *random)
{
    size_t anywhere = random_below(random, count);
    const size_t places[] = {count - 1, SIZE_MAX, anywhere, anywhere | 15, anywhere & ~(size_t)15};
    return places[pattern % COUNT_OF(places)];
}

static void fill_uneven(cursor *x, size_t count, double usual, size_t pattern, generator *random)
{
    size_t outlier = place_of_outlier(count, pattern, random);
    double size = usual;
    for (size_t i = 0; i < count; i++) {
        if (i % 32 == 0)
            size = ldexp(usual, (int)random_below(random, 5));
        double value = random_real(random);
        cursor_write(x, i == outlier ? copysign(128 * usual, value) : size * value);
    }
}

static void fill_whole(cursor *x, size_t count, double step, double noise, generator *random)
{
    size_t peak = 0;
    for (size_t i = 0; i < count; i++) {
        if (i % SHORTEST_ROUNDED == 0)
            peak = i + random_below(random, SHORTEST_ROUNDED);
        double whole = random_whole(random, LARGEST_WHOLE - 1);
        cursor_write(x, step * (i == peak ? copysign(LARGEST_WHOLE, whole)
                                          : whole + noise * random_real(random)));
    }
}

/* In most patterns all values have one sign. In the rest it changes every 1, 2 or 4 values. */
static void fill_extremes(cursor *x, size_t count, double step, size_t pattern)
{
    static const size_t periods[] = {0, 0, 1, 0, 2, 0, 0, 4};
    size_t period = periods[pattern % COUNT_OF(periods)];
    for (size_t i = 0; i < count; i++)
        cursor_write(x, ((i & period) != 0) == pattern % 2 ? step * LARGEST_WHOLE
                                                           : -step * LARGEST_WHOLE);
}

static void fill_activations(const problem *self, const dataset *data, const tb_tensor *tensor)
{
    generator random = random_stream(data->seed, 0);
    cursor x = cursor_at(tensor, 0);
    for (size_t row = 0; row < self->m; row++) {
        int least_power = (int)random_below(&random, 10) - 12;
        if (has_subnormals(data)) /* for a step that is kept in f16 */
            least_power -= row % 2 ? 0 : 12;
        for (size_t first = 0; first < self->k; first += LONGEST_ROUNDED) {
            size_t count = self->k - first < LONGEST_ROUNDED ? self->k - first : LONGEST_ROUNDED;
            size_t pattern = row + first / LONGEST_ROUNDED;
            double step = ldexp(1, least_power + (int)random_below(&random, 3));
            if (data->kind == DATA_PLAIN || data->kind == DATA_GIVEN)
                for (size_t i = 0; i < count; i++)
                    cursor_write(&x, random_real(&random));
            else if (is_round(data, ROUND_OF_UNEVEN))
                fill_uneven(&x, count, ldexp(1, least_power + 10), pattern, &random);
            else if (is_round(data, ROUND_OF_EXTREMES))
                fill_extremes(&x, count, step, pattern);
            else if (is_round(data, ROUND_OF_NEARLY_WHOLE))
                fill_whole(&x, count, pattern % 4 == 1 ? 0 : step, 0x1p-6, &random);
            else
                fill_whole(&x, count, step, 0, &random);
        }
    }
}

/* ---- W ---- */

enum { F16_SIGN_AND_FRACTION = 0x83ff, F16_EXPONENT_SHIFT = 10, F16_EXPONENTS = 31 };
enum { EXPONENTS_IN_A_ROW = 2, USUAL_EXPONENT = 6 };

static void fill_random(uint8_t *bytes, size_t count, generator *random)
{
    size_t done = 0;
    for (; done + 8 <= count; done += 8)
        memcpy(bytes + done, &(uint64_t){random_bits(random)}, 8);
    memcpy(bytes + done, &(uint64_t){random_bits(random)}, count - done);
}

/* These are the least and the greatest integers of any width, signed or not. */
static void fill_block_with_extremes(const block_format *format, uint8_t *block, size_t pattern,
                                     generator *random)
{
    static const uint8_t extremes[] = {0xff, 0x7f, 0x00, 0x80};
    memset(block, extremes[pattern % COUNT_OF(extremes)], format->bytes);
    memset(block + format->sub_scales.first, extremes[random_below(random, COUNT_OF(extremes))],
           format->sub_scales.count);
}

/* The scales of one row are alike, so that none is lost beside another. Between them, the rows have
 * every exponent. */
static unsigned least_exponent(const dataset *data, generator *random)
{
    if (data->kind == DATA_PLAIN || data->kind == DATA_GIVEN || data->leeway.tolerance > 0)
        return USUAL_EXPONENT;
    if (has_subnormals(data))
        return 0;
    return 1 + (unsigned)random_below(random, F16_EXPONENTS - EXPONENTS_IN_A_ROW);
}

static void fill_halves(uint8_t *halves, size_t bytes, unsigned least, bool has_zeros,
                        generator *random)
{
    for (uint8_t *at = halves; at < halves + bytes; at += 2) {
        uint64_t bits = random_bits(random);
        uint64_t exponent = least ? least + (bits >> 16) % EXPONENTS_IN_A_ROW : 0;
        uint16_t half = (uint16_t)((bits & F16_SIGN_AND_FRACTION) | exponent << F16_EXPONENT_SHIFT);
        memcpy(at, &(uint16_t){has_zeros && bits >> 61 == 0 ? 0 : half}, sizeof half);
    }
}

static void fill_weights(const dataset *data, const tb_tensor *tensor)
{
    const block_format *format = dtype_of(tensor->dtype)->blocks;
    generator random = random_stream(data->seed, 1);
    size_t row_bytes = tensor->shape[1];
    for (size_t row = 0; row < tensor->shape[0]; row++) {
        uint8_t *blocks = (uint8_t *)tensor->data + row * row_bytes;
        unsigned exponent = least_exponent(data, &random);
        fill_random(blocks, row_bytes, &random);
        for (size_t i = 0; i * format->bytes < row_bytes; i++) {
            uint8_t *block = blocks + i * format->bytes;
            /* Groups of four rows alternate: one pattern for a whole row, or one per block. */
            if (is_round(data, ROUND_OF_EXTREMES))
                fill_block_with_extremes(format, block, row & 4 ? row + i : row, &random);
            fill_halves(block + format->halves.first, format->halves.count, exponent,
                        is_round(data, ROUND_OF_NEARLY_WHOLE), &random);
        }
    }
}

void qmatmul_fill(const problem *self, const dataset *data, const tb_tensor *stored)
{
    fill_activations(self, data, &stored[0]);
    fill_weights(data, &stored[1]);
}

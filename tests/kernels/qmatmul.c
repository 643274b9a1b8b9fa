/* qmatmul in every type, with planted faults. ROUNDED_BLOCK in the environment is the length of the
 * blocks in which it rounds X, 32 by default, or 0 for none. IN_16_BITS makes that finer. */
#include "tests/kernels/fault.h"

enum { MOST_VALUES = 1 << 16 };

typedef struct {
    float scale, minimum;
    int quant, offset;
} weight;

static float half_at(const uint8_t *bytes)
{
    uint16_t bits;
    memcpy(&bits, bytes, sizeof bits);
    if (FAULT("subnormal-scales-flushed") && (bits & 0x7c00) == 0)
        return 0;
    return f16_to_f32(FAULT("sign-of-scale-lost") ? bits & 0x7fff : bits);
}

static int nibble(uint8_t byte, bool is_high)
{
    return is_high != FAULT("nibbles-swapped") ? byte >> 4 : byte & 15;
}

static weight of_q8_0(const uint8_t *row, size_t p)
{
    const uint8_t *block = row + p / 32 * 34;
    int quant = (block[2 + p % 32] ^ 128) - 128;
    if (FAULT("least-byte-clamped") && quant == -128)
        quant = -127;
    return (weight){half_at(FAULT("scale-of-earlier-block") && p >= 32 ? block - 34 : block), 0,
                    quant, 0};
}

static weight of_q4_0(const uint8_t *row, size_t p)
{
    const uint8_t *block = row + p / 32 * 18;
    int quant = FAULT("nibbles-interleaved") ? nibble(block[2 + p % 32 / 2], p % 2)
                                             : nibble(block[2 + p % 16], p & 16);
    return (weight){half_at(block), 0, quant, FAULT("offset-missing") ? 0 : 8};
}

static weight of_q4_k(const uint8_t *row, size_t p)
{
    const uint8_t *block = row + p / 256 * 144, *bits = block + 4;
    size_t run = (p % 256 / 32) ^ (size_t)FAULT("scale-of-neighbouring-run");
    int scale = bits[run % 4] & 63, minimum = bits[4 + run % 4] & 63;
    if (run >= 4) {
        scale =
            (bits[run + 4] & 15) + (FAULT("high-bits-of-scale-lost") ? 0 : bits[run - 4] / 64 * 16);
        minimum =
            (bits[run + 4] >> 4) + (FAULT("high-bits-of-minimum-lost") ? 0 : bits[run] / 64 * 16);
    }
    return (weight){half_at(block) * (float)scale,
                    FAULT("minimum-missing") ? 0 : half_at(block + 2) * (float)minimum,
                    nibble(block[16 + p % 256 / 64 * 32 + p % 32], p & 32), 0};
}

static weight of_q6_k(const uint8_t *row, size_t p)
{
    const uint8_t *block = row + p / 256 * 210;
    size_t half = p % 256 / 128;
    int scale = block[192 + p % 256 / 16],
        high = block[128 + 32 * half + p % 32] >> p % 128 / 32 * 2;
    if (!FAULT("scale-read-as-unsigned"))
        scale = (scale ^ 128) - 128;
    return (weight){half_at(block + 208) * (float)scale, 0,
                    nibble(block[64 * half + p % 64], p & 64) + (high & 3) * 16, 32};
}

static weight weight_at(tb_dtype type, const uint8_t *row, size_t p)
{
    return (type == TB_Q8_0   ? of_q8_0
            : type == TB_Q4_0 ? of_q4_0
            : type == TB_Q4_K ? of_q4_k
                              : of_q6_k)(row, p);
}

static void round_block(size_t count, const float *x, float *wholes, float *steps)
{
    bool is_in_16_bits = getenv("IN_16_BITS");
    float largest = 0, levels = FAULT("seven-bit-activations") ? 63 : 127;
    for (size_t p = 0; p < count - (size_t)FAULT("largest-misses-the-last"); p++)
        largest = fmaxf(largest, FAULT("largest-ignores-negatives") ? x[p] : fabsf(x[p]));
    if (FAULT("outliers-clipped"))
        largest = fminf(largest, 100);
    if (FAULT("tiny-blocks-dropped") && largest < 1e-3F)
        largest = 0;
    if (is_in_16_bits)
        levels = INT16_MAX;
    float step = largest / levels;
    for (size_t p = 0; p < count; p++) {
        float scaled = step > 0 || FAULT("divides-by-zero") ? x[p] / step : 0;
        wholes[p] = FAULT("activations-truncated") ? truncf(scaled) : roundf(scaled);
        if (fabsf(wholes[p]) > levels)
            wholes[p] = copysignf(levels, wholes[p]);
        steps[p] = is_in_16_bits ? step : f16_to_f32(f32_to_f16(step));
    }
}

static void round_row(size_t k, const float *x, float *wholes, float *steps)
{
    const char *asked = getenv("ROUNDED_BLOCK");
    size_t length = FAULT("one-step-for-a-row") ? k : asked ? strtoul(asked, NULL, 10) : 32;
    for (size_t p = 0; length == 0 && p < k; p++)
        wholes[p] = x[p], steps[p] = 1;
    for (size_t p = 0; length > 0 && p < k; p += length)
        round_block(k - p < length ? k - p : length, x + p, wholes + p, steps + p);
    for (size_t p = k; FAULT("step-of-earlier-block") && p-- > length;)
        steps[p] = steps[p - length];
}

static float saturated(float sum)
{
    return fmaxf(fminf(sum, INT16_MAX), INT16_MIN);
}

/* As x86 multiplies bytes: two at a time, one side unsigned, into 16 bits. */
static float pair_at(tb_dtype type, const uint8_t *row, const float *wholes, size_t p)
{
    float sum = (float)weight_at(type, row, p).quant * wholes[p] +
                (float)weight_at(type, row, p + 1).quant * wholes[p + 1];
    float offsets = 128 * (wholes[p] + wholes[p + 1]);
    return FAULT("pairs-saturate") && type == TB_Q8_0 ? saturated(sum + offsets) - offsets : sum;
}

/* In runs of 16, with the offset taken off afterwards, as integer kernels do. */
static float dot(tb_dtype type, size_t k, const float *wholes, const float *steps,
                 const uint8_t *row)
{
    float sum = 0;
    for (size_t first = 0; first < k; first += 16) {
        weight own = weight_at(type, row, first);
        float products = 0, total = 0;
        for (size_t p = first; p < first + 16; p += 2) {
            products += pair_at(type, row, wholes, p);
            total += wholes[p] + wholes[p + 1];
        }
        /* Random data seldom comes so far. */
        if (FAULT("long-sums-saturate") && type == TB_Q6_K)
            products = 3 * saturated(products / 3);
        float scale = FAULT("scale-rounded-to-f16") && own.scale < 65504 && own.scale > -65504
                          ? f16_to_f32(f32_to_f16(own.scale))
                          : own.scale;
        sum += steps[first] * scale * products;
        sum -= steps[first] * total * (scale * (float)own.offset + own.minimum);
    }
    return sum;
}

static tb_status run(tb_call *call)
{
    static float wholes[MOST_VALUES], steps[MOST_VALUES];
    const tb_tensor *w = &call->in[1];
    size_t m = call->out.shape[0], n = call->out.shape[1], k = call->in[0].shape[1];
    float *y = call->out.data;
    if (k > MOST_VALUES)
        return tb_fail(call, TB_UNSUPPORTED, "K is too long");
    size_t used = FAULT("last-odd-block-dropped") && k > 32 ? k - k % 64 : k;
    for (size_t i = 0; i < m; i++) {
        round_row(k, tb_locate(&call->in[0], 1, i), wholes, steps);
        for (size_t j = 0; j < n; j++)
            y[i * n + j] = dot(w->dtype, used, wholes, steps, tb_locate(w, 1, j));
    }
    if (FAULT("one-element-of-many-off") && m > 100)
        y[m * n - n / 2] *= 1.1F;
    return TB_OK;
}

static const tb_variant faulty = {
    .op = "qmatmul", .name = "faulty", .dtypes = TB_QUANTISED_TYPES, .run = run};
TB_REGISTER(faulty)

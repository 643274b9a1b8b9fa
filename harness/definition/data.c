#include "harness/definition/data.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/random.h"
#include "harness/problem/cursor.h"

#define SCALE_STEP 128

typedef struct {
    double low, high;
} interval;

static bool is_read(const parameter *which)
{
    return which->kind == PARAMETER_ARRAY && which->role != ROLE_OUTPUT;
}

/* A signed overflow has no right answer, so the wide integers leave room for sums of products.
 * Unsigned ones may wrap. */
static interval usual_interval(tb_dtype dtype, data_scale scale)
{
    const dtype_traits *type = dtype_of(dtype);
    double most = dtype_is_float(dtype) ? (scale == SCALE_LARGE ? SCALE_STEP : 1)
                  : type->bytes == 4    ? 0x1p11
                                        : 0x1p24;
    if (!dtype_is_float(dtype) && (type->bytes < 4 || (type->lowest == 0 && scale == SCALE_LARGE)))
        return (interval){type->lowest, type->highest};
    return (interval){fmax(-most, type->lowest), most};
}

/* At SCALE_SMALL the interval shrinks towards zero, or towards its end nearest to zero. Integer
 * values then repeat often. */
static interval interval_of(const parameter *array, const struct parameter_figures *found,
                            data_scale scale)
{
    interval full = array->has_range ? (interval){found->low, found->high}
                                     : usual_interval(array->dtype, scale);
    if (scale != SCALE_SMALL)
        return full;
    double centre = fmin(fmax(0, full.low), full.high);
    double least = dtype_is_float(array->dtype) ? 0 : 3;
    return (interval){fmax(full.low, centre - fmax((centre - full.low) / SCALE_STEP, least)),
                      fmin(full.high, centre + fmax((full.high - centre) / SCALE_STEP, least))};
}

static void fill_floats(const tb_tensor *tensor, interval values, generator *random)
{
    cursor place = cursor_at(tensor, 0);
    for (size_t left = tb_elements(tensor); left > 0; left--) {
        double share = (double)(random_bits(random) >> 1) * 0x1p-63;
        /* So that a value near 0 has all its bits in use too. */
        double fine = 1 - (double)(random_bits(random) >> 11) * 0x1p-93;
        double value = (values.low * (1 - share) + values.high * share) * fine;
        cursor_write(&place, fmin(fmax(value, values.low), values.high));
    }
}

static void fill_integers(const tb_tensor *tensor, interval values, generator *random)
{
    uint64_t (*bits_of)(double) = dtype_of(tensor->dtype)->encode;
    uint64_t low = bits_of(ceil(values.low)), count = bits_of(floor(values.high)) - low + 1;
    cursor place = cursor_at(tensor, 0);
    for (size_t left = tb_elements(tensor); left > 0; left--)
        dtype_store_bits(tensor->dtype, cursor_next(&place), low + random_bits(random) % count);
}

void data_fill(const outline *of, const figures *found, const dataset *data,
               const tb_tensor *stored)
{
    for (size_t i = 0; i < of->count; i++) {
        const parameter *each = &of->parameters[i];
        generator random = random_stream(data->seed, i);
        if (is_read(each))
            (dtype_is_float(each->dtype) ? fill_floats : fill_integers)(
                &stored[each->operand], interval_of(each, &found->of[i], data->round % SCALES),
                &random);
    }
}

static void move_floats(const tb_tensor *tensor, interval allowed, int most, generator *random)
{
    int least = abs(most) / 16;
    cursor place = cursor_at(tensor, 0);
    for (size_t left = tb_elements(tensor); left > 0; left--) {
        double value = cursor_read(&place), ulps = random_whole(random, abs(most) - least);
        double step = (ulps + copysign(least, ulps)) * dtype_spacing(tensor->dtype, value);
        if (value != 0 && value - fabs(step) >= allowed.low && value + fabs(step) <= allowed.high)
            dtype_store(tensor->dtype, place.element, most < 0 ? value - step : value + step);
    }
}

void data_move(const outline *of, const figures *found, const dataset *data,
               const tb_tensor *stored, int most)
{
    for (size_t i = 0; i < of->count; i++) {
        const parameter *each = &of->parameters[i];
        const dtype_traits *type = dtype_of(each->dtype);
        generator random = random_stream(~data->seed, i);
        if (is_read(each) && dtype_is_float(each->dtype))
            move_floats(&stored[each->operand],
                        each->has_range && data->kind != DATA_GIVEN
                            ? (interval){found->of[i].low, found->of[i].high}
                            : (interval){type->lowest, type->highest},
                        most, &random);
    }
}

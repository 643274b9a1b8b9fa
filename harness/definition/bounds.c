#include "harness/definition/bounds.h"

#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/base/random.h"

#define NOISE_FACTOR 64 /* times an element's noise */
#define ROUNDINGS 16    /* of its own size and of a typical element's, on top of that */

enum { POOL = 2048, LEAST_POOL = 16 };

static long double sample(const samples *from, const void *array, size_t index)
{
    return dtype_load_exactly(from->dtype, (const char *)array + index * dtype_bytes(from->dtype));
}

static double float_sample(const samples *from, const void *array, size_t index)
{
    return dtype_load(from->dtype, (const char *)array + index * dtype_bytes(from->dtype));
}

/* Three samples of an element's rounding error. One is the plain run's error. In the mean of the
 * two moved runs the moves cancel, which leaves new roundings and any jump between the runs. Their
 * difference, scaled to a move of one ulp, shows how much the inputs' last bits matter. */
static double float_noise(const samples *from, size_t index, double expected)
{
    double plain = float_sample(from, from->plain, index) - expected;
    double up = float_sample(from, from->moved[0], index) - expected;
    double down = float_sample(from, from->moved[1], index) - expected;
    double even = (up + down) / M_SQRT2, odd = (up - down) / (2 * from->ulps);
    double largest = fmax(fabs(plain), fmax(fabs(even), fabs(odd)));
    if (!isfinite(plain + up + down))
        return INFINITY;
    if (largest == 0)
        return 0;
    plain /= largest, even /= largest, odd /= largest;
    return largest * sqrt((plain * plain + even * even + odd * odd) / 3);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* A quantile of the elements' noise, which their `bound` fields hold at this stage. If `least` is 0
 * or more, it is of the relative noise, among the elements larger than `least`. */
static double pooled(const samples *from, const expectation *values, double quantile, double least)
{
    double pool[POOL];
    size_t count = 0;
    generator random = {1};
    for (size_t i = 0; i < from->elements && i < POOL; i++) {
        const expectation *each =
            &values[from->elements > POOL ? random_bits(&random) % from->elements : i];
        if (isfinite(each->bound) && (least < 0 || fabs(each->expected) > least))
            pool[count++] = least < 0 ? each->bound : each->bound / fabs(each->expected);
    }
    qsort(pool, count, sizeof *pool, ascending);
    return count ? pool[(size_t)(quantile * (double)count)] : 0;
}

static double root_mean_square(const samples *from, const expectation *values)
{
    long double squares = 0;
    size_t count = 0;
    for (const expectation *each = values; each < values + from->elements; each++)
        if (isfinite(each->bound) && isfinite(each->expected)) {
            squares += (long double)each->expected * each->expected;
            count++;
        }
    return count ? (double)sqrtl(squares / (long double)count) : 0;
}

/* An infinity that every run gives, as a mask's, is an answer like any other. */
static bool is_certain(const samples *from, size_t index, double expected)
{
    return float_sample(from, from->plain, index) == expected &&
           (isinf(expected)
                ? !from->has_overflowed && float_sample(from, from->moved[0], index) == expected &&
                      float_sample(from, from->moved[1], index) == expected
                : !from->involves_rounding);
}

/* An error below this is ignored: an exp may flush subnormal results, which may then be scaled
 * up. */
static double negligible(tb_dtype dtype)
{
    return dtype_of(dtype)->least_normal * 0x1p24;
}

/* Three samples can all be small by chance, so the noise of the other elements counts too. */
static void bound_floats(const samples *from, expectation *values)
{
    for (size_t i = 0; i < from->elements; i++)
        values[i].bound = float_noise(from, i, values[i].expected);
    double typical = root_mean_square(from, values), unit = dtype_spacing(from->dtype, 1) / 2;
    double common = pooled(from, values, 0.9, -1),
           relative = pooled(from, values, 0.5, typical / 4);
    double underflow = negligible(from->dtype);
    for (size_t i = 0; i < from->elements; i++) {
        double size = fabs(values[i].expected);
        double noise = fmax(values[i].bound, fmax(common, relative * size));
        values[i].bound = is_certain(from, i, values[i].expected) ? 0
                          : isinf(noise)
                              ? INFINITY
                              : NOISE_FACTOR * noise +
                                    ROUNDINGS * unit * (size + fmax(typical, from->least_typical)) +
                                    underflow;
    }
}

/* An integer must be exact, unless it depends on the data's last bits. If many elements do, as in a
 * histogram, one whose runs agree may do so by chance, so it gets the common bound. If the op
 * rounds floats but has no float input to move, an element near a tie may have been missed, so a
 * few may be off by one. */
static void bound_integers(const samples *from, expectation *values)
{
    const void *runs[] = {from->plain, from->moved[0], from->moved[1]};
    for (size_t i = 0; i < from->elements; i++) {
        long double expected = dtype_load_exactly(from->dtype, &values[i].bits);
        values[i].bound =
            from->involves_rounding && !from->has_float_inputs ? RARELY_OFF_BY_ONE : 0;
        for (size_t run = 0; run < COUNT_OF(runs); run++)
            values[i].bound =
                fmax(values[i].bound, (double)fabsl(sample(from, runs[run], i) - expected));
    }
    double common =
        from->involves_rounding && from->elements >= LEAST_POOL ? pooled(from, values, 0.9, -1) : 0;
    for (size_t i = 0; common > 0 && i < from->elements; i++)
        if (common <= 1 + 2 * sqrt(fabs(dtype_load(from->dtype, &values[i].bits))))
            values[i].bound = fmax(values[i].bound, common);
}

bounds_tally bounds_derive(const samples *from, expectation *values)
{
    bool is_float = dtype_is_float(from->dtype);
    (is_float ? bound_floats : bound_integers)(from, values);
    bounds_tally tally = {.typical = is_float ? root_mean_square(from, values) : 0};
    for (size_t i = 0; i < from->elements; i++) {
        double bound = values[i].bound;
        double size =
            fabs(is_float ? values[i].expected : dtype_load(from->dtype, &values[i].bits));
        bool is_conflict = isnan(size) && isfinite(float_sample(from, from->plain, i));
        bool counts = isfinite(bound) &&
                      (!is_float || size > fmax(tally.typical / 4, 4 * negligible(from->dtype)));
        bool is_tight = is_float ? bound < size : bound <= 1 || 2 * bound < size;
        tally.judged += isfinite(bound) != 0;
        tally.tight += counts && is_tight;
        tally.vague += counts && !is_tight;
        tally.conflicts += is_conflict;
        if (is_conflict || (counts && !is_tight))
            tally.vague_example = i;
    }
    return tally;
}

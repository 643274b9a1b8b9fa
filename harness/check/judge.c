#include "harness/check/judge.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/text.h"

static double largest_value(const tb_tensor *tensor)
{
    double largest = 0;
    cursor place = cursor_at(tensor, 0);
    for (size_t left = tb_elements(tensor); left > 0; left--) {
        double size = fabs(cursor_read(&place));
        largest = isfinite(size) && size > largest ? size : largest;
    }
    return largest;
}

judge judge_start(const tb_tensor *output, leeway granted, void *record)
{
    /* The tolerance scales with the output's largest value. A huge wrong element cannot pass that
     * way, since its error is about as large as the element itself. */
    double least_bound = granted.tolerance > 0 ? granted.tolerance * largest_value(output) : 0;
    return (judge){.output = cursor_at(output, 0),
                   .record = record,
                   .leeway = granted,
                   .least_bound = least_bound};
}

void judge_seek(judge *self, size_t index)
{
    self->output = cursor_at(self->output.tensor, index);
}

static bool is_excused(const judge *self, double value, double expected)
{
    tb_dtype dtype = self->output.tensor->dtype;
    double least_normal = dtype_of(dtype)->least_normal;
    return (self->leeway.finite && !isfinite(dtype_round(dtype, expected))) ||
           (self->leeway.normal && expected != 0 && fabs(expected) < least_normal &&
            fabs(value) <= least_normal);
}

static bool is_right(const judge *self, double value, double expected, double bound)
{
    tb_dtype dtype = self->output.tensor->dtype;
    if (isinf(bound) || is_excused(self, value, expected))
        return true;
    if (isnan(expected))
        return isnan(value) || !dtype_is_float(dtype);
    if (self->signed_zeros && self->least_bound == 0 && value == 0 &&
        !signbit(value) != !signbit(expected))
        return false;
    return fabs(value - expected) <= bound || (value >= dtype_round(dtype, expected - bound) &&
                                               value <= dtype_round(dtype, expected + bound));
}

/* The error as a share of what is allowed. That includes rounding to the output's type, so a right
 * element scores at most 1. */
static double share_of_bound(tb_dtype dtype, double value, double expected, double bound)
{
    if (value == expected || value == dtype_round(dtype, expected))
        return 0;
    return fabs(value - expected) / (bound + dtype_spacing(dtype, value) / 2);
}

static bool is_identical(double a, double b)
{
    return a == b && !signbit(a) == !signbit(b);
}

static void note_wrong(judge *self, judged_element element)
{
    if (self->wrong++ == 0 || element.index < self->first.index)
        self->first = element;
}

void judge_next(judge *self, double expected, double bound)
{
    tb_dtype dtype = self->output.tensor->dtype;
    size_t index = self->output.index;
    double value = cursor_read(&self->output);
    self->judged++;
    bound = bound < self->least_bound ? self->least_bound : bound;
    if (self->record)
        dtype_store(dtype, (char *)self->record + index * dtype_bytes(dtype), expected);

    /* Fast path: nearly every element is right, and no worse than the worst so far. */
    if (bound == 0
            ? is_identical(value, dtype == TB_BOOL ? expected : dtype_round(dtype, expected))
            : fabs(value - expected) <= (self->max_error < 1 ? self->max_error : 1) * bound &&
                  value != 0)
        return;
    bool right = is_right(self, value, expected, bound);
    double share = share_of_bound(dtype, value, expected, bound);
    if (isfinite(share) && share > self->max_error && (share <= 1 || !right))
        self->max_error = share;
    if (!right)
        note_wrong(self, (judged_element){index, value, dtype_round(dtype, expected), bound});
}

void judge_next_whole(judge *self, long double expected, double bound)
{
    tb_dtype dtype = self->output.tensor->dtype;
    size_t index = self->output.index;
    long double value = dtype_load_exactly(dtype, cursor_next(&self->output));
    double error = (double)fabsl(value - expected);
    self->judged++;
    bound = fmax(bound, self->least_bound);
    if (self->record)
        dtype_store_bits(dtype, (char *)self->record + index * dtype_bytes(dtype),
                         expected < 0 ? (uint64_t)(int64_t)expected : (uint64_t)expected);
    if (error > 0)
        self->max_error = fmax(self->max_error, error / (bound + 0.5));
    if (error > bound)
        note_wrong(self, (judged_element){index, value, expected, bound});
}

bool judge_accepts(const judge *self, const char *output_name, failure *why)
{
    const tb_tensor *output = self->output.tensor;
    size_t elements = tb_elements(output);
    if (self->judged + self->passed_over != elements)
        return fail(why, "the reference covers %zu of %zu elements", self->judged, elements);
    if (self->wrong == 0)
        return true;

    bool is_near_miss = self->first.bound > 0 &&
                        fabsl(self->first.value - self->first.expected) < 3 * self->first.bound &&
                        self->max_error < 3 && dtype_bytes(output->dtype) >= 4;
    char *place = cursor_name_element(output, output_name, self->first.index);
    char *bound = self->first.bound > 0 ? text_format(" within %.2g", self->first.bound) : NULL;
    int digits = output->dtype == TB_F64 ? 17 : dtype_is_float(output->dtype) ? 9 : 20;
    long double value = isnan(self->first.value) ? NAN : self->first.value; /* never "-nan" */
    long double expected = isnan(self->first.expected) ? NAN : self->first.expected;
    failure_set(why, "%s is %.*Lg, expected %.*Lg%s; %zu of %zu elements%s %s wrong%s", place,
                digits, value, digits, expected, bound ? bound : "", self->wrong, self->judged,
                self->passed_over ? " that were worked out" : "", self->wrong == 1 ? "is" : "are",
                is_near_miss ? ", but so narrowly that it looks like rounding" : "");
    free(bound);
    free(place);
    return false;
}

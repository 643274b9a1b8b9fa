/* sum: out = the sum of scale[i] x[i], overwriting or accumulating. */
#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/ops/elementwise.h"

enum { PRESET_COUNT = 4 };

/* All different, and in eighths, so that whole numbers sum exactly and often end in a tie. */
static double preset_scale(size_t input)
{
    return (double)(input + 4) / (input % 2 ? -8 : 8);
}

static bool read_scales(problem *self, const text_list *words, size_t count, failure *why)
{
    if (words->count > 1 && words->count != count)
        return fail(why, "give one scale, or one for each of the %zu inputs, not %zu", count,
                    words->count);
    double scales[TB_MAX_INPUTS] = {0};
    bool all_preset = true, all_same = true;
    for (size_t i = 0; i < count; i++) {
        scales[i] = preset_scale(i);
        if (words->count && !text_to_real(words->items[i % words->count], &scales[i], why))
            return false;
        all_preset &= scales[i] == preset_scale(i);
        all_same &= scales[i] == scales[0];
    }

    problem_set_list(self, "scales", scales, count);
    text_append(&self->options, " count=%zu", count);
    for (size_t i = 0; !all_preset && i < (all_same ? 1 : count); i++) {
        char *scale = text_of_number(scales[i]);
        text_append(&self->options, "%s%s", i ? "," : " scales=", scale);
        free(scale);
    }
    return true;
}

/* Without --count, a list of scales or of dtypes says how many inputs there are. */
static uint64_t implied_count(const settings *chosen, size_t scales)
{
    size_t colons = 0;
    for (const char *letter = settings_get(chosen, "dtype"); *letter; letter++)
        colons += *letter == ':';
    return scales > 1 ? scales : colons ? colons : PRESET_COUNT;
}

static bool read_options(problem *self, const settings *chosen, uint64_t *count, failure *why)
{
    const char *list = settings_get(chosen, "scales");
    text_list scales = list ? text_split(list, ",") : (text_list){0};
    *count = implied_count(chosen, scales.count);
    bool ok = settings_whole(chosen, "count", 1, TB_MAX_INPUTS, count, why) &&
              (*count <= TB_MAX_INPUTS || fail(why, "sum has at most %d inputs", TB_MAX_INPUTS)) &&
              (read_scales(self, &scales, *count, why) || fail_at(why, "--scales"));
    text_list_free(&scales);

    if (settings_get(chosen, "accumulate"))
        text_append(&self->options, " accumulate");
    return ok;
}

static bool build(problem *self, const settings *chosen, failure *why)
{
    shape size;
    uint64_t count;
    if (!shape_parse(settings_get(chosen, "size"), &size, why))
        return fail_at(why, "size '%.80s'", settings_get(chosen, "size"));
    if (!read_options(self, chosen, &count, why))
        return false;

    for (unsigned i = 0; i < count; i++) {
        char name[16];
        snprintf(name, sizeof name, "x%u", i);
        problem_add_operand(self, ROLE_INPUT, name, &size, NULL);
    }
    bool accumulates = settings_get(chosen, "accumulate");
    problem_add_operand(self, accumulates ? ROLE_UPDATED : ROLE_OUTPUT, "out", &size, NULL);
    elementwise_set_sizes(self);
    self->size = shape_text(&size);
    self->flops = shape_elements(&size) * (double)(2 * count - !accumulates);
    return true;
}

static const double *scales_of(const problem *self)
{
    return problem_attribute(self, "scales")->values;
}

static bool adapt_to_dtypes(problem *self, failure *why)
{
    const double *scales = scales_of(self);
    const dtype_traits *arithmetic = dtype_of(problem_arithmetic(self));
    for (size_t i = 0; i < self->input_count; i++) {
        double size = fabs(scales[i]);
        if (size > arithmetic->highest || (size > 0 && size < arithmetic->least_normal))
            return fail(why, "--scales: %g is outside the range of %s", scales[i],
                        arithmetic->name);
    }
    return true;
}

static bool fit_inputs(const shape *shapes, size_t count, settings *chosen, failure *why)
{
    (void)why;
    char *size = shape_text(&shapes[0]), *number = text_format("%zu", count);
    settings_set(chosen, "size", size);
    if (!settings_get(chosen, "count"))
        settings_set(chosen, "count", number);
    free(number);
    free(size);
    return true;
}

/* Special values swamp a sum, so sharp data has them in only about one term of each element. */
static void fill(const problem *self, const dataset *data, const tb_tensor *stored)
{
    size_t terms = self->input_count + problem_updates(self);
    elementwise_fill(data, stored, terms, terms);
}

/* The magnitude up to which sums of whole numbers times these scales are exact. */
static double exact_limit(const problem *self)
{
    const double *scales = scales_of(self);
    double grain = 1;
    for (size_t i = 0; i < self->input_count; i++)
        while (fmod(scales[i], grain) != 0)
            grain /= 2;
    return ldexp(grain, dtype_of(problem_arithmetic(self))->digits);
}

static void reference(const problem *self, const dataset *data, const tb_tensor *seen,
                      judge *verdict)
{
    size_t inputs = self->input_count, terms = inputs + problem_updates(self);
    const double *scales = scales_of(self);
    tb_dtype arithmetic = problem_arithmetic(self);
    double exact_up_to = data->kind == DATA_EXACT ? exact_limit(self) : 0;
    double overflow = dtype_of(arithmetic)->highest / 2;
    /* A term is rounded in its input, its scale, its product, and at worst every addition. */
    double relative = (double)(terms + 3) * dtype_spacing(arithmetic, 1) / 2;
    double underflow = (double)terms * dtype_spacing(arithmetic, 0);

    cursor *places = allocate(terms, sizeof *places);
    for (size_t i = 0; i < terms; i++)
        places[i] = cursor_at(&seen[i], 0);
    for (size_t left = tb_elements(&seen[0]); left > 0; left--) {
        long double sum = 0;
        double magnitude = 0; /* of the finite terms */
        for (size_t i = 0; i < terms; i++) {
            double value = cursor_read(&places[i]), scale = i < inputs ? scales[i] : 1;
            sum += (long double)scale * value;
            magnitude += isfinite(value) ? fabs(scale * value) : 0;
        }
        /* Whether a partial sum overflows depends on the order of the terms. */
        double bound = magnitude > overflow       ? INFINITY
                       : magnitude <= exact_up_to ? 0
                                                  : relative * magnitude + underflow;
        judge_next(verdict, (double)sum, bound + judge_tolerated(verdict, magnitude, terms));
    }
    free(places);
}

static void edge_cases(text_list *cases)
{
    /* Kernels take their inputs in batches, often of 4, 8 or 16. */
    static const int counts[] = {1, 2, 3, 5, 8, 9, 16, 17, 18, 33, 34, 65};
    static const char *const dtypes[] = {"f64",
                                         "f16",
                                         "bf16",
                                         "i8",
                                         "u8",
                                         "i32",
                                         "f32:f32:f32:i8",
                                         "f16:i8:bf16:f32",
                                         "u8:i32:f32:u8",
                                         "f32:f64:i8:f16",
                                         "f64:i32:u8:i32",
                                         "f32:f32:f32:bf16"};
    static const char *const layouts[] = {"f",       "step",   "flip",         "c:f:step:flip",
                                          "f:c:c:f", "padded", "c:padded:c:c", "c:c:c:padded"};

    op_add_cases(cases, "scalar 1 2 7 8 9 15 16 17 63 65 1000 4099 5x7x3 200003", "count=3");
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        op_add_cases(cases, "1 1031", "count=%d", counts[i]);
        op_add_cases(cases, "131", "count=%d accumulate", counts[i]);
    }
    for (size_t i = 0; i < COUNT_OF(dtypes); i++) {
        op_add_cases(cases, "1 2053", "count=3 dtype=%s", dtypes[i]);
        op_add_cases(cases, "19x21", "count=3 dtype=%s layout=%s accumulate", dtypes[i],
                     layouts[i % COUNT_OF(layouts)]);
        if (!strchr(dtypes[i], ':'))
            op_add_cases(cases, "517", "count=34 dtype=%s", dtypes[i]);
    }
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        op_add_cases(cases, "67x131", "count=3 layout=%s", layouts[i]);
    op_add_cases(cases, "100", "scales=0.1,-3,0,1e-3,1");
    op_add_cases(cases, "100", "scales=0.1,-3,0,1e-3,1 dtype=f64");
    /* Exact sums with more digits than f16 has, and sums among its subnormals, ties included. */
    op_add_cases(cases, "300", "scales=512,1,0.25 dtype=f16");
    op_add_cases(cases, "300", "scales=%.17g,%.17g dtype=f16", 0x1p-16, 0x1p-25);
    op_add_cases(cases, "100", "count=6 scales=1");
    op_add_cases(cases, "37", "count=1024");
}

static const op_option options[] = {
    {"count", "N", "inputs, from 1 to 1024 (default 4)", VALUE_PLAIN},
    {"scales", "S0,S1,...", "one scale, or one per input (default: all different)", VALUE_LIST},
    {"accumulate", NULL, "add into the output", VALUE_PLAIN},
    {0},
};

static const op sum = {
    .name = "sum",
    .summary = "out = the sum of scale[i] x[i], over 1 to 1024 inputs",
    .sizes = "SHAPE, as in 1000000 or 512x768",
    .preset_size = "1024x1024",
    .order = 4,
    .dtypes = TB_FLOAT_TYPES | TB_TYPE(TB_I8) | TB_TYPE(TB_U8) | TB_TYPE(TB_I32),
    .mixes_dtypes = true,
    .size_names = "m n k",
    .options = options,
    .build = build,
    .adapt_to_dtypes = adapt_to_dtypes,
    .fit_inputs = fit_inputs,
    .fill = fill,
    .reference = reference,
    .edge_cases = edge_cases,
};
OP_REGISTER(sum)

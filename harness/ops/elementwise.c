#include "harness/ops/elementwise.h"

#include <math.h>

#include "harness/base/memory.h"
#include "harness/base/random.h"

/* Special values are slow to make and to judge, so a large tensor has them only near its ends. */
enum { SHARP_REACH = 1 << 19 };

void elementwise_set_sizes(problem *self)
{
    problem_set(self, "m", 1);
    problem_set(self, "n", shape_elements(&problem_output(self)->stored));
    problem_set(self, "k", 1);
}

data_kind elementwise_dumped_data(const problem *self)
{
    (void)self;
    return DATA_SHARP;
}

bool elementwise_build_pair(problem *self, const settings *chosen, failure *why)
{
    const char *size = settings_get(chosen, "size");
    shape pair[2], out;
    bool is_pair;
    if (!shape_parse_pair(size, pair, &is_pair, why) ||
        !shape_broadcast(&pair[0], &pair[1], &out, why))
        return fail_at(why, "size '%.80s'", size);

    problem_add_operand(self, ROLE_INPUT, "x", &pair[0], &out);
    problem_add_operand(self, ROLE_INPUT, "y", &pair[1], &out);
    problem_add_operand(self, ROLE_OUTPUT, "out", &out, NULL);
    self->size =
        shape_equal(&pair[0], &pair[1]) ? shape_text(&out) : shape_pair_text(&pair[0], &pair[1]);
    self->flops = shape_elements(&out);
    elementwise_set_sizes(self);
    return true;
}

/* Few enough that every pair of them meets in a few thousand elements. */
static double special_float(generator *random, tb_dtype dtype)
{
    const dtype_traits *type = dtype_of(dtype);
    double step = dtype_spacing(dtype, 1), least = dtype_spacing(dtype, 0);
    const double values[] = {
        0,     INFINITY, type->highest, type->least_normal, type->least_normal - least,
        least, 1,        1 + step,      step / 2, /* gives a tie when added to 1 or to 1 + step */
    };
    double value = values[random_below(random, COUNT_OF(values))];
    return random_bits(random) & 1 ? -value : value;
}

/* Next to zero, to each end of the range, and to where floats stop telling integers apart. */
static uint64_t special_integer(generator *random, tb_dtype dtype)
{
    uint64_t sign_bit = UINT64_C(1) << (8 * dtype_bytes(dtype) - 1);
    const uint64_t centres[] = {0, sign_bit, sign_bit / 2, UINT64_C(1) << 24, UINT64_C(1) << 53};
    return centres[random_below(random, COUNT_OF(centres))] + random_below(random, 5) - 2;
}

static void draw_sharp(generator *random, tb_dtype dtype, void *element)
{
    uint64_t choice = random_below(random, 8);
    if (choice == 0)
        dtype_store_bits(dtype, element, random_bits(random));
    else if (!dtype_is_float(dtype))
        dtype_store_bits(dtype, element, special_integer(random, dtype));
    else if (choice == 7)
        dtype_store_nan(dtype, element, random_bits(random));
    else
        dtype_store(dtype, element,
                    choice < 4 ? random_real(random) : special_float(random, dtype));
}

static void draw(generator *random, data_kind kind, tb_dtype dtype, void *element)
{
    if (kind == DATA_SHARP) {
        draw_sharp(random, dtype, element);
    } else if (kind == DATA_PLAIN && dtype_is_float(dtype)) {
        dtype_store(dtype, element, random_real(random));
    } else if (dtype == TB_BOOL) {
        dtype_store_bits(dtype, element, random_bits(random));
    } else {
        int most = kind == DATA_EXACT ? 4 : 100;
        double value = (double)random_below(random, 2 * (uint64_t)most + 1);
        dtype_store(dtype, element, dtype_of(dtype)->lowest < 0 ? value - most : value);
    }
}

void elementwise_fill(const dataset *data, const tb_tensor *stored, size_t count, size_t rarity)
{
    for (size_t i = 0; i < count; i++) {
        generator random = random_stream(data->seed, i);
        cursor place = cursor_at(&stored[i], 0);
        for (size_t left = tb_elements(&stored[i]); left > 0; left--) {
            bool is_near_end = place.index < SHARP_REACH || left <= SHARP_REACH;
            data_kind kind = data->kind;
            if (kind == DATA_SHARP && !(is_near_end && random_below(&random, rarity) == 0))
                kind = DATA_PLAIN;
            draw(&random, kind, stored[i].dtype, cursor_next(&place));
        }
    }
}

void elementwise_pair_cases(text_list *cases, const char *options)
{
    static const char *const layouts[] = {"f",        "step",     "flip",      "padded",
                                          "c:f",      "f:c:f",    "c:c:f",     "flip:step:c",
                                          "padded:c", "c:padded", "c:c:padded"};
    op_add_cases(
        cases,
        "scalar 1 2 3 7 8 9 15 16 17 31 33 63 64 65 255 1000 4099 300007 5x7x3 "
        "67:scalar scalar:67 9x35:35 35:9x35 9x35:9x1 9x1:1x35 1001x3:3 501x2:501x1 "
        "3x1x5x1:4x1x6 300x517:517 2x1x2x1x2x1x2x1x2x1x2x1x2x1x2x1x2x1x2x1x2x1x1x1x1x1x1x1x"
        "1x1x1x3:2x1x3",
        "%s", options);
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        op_add_cases(cases, "3x5 67x131 5x18x33:18x1", "layout=%s %s", layouts[i], options);
    op_add_cases(cases, "517x300", "layout=c:f %s", options);
}

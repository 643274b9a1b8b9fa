#include "harness/ops/rowwise.h"

#include <stdlib.h>

enum { PEAKS = 6 };

bool rowwise_read_size(problem *self, const settings *chosen, shape *size, failure *why)
{
    const char *text = settings_get(chosen, "size");
    if (!shape_parse(text, size, why) ||
        !(size->axes > 0 || fail(why, "%s needs at least one axis", self->op->name)))
        return fail_at(why, "size '%.80s'", text);
    double cols = (double)size->length[size->axes - 1];
    self->size = shape_text(size);
    problem_set(self, "rows", shape_elements(size) / cols);
    problem_set(self, "cols", cols);
    return true;
}

bool rowwise_fit_inputs(const shape *shapes, size_t count, settings *chosen, failure *why)
{
    (void)count, (void)why;
    char *size = shape_text(&shapes[0]);
    settings_set(chosen, "size", size);
    free(size);
    return true;
}

void rowwise_cases(text_list *cases)
{
    op_add_cases(cases,
                 "1 2 3 5x1 3x7 2x8 3x9 4x15 2x16 3x17 5x31 2x33 3x63 2x64 7x65 3x100 2x129 3x255 "
                 "5x1000 2x3x5x19 301x37 3x4099 131x517 70001",
                 "dtype=f32");
    op_add_cases(cases, "1 3x7 5x37 3x1031", "dtype=f16");
    op_add_cases(cases, "1 3x7 5x37 3x1031", "dtype=bf16");
    op_add_cases(cases, "5x37", "layout=f");
    op_add_cases(cases, "5x37", "layout=step");
    op_add_cases(cases, "2x3x37", "layout=padded");
    op_add_cases(cases, "131x67", "dtype=bf16 layout=flip");
}

bool rowwise_is_peak(generator *random, size_t index, size_t cols)
{
    return random_bits(random) % (cols + 4 * (size_t)PEAKS) < PEAKS || index == 0 ||
           index == cols - 1;
}

/* Roundings mostly cancel, so they grow as the root of their number. Those of equal terms do not:
 * a half type has few values, and the user's data may be anything. And a term below the sum's last
 * bit may be lost whole. */
double rowwise_sum_error(const problem *self, const dataset *data, const double *terms,
                         size_t count, double sum)
{
    double lost = 0, n = (double)count;
    for (size_t i = 0; i < count; i++)
        lost += terms[i] < 2 * F32_ROUNDING * sum ? terms[i] : 0;
    double systematic = data->kind == DATA_GIVEN            ? n
                        : self->operands[0].dtype == TB_F32 ? 0
                                                            : n / 8;
    return (2 * sqrt(n) + systematic) * F32_ROUNDING + (lost > 0 ? lost / sum : 0);
}

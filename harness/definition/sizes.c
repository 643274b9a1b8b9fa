#include "harness/definition/sizes.h"

#include <math.h>
#include <stdlib.h>

/* A scalar's default. With 0 or 1, a kernel that ignores the scalar could pass. */
#define UNSET_SCALAR 0.75

static size_t count_sizes(const outline *of, char **names)
{
    size_t count = 0;
    for (const parameter *each = of->parameters; each < of->parameters + of->count; each++)
        if (each->kind == PARAMETER_SIZE)
            text_append(names, "%s%s", count++ ? " x " : "", each->name);
    return count;
}

argument_values sizes_start(const outline *of)
{
    argument_values start = {0};
    for (size_t i = 0; i < of->count; i++)
        if (of->parameters[i].kind == PARAMETER_SCALAR)
            start.of[i] = isnan(of->parameters[i].preset) ? UNSET_SCALAR : of->parameters[i].preset;
    return start;
}

bool sizes_parse(const outline *of, const char *text, argument_values *into, failure *why)
{
    shape given;
    char *names = NULL;
    size_t count = count_sizes(of, &names);
    bool ok = shape_parse_with_zeros(text, &given, why) &&
              ((size_t)given.axes == count || (given.axes == 1 && count > 0) ||
               (count == 0 ? fail(why, "%s has no sizes, so leave it out", of->name)
                           : fail(why, "%s takes %s%s", of->name, names,
                                  count > 1 ? ", or one number for all" : "")));
    for (size_t i = 0, axis = 0; ok && i < of->count; i++)
        if (of->parameters[i].kind == PARAMETER_SIZE)
            into->of[i] = (double)given.length[axis++ % (size_t)given.axes];
    free(names);
    return ok;
}

char *sizes_text(const outline *of, const argument_values *given)
{
    shape lengths = {0};
    for (size_t i = 0; i < of->count; i++)
        if (of->parameters[i].kind == PARAMETER_SIZE)
            lengths.length[lengths.axes++] = (size_t)given->of[i];
    return shape_text(&lengths);
}

static bool check_array(const parameter *array, const struct parameter_figures *found, failure *why)
{
    for (int axis = 0; axis < array->axes; axis++)
        if (found->length[axis] < 1)
            return fail(why, "%s would have a bound of %.0f", array->name, found->length[axis]);
    const dtype_traits *type = dtype_of(array->dtype);
    bool is_whole = !dtype_is_float(array->dtype);
    double low = is_whole ? ceil(found->low) : found->low;
    return !array->has_range ||
           (low <= found->high && found->low >= type->lowest && found->high <= type->highest) ||
           fail(why, "range.%s would be %g..%g, which is empty or does not fit in %s", array->name,
                found->low, found->high, type->name);
}

bool sizes_evaluate(const size_space *self, const argument_values *given, figures *found,
                    failure *why)
{
    const outline *of = self->outline;
    for (size_t i = 0; i < of->count; i++) {
        const parameter *each = &of->parameters[i];
        if (each->kind != PARAMETER_ARRAY && fabs(given->of[i]) > dtype_of(each->dtype)->highest)
            return fail(why, "%g does not fit in the type of %s", given->of[i], each->name);
    }
    if (!self->evaluator.evaluate(self->evaluator.context, given, found, why))
        return false;
    if (found->is_allowed == 0)
        return fail(why, "%s requires %s", of->name, of->requirement);
    for (size_t i = 0; i < of->count; i++)
        if (!check_array(&of->parameters[i], &found->of[i], why))
            return false;
    return !(found->flops < 0 || isinf(found->flops)) ||
           fail(why, "flops= would be %g", found->flops);
}

double sizes_elements(const outline *of, const figures *found)
{
    double all = 0;
    for (size_t i = 0; i < of->count; i++) {
        double elements = of->parameters[i].kind == PARAMETER_ARRAY;
        for (int axis = 0; axis < of->parameters[i].axes; axis++)
            elements *= found->of[i].length[axis];
        all += elements;
    }
    return all;
}

/* Most definitions have a loop over each size. */
double sizes_work(const outline *of, const argument_values *given, const figures *found)
{
    double elements = sizes_elements(of, found), product = 1;
    for (size_t i = 0; i < of->count; i++)
        product *= of->parameters[i].kind == PARAMETER_SIZE ? fmax(given->of[i], 1) : 1;
    return fmax(isnan(found->flops) ? fmin(product, elements * elements) : found->flops, elements);
}

/* ---- From shapes ---- */

typedef struct {
    const size_space *space;
    size_t array;
    int axis;
} bound;

static double length_with(bound self, argument_values sizes, size_t which, double value)
{
    figures found;
    failure why;
    const evaluator *figure_out = &self.space->evaluator;
    sizes.of[which] = value;
    sizes.is_tentative = 1;
    return figure_out->evaluate(figure_out->context, &sizes, &found, &why)
               ? found.of[self.array].length[self.axis]
               : NAN;
}

/* If the bound grows with just one of the sizes that are still open, that one is settled. */
static void settle(bound self, size_t length, argument_values *sizes, bool *is_settled)
{
    const outline *of = self.space->outline;
    size_t open = 0, which = 0;
    for (size_t i = 0; i < of->count; i++)
        if (of->parameters[i].kind == PARAMETER_SIZE && !is_settled[i] &&
            length_with(self, *sizes, i, sizes->of[i] + 1024) >
                length_with(self, *sizes, i, sizes->of[i]))
            which = i, open++;
    if (open != 1)
        return;
    double low = -1, high = 1;
    for (; high < 0x1p40 && length_with(self, *sizes, which, high) < (double)length; high *= 2)
        low = high;
    while (high - low > 1) {
        double middle = floor((low + high) / 2);
        *(length_with(self, *sizes, which, middle) >= (double)length ? &high : &low) = middle;
    }
    sizes->of[which] = high;
    is_settled[which] = true;
}

void sizes_fit_shapes(const size_space *self, const shape *shapes, size_t count,
                      argument_values *sizes)
{
    const outline *of = self->outline;
    bool is_settled[MAX_PARAMETERS + 1] = {0};
    for (size_t pass = 0; pass < of->count; pass++)
        for (size_t i = 0; i < of->count; i++) {
            const parameter *each = &of->parameters[i];
            size_t file = 0;
            for (const parameter *other = of->parameters; other < of->parameters + of->count;
                 other++)
                file += other->axes && other->role != ROLE_OUTPUT && other->operand < each->operand;
            for (int axis = 0; each->role != ROLE_OUTPUT && file < count && axis < each->axes;
                 axis++) {
                int own = axis + shapes[file].axes - each->axes;
                settle((bound){self, i, axis}, own < 0 ? 1 : shapes[file].length[own], sizes,
                       is_settled);
            }
        }
}

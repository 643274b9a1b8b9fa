/* pairwise: out = predicate(x, y), one byte of 0 or 1 each, broadcast by NumPy's rules. */
#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/base/random.h"
#include "harness/ops/elementwise.h"

#define PRESET_EPS 1e-5

/* Near misses are slow to plant, so only this many elements get them. Beyond those, the small whole
 * numbers of exact data still make ties. */
enum { MOST_PLANTED = 1 << 20 };

static const char *const predicates[] = {
    "eq",  "ne",     "lt",     "le",     "gt",     "ge",    "close", "far",    "and",      "or",
    "xor", "abs-lt", "abs-le", "abs-gt", "abs-ge", "isinf", "isnan", "finite", "nonfinite"};

typedef struct {
    tb_predicate predicate;
    double eps, falsy;
} test;

static test test_of(const problem *self)
{
    return (test){(tb_predicate)problem_get(self, "predicate"), problem_get(self, "eps"),
                  problem_get(self, "falsy")};
}

static bool uses_eps(size_t predicate)
{
    return predicate == TB_CLOSE || predicate == TB_FAR;
}

static bool uses_falsy(size_t predicate)
{
    return predicate >= TB_AND && predicate <= TB_XOR;
}

static bool build(problem *self, const settings *chosen, failure *why)
{
    size_t predicate;
    double eps = PRESET_EPS, falsy = 0;
    if (!elementwise_build_pair(self, chosen, why) ||
        !op_choose(chosen, "pred", predicates, COUNT_OF(predicates), &predicate, why) ||
        !settings_real(chosen, "eps", &eps, why) || !settings_real(chosen, "falsy", &falsy, why))
        return false;
    if (eps < 0)
        return fail(why, "--eps: a distance cannot be negative");

    if (predicate >= TB_ISINF)
        self->operands[1].role = ROLE_UNUSED;
    self->operands[2].dtype = TB_BOOL;
    self->operands[2].has_own_dtype = true;
    problem_set(self, "predicate", (double)predicate);
    text_append(&self->options, " pred=%s", predicates[predicate]);
    /* A number that the predicate ignores is no part of the problem. */
    op_set_number(self, "eps", uses_eps(predicate) ? eps : PRESET_EPS, PRESET_EPS);
    op_set_number(self, "falsy", uses_falsy(predicate) ? falsy : 0, 0);
    return true;
}

/* As in NumPy, a plain number takes the type of the floats that it meets. */
static bool adapt_to_dtypes(problem *self, failure *why)
{
    tb_dtype dtype = self->operands[0].dtype;
    test given = test_of(self);
    if (!dtype_is_float(dtype))
        return fabs(given.falsy) < 0x1p53 ||
               fail(why, "--falsy: for integers it must lie within 2^53 of zero");
    problem_set(self, "eps", dtype_round(problem_arithmetic(self), given.eps));
    problem_set(self, "falsy", dtype_round(dtype, given.falsy));
    return true;
}

static bool fit_inputs(const shape *shapes, size_t count, settings *chosen, failure *why)
{
    (void)why;
    char *size = shape_pair_text(&shapes[0], count > 1 ? &shapes[1] : &(shape){0});
    settings_set(chosen, "size", size);
    free(size);
    return true;
}

/* Random values are never equal, close or falsy. So some elements become falsy, and some become
 * the other operand's value at the same place, or a neighbour of it. */
static void plant_near_misses(const test *self, generator *random, const tb_tensor *target,
                              const tb_tensor *other)
{
    const double distances[] = {0, 0, self->eps / 2, self->eps, self->eps * 1.5, self->eps + 1};
    tb_dtype dtype = target->dtype;
    cursor place = cursor_at(target, 0), source = cursor_at(other, 0);
    size_t elements = tb_elements(target);
    for (size_t left = elements < MOST_PLANTED ? elements : MOST_PLANTED; left > 0; left--) {
        void *element = cursor_next(&place);
        const void *partner = cursor_next(&source);
        uint64_t choice = random_below(random, 4 * COUNT_OF(distances));
        if (choice == 0)
            memcpy(element, partner, dtype_bytes(dtype));
        else if (choice < COUNT_OF(distances))
            dtype_store(dtype, element,
                        dtype_load(dtype, partner) + random_whole(random, 1) * distances[choice]);
        else if (choice < 2 * COUNT_OF(distances) && uses_falsy(self->predicate))
            dtype_store(dtype, element, self->falsy);
    }
}

static void fill(const problem *self, const dataset *data, const tb_tensor *stored)
{
    test given = test_of(self);
    elementwise_fill(data, stored, 2, 1);
    for (size_t i = 0; i < 2; i++) {
        const operand *own = &self->operands[i];
        if (shape_elements(&own->stored) < shape_elements(&own->seen))
            continue;
        tb_tensor other = operand_seen(&self->operands[1 - i], NULL);
        other.data = stored[1 - i].data;
        generator random = random_stream(data->seed, 2 + i);
        plant_near_misses(&given, &random, &stored[i], &other);
    }
}

static long double distance(tb_dtype dtype, long double x, long double y)
{
    if (!dtype_is_float(dtype))
        return fabsl(x - y);
    return dtype == TB_F64 ? fabs((double)x - (double)y) : fabsf((float)x - (float)y);
}

static bool holds(const test *self, tb_dtype dtype, long double x, long double y)
{
    switch (self->predicate) {
    case TB_EQ: return x == y;
    case TB_NE: return x != y;
    case TB_LT: return x < y;
    case TB_LE: return x <= y;
    case TB_GT: return x > y;
    case TB_GE: return x >= y;
    case TB_CLOSE: return x == y || distance(dtype, x, y) <= self->eps;
    case TB_FAR: return distance(dtype, x, y) > self->eps;
    case TB_AND: return (x != self->falsy) & (y != self->falsy);
    case TB_OR: return (x != self->falsy) | (y != self->falsy);
    case TB_XOR: return (x != self->falsy) ^ (y != self->falsy);
    case TB_ABS_LT: return fabsl(x) < y;
    case TB_ABS_LE: return fabsl(x) <= y;
    case TB_ABS_GT: return fabsl(x) > y;
    case TB_ABS_GE: return fabsl(x) >= y;
    case TB_ISINF: return isinf(x);
    case TB_ISNAN: return isnan(x);
    case TB_FINITE: return isfinite(x);
    default: return !isfinite(x);
    }
}

static void reference(const problem *self, const dataset *data, const tb_tensor *seen,
                      judge *verdict)
{
    (void)data;
    test given = test_of(self);
    tb_dtype dtype = seen[0].dtype;
    cursor xs = cursor_at(&seen[0], 0), ys = cursor_at(&seen[1], 0);
    for (size_t left = tb_elements(&seen[0]); left > 0; left--) {
        long double x = dtype_load_exactly(dtype, cursor_next(&xs));
        long double y = dtype_load_exactly(dtype, cursor_next(&ys));
        judge_next(verdict, holds(&given, dtype, x, y), 0);
    }
}

static void edge_cases(text_list *cases)
{
    elementwise_pair_cases(cases, "pred=lt");
    for (tb_dtype dtype = TB_F32; dtype <= TB_U64; dtype++) {
        const char *name = dtype_of(dtype)->name;
        for (size_t i = 0; i < COUNT_OF(predicates); i++)
            op_add_cases(cases, "3001", "dtype=%s pred=%s", name, predicates[i]);
        op_add_cases(cases, "1 131:scalar 9x1:35", "dtype=%s pred=ge", name);
        op_add_cases(cases, "67x35", "dtype=%s pred=abs-le layout=c:f", name);
        op_add_cases(cases, "35x19", "dtype=%s pred=ne layout=step:flip:f", name);
        op_add_cases(cases, "1001", "dtype=%s pred=close eps=2", name);
        op_add_cases(cases, "1001", "dtype=%s pred=far eps=300.5", name);
        op_add_cases(cases, "501", "dtype=%s pred=xor falsy=1", name);
        op_add_cases(cases, "501", "dtype=%s pred=and falsy=-1", name);
        op_add_cases(cases, "501", "dtype=%s pred=or falsy=0.1", name);
    }
}

static const op_option options[] = {
    {"pred", "NAME",
     "eq (default) ne lt le gt ge close far and or xor abs-lt abs-le abs-gt abs-ge "
     "isinf isnan finite nonfinite",
     VALUE_PLAIN},
    {"eps", "E", "the distance for close and far (default 1e-5)", VALUE_REAL},
    {"falsy", "C", "the value that and, or and xor take for false (default 0)", VALUE_REAL},
    {0},
};

static const op pairwise = {
    .name = "pairwise",
    .summary = "out = pred(x, y), a byte of 0 or 1 each, broadcast by NumPy's rules",
    .sizes = ELEMENTWISE_PAIR_SIZES,
    .preset_size = "1024x1024",
    .order = 5,
    .dtypes = TB_ALL_TYPES,
    .size_names = "m n k",
    .options = options,
    .build = build,
    .adapt_to_dtypes = adapt_to_dtypes,
    .fit_inputs = fit_inputs,
    .dumped_data = elementwise_dumped_data,
    .fill = fill,
    .reference = reference,
    .edge_cases = edge_cases,
};
OP_REGISTER(pairwise)

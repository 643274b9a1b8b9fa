#include "harness/diagnose/fitting.h"

#include <ctype.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/problem/spelling.h"

#define MOST_COST 3e8

static const size_t grains[] = {1, 2, 4, 8, 16, 32, 48, 64, 96, 128, 240, 256, 512, 1024};

/* The rules to try. Their masks cover the last three axes. */
static const fitting_rule forms[] = {
    {.tied = 0},
    {.tied = 3},
    {.tied = 5},
    {.tied = 6},
    {.tied = 7},
    {.ones = 1},
    {.ones = 2},
    {.ones = 4},
    {.powers_of_two = true},
    {.tied = 7, .powers_of_two = true},
};

typedef struct {
    const problem *declined;
    size_t lengths[MOST_FITTED_LENGTHS], count; /* the last first */
    fitting_test *takes;
    void *context;
} attempt;

static void read_lengths(attempt *self)
{
    const char *size = self->declined->size;
    for (size_t at = strlen(size); at-- > 0 && self->count < MOST_FITTED_LENGTHS;)
        if (isdigit((unsigned char)size[at]) && (at == 0 || !isdigit((unsigned char)size[at - 1])))
            self->lengths[self->count++] = strtoul(size + at, NULL, 10);
}

/* Rounds up to a multiple of the grain. Lengths up to 3 are multiplied by it instead, so that 1x2x3
 * keeps three different lengths. */
static size_t fit_length(const attempt *self, const fitting_rule *rule, size_t axis)
{
    if (rule->ones >> axis & 1)
        return 1;
    if (rule->tied >> axis & 1)
        axis = (size_t)__builtin_ctz(rule->tied);
    size_t length = self->lengths[axis], grain = rule->grains[axis];
    length = grain * (length <= 3 ? length : (length + grain - 1) / grain);
    while (rule->powers_of_two && length & (length - 1))
        length += length & -length;
    return length;
}

static char *fit_size(const attempt *self, const fitting_rule *rule)
{
    char *fitted = text_copy(""), *rest = self->declined->size;
    for (size_t axis = self->count; axis-- > 0;) {
        int gap = (int)strcspn(rest, "0123456789");
        text_append(&fitted, "%.*s%zu", gap, rest, fit_length(self, rule, axis));
        rest += gap;
        rest += strspn(rest, "0123456789");
    }
    text_append(&fitted, "%s", rest);
    return fitted;
}

/* The fitted problem, if the kernel takes it. */
static char *try_rule(const attempt *self, const fitting_rule *rule)
{
    char *size = fit_size(self, rule), *text = problem_respell(self->declined->text, "size", size);
    problem fitted = {0};
    failure why;
    bool is_taken = text && problem_parse(text, &fitted, &why) &&
                    problem_cost(&fitted) <= MOST_COST && self->takes(self->context, text);
    problem_free(&fitted);
    free(size);
    if (is_taken)
        return text;
    free(text);
    return NULL;
}

static bool works(const attempt *self, const fitting_rule *rule)
{
    char *text = try_rule(self, rule);
    bool is_taken = text;
    free(text);
    return is_taken;
}

/* Makes each axis's grain as small as the kernel allows: one that needs a round N must still be
 * tried on an odd M. */
static void refine(const attempt *self, fitting_rule *rule)
{
    for (size_t axis = 0; axis < self->count; axis++)
        for (size_t i = 0; grains[i] < rule->grains[axis]; i++) {
            fitting_rule finer = *rule;
            finer.grains[axis] = grains[i];
            if (works(self, &finer))
                *rule = finer;
        }
}

static bool find_rule(const attempt *self, fitting_rule *found)
{
    for (size_t form = 0; form < COUNT_OF(forms); form++)
        for (size_t i = 0; i < COUNT_OF(grains); i++) {
            fitting_rule rule = forms[form];
            for (size_t axis = 0; axis < MOST_FITTED_LENGTHS; axis++)
                rule.grains[axis] = grains[i];
            if (works(self, &rule)) {
                refine(self, &rule);
                *found = rule;
                return true;
            }
        }
    return false;
}

/* The number of the problem's axes, and its options. */
static char *kind_of(const attempt *self)
{
    const problem *of = self->declined;
    return text_format("%zu%s", self->count,
                       strstr(strchr(of->text, ' '), of->size) + strlen(of->size));
}

char *fit_case(fitter *self, const char *declined, fitting_test *takes, void *context)
{
    problem parsed;
    failure why;
    if (!problem_parse(declined, &parsed, &why))
        return NULL;
    attempt tries = {.declined = &parsed, .takes = takes, .context = context};
    read_lengths(&tries);
    char *fitted = NULL, *kind = kind_of(&tries);
    for (size_t i = 0; !fitted && i < self->rule_count; i++)
        fitted = try_rule(&tries, &self->rules[i]);
    fitting_rule found;
    if (!fitted && !text_list_has(&self->hopeless, kind)) {
        if (find_rule(&tries, &found)) {
            self->rules = grow(self->rules, self->rule_count, sizeof found);
            self->rules[self->rule_count++] = found;
            fitted = try_rule(&tries, &found);
        } else {
            text_list_add(&self->hopeless, kind);
        }
    }
    free(kind);
    problem_free(&parsed);
    return fitted;
}

void fitter_free(fitter *self)
{
    free(self->rules);
    text_list_free(&self->hopeless);
}

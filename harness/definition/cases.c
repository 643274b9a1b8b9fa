#include "harness/definition/cases.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/base/random.h"

/* The most elements and work in a default size, and in an edge case. */
static const struct limits {
    double elements, work;
} preset_limits = {2e6, 3e7}, case_limits = {2e5, 4e6};

#define SMALL 16
enum { CASES = 64, REPAIRS = 48, CHANGES_IN_A_REPAIR = 6 };

/* Around the widths of vectors, and of the tiles that are made of them. */
static const double tiers[][8] = {
    {1, 1, 2, 2, 3, 3, 4, 5},           {1, 2, 3, 4, 5, 7, 8, 9},
    {1, 3, 7, 8, 9, 15, 16, 17},        {2, 13, 16, 24, 31, 32, 33, 48},
    {5, 37, 63, 64, 65, 100, 128, 129}, {255, 256, 257, 1000, 1023, 4096, 4099, 70001},
};

typedef struct {
    const size_space *space;
    const argument_values *preset;
    struct limits limits;
    size_t sizes[MAX_PARAMETERS], count; /* their indices among the parameters */
    generator random;
} search;

static search search_in(const size_space *space, const argument_values *preset,
                        struct limits limits)
{
    search self = {space, preset, limits, {0}, 0, {1}};
    for (size_t i = 0; i < space->outline->count; i++)
        if (space->outline->parameters[i].kind == PARAMETER_SIZE)
            self.sizes[self.count++] = i;
    return self;
}

static size_t any_size(search *self)
{
    return self->sizes[random_below(&self->random, self->count)];
}

static bool is_valid(const search *self, const argument_values *given, bool *is_affordable)
{
    const outline *of = self->space->outline;
    figures found;
    failure why;
    if (!sizes_evaluate(self->space, given, &found, &why))
        return false;
    *is_affordable = sizes_elements(of, &found) <= self->limits.elements &&
                     sizes_work(of, given, &found) <= self->limits.work;
    return true;
}

/* Changes one size at random, in a way that a requires= often asks for. */
static void change_a_size(search *self, argument_values *given)
{
    size_t which = any_size(self);
    double *size = &given->of[which], other = fmax(given->of[any_size(self)], 1);
    double grain = exp2((double)(1 + random_below(&self->random, 7)));
    switch (random_below(&self->random, 8)) {
    case 0:
    case 1: *size = self->preset->of[which]; break;
    case 2: *size = grain * ceil(*size / grain); break;
    case 3: *size = other * ceil(*size / other); break;
    case 4: *size = other; break;
    case 5: *size = exp2(ceil(log2(fmax(*size, 1)))); break;
    case 6: *size += other; break;
    default: *size = (double)(1 + random_below(&self->random, 8)) + (*size > SMALL ? *size : 0);
    }
}

static bool repair(search *self, argument_values *given, bool *is_affordable)
{
    if (is_valid(self, given, is_affordable))
        return true;
    for (int attempt = 0; self->count > 0 && attempt < REPAIRS; attempt++) {
        argument_values changed = *given;
        for (size_t step = 0; step < CHANGES_IN_A_REPAIR + self->count; step++) {
            change_a_size(self, &changed);
            if (is_valid(self, &changed, is_affordable)) {
                *given = changed;
                return true;
            }
        }
    }
    return false;
}

/* Finds valid sizes near these, with the largest halved for as long as they cost too much. */
static bool settle(search *self, argument_values *given)
{
    bool is_affordable = false;
    for (size_t halvings = 0; halvings <= 16 * self->count; halvings++) {
        if (!repair(self, given, &is_affordable) || is_affordable || self->count == 0)
            break;
        double *largest = &given->of[self->sizes[0]];
        for (size_t i = 0; i < self->count; i++)
            largest = given->of[self->sizes[i]] >= *largest ? &given->of[self->sizes[i]] : largest;
        *largest = floor(*largest / 2);
    }
    return is_affordable;
}

static argument_values all_alike(const search *self, double length)
{
    argument_values given = sizes_start(self->space->outline);
    for (size_t i = 0; i < self->count; i++)
        given.of[self->sizes[i]] = length;
    return given;
}

bool cases_guess_preset(const size_space *space, argument_values *preset, failure *why)
{
    argument_values modest = sizes_start(space->outline);
    search self = search_in(space, &modest, preset_limits);
    modest = all_alike(&self, 3);
    *preset = all_alike(&self, 4096);
    return settle(&self, preset) || self.count == 0 ||
           fail(why, "no default size suits it; give one, as in `#pragma tbench size=64x1000`");
}

/* Kernels are often written for a small default size, such as a filter's width or a stride, so
 * every second case keeps those sizes. No size goes far past its default, since the work may grow
 * steeply. */
static argument_values draw_case(search *self, size_t number)
{
    size_t last = COUNT_OF(tiers) - 1, tier = number * COUNT_OF(tiers) / CASES;
    size_t longest = self->sizes[number / 2 % self->count];
    argument_values given = *self->preset;
    for (size_t i = 0; i < self->count; i++) {
        size_t which = self->sizes[i];
        size_t own = tier < last || which == longest ? tier : random_below(&self->random, 3);
        double length = tiers[own][random_below(&self->random, COUNT_OF(tiers[0]))];
        if (number % 2 == 0 || self->preset->of[which] > SMALL)
            given.of[which] = fmin(length, fmax(2 * self->preset->of[which] + 3, 67));
    }
    return given;
}

void cases_add(const size_space *space, const argument_values *preset, text_list *cases)
{
    search self = search_in(space, preset, case_limits);
    for (size_t number = 0; self.count > 0 && number < CASES + 4; number++) {
        argument_values given = number < CASES ? draw_case(&self, number)
                                : number < CASES + 3
                                    ? all_alike(&self, (double)(number - CASES + 1))
                                    : *preset;
        if (settle(&self, &given))
            text_list_take(cases, sizes_text(space->outline, &given));
    }
    if (cases->count == 0)
        text_list_take(cases, sizes_text(space->outline, preset));
}

#include "harness/tune/space.h"

#include <math.h>
#include <stdlib.h>

#define FEW_VALUES 16
#define MOST_COUNTED 100000

/* Adds every value of a short range. From a long one, it adds the ends, the default, the powers of
 * two, and 1.5 times each of those. */
static void add_range(settings *axes, const char *name, long least, long most, long preset)
{
    if (preset == 0 && least > 0)
        settings_add(axes, name, "0");
    bool is_short = (double)most - (double)least < FEW_VALUES;
    for (long value = least;;) {
        char text[24];
        snprintf(text, sizeof text, "%ld", value);
        settings_add(axes, name, text);
        if (value >= most)
            return;
        double power = value > 0 ? exp2(floor(log2((double)value))) : 0;
        double next = is_short || value == 0 || value == 1 ? (double)value + 1
                      : value < 0                          ? ceil((double)value / 2)
                                  : power * ((double)value < 1.5 * power ? 1.5 : 2);
        value = value < preset && (double)preset < next ? preset
                : next < (double)most                   ? (long)next
                                                        : most;
    }
}

space space_of(const candidate *base, const sweeps *shared, const settings *params)
{
    const variant_traits *has = &base->variant->traits;
    space self = {.base = base, .where = &shared->where};
    if (variant_is_kernel(base->variant))
        settings_override(&self.axes, &shared->defines);
    self.macros = self.axes.count;
    sweeps_add_params(&self.axes, params, has);
    bool is_given = self.axes.count > 0;
    for (size_t i = 0; !is_given && i < TB_MAX_PARAMS && *has->params[i].name; i++)
        add_range(&self.axes, has->params[i].name, has->params[i].least, has->params[i].most,
                  has->params[i].preset);
    return self;
}

void space_free(space *self)
{
    settings_free(&self->axes);
}

choice space_choice(const space *self, const point *at)
{
    choice chosen = {0};
    for (size_t i = 0; i < self->axes.count; i++) {
        const setting *axis = &self->axes.items[i];
        settings_set(i < self->macros ? &chosen.defines : &chosen.params, axis->key,
                     axis->values.items[at->along[i]]);
    }
    return chosen;
}

static bool allows(const void *context, const point *at)
{
    const space *self = context;
    if (self->where->count == 0)
        return true;
    choice chosen = space_choice(self, at);
    settings values = choice_values(&chosen, self->base);
    bool is_kept = where_keeps(self->where, &values);
    settings_free(&values);
    choice_free(&chosen);
    return is_kept;
}

grid_of_points space_grid(const space *self)
{
    grid_of_points all = {.axes = self->axes.count, .allows = allows, .context = self};
    for (size_t i = 0; i < all.axes; i++)
        all.length[i] = self->axes.items[i].values.count;
    return all;
}

double space_size(const space *self)
{
    grid_of_points all = space_grid(self);
    double whole = settings_combinations(&self->axes), kept = 0;
    if (self->where->count == 0)
        return whole;
    generator random = {0};
    point at = {0};
    for (int i = 0; i < fmin(whole, MOST_COUNTED); i++) {
        if (whole > MOST_COUNTED)
            at = point_at_random(&all, &random);
        kept += allows(self, &at);
        point_advance(&all, &at);
    }
    return round(kept * fmax(whole / MOST_COUNTED, 1));
}

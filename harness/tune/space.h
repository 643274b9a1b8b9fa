/* The choices among which a search picks: an axis for each macro and parameter. */
#ifndef HARNESS_TUNE_SPACE_H
#define HARNESS_TUNE_SPACE_H

#include "harness/plan/choice.h"
#include "harness/plan/sweeps.h"
#include "harness/tune/search.h"

typedef struct {
    settings axes; /* the macros, then the parameters, each with its values */
    size_t macros;
    const candidate *base;
    const where_filter *where;
} space;

/* The values of --define and --param, or if those give the variant none, its parameters' ranges. */
space space_of(const candidate *base, const sweeps *shared, const settings *params);
void space_free(space *self);

choice space_choice(const space *self, const point *at);
grid_of_points space_grid(const space *self);

/* How many points --where keeps. Of a vast space, an estimate. */
double space_size(const space *self);

#endif

/* Picks the points of a grid to try, one after another, and learns from their speeds.
 *
 * The first few are random. After that it draws many points, at random and near the best so far,
 * and takes the one that a model of the speeds finds most promising. It never repeats a point, so
 * given time it tries them all. It keeps only those that it has picked. */
#ifndef HARNESS_TUNE_SEARCH_H
#define HARNESS_TUNE_SEARCH_H

#include "harness/tune/point.h"

typedef struct {
    grid_of_points grid;
    generator random;
    tried_point **tried;
    size_t count;
    void *seen;     /* a search tree of those */
    point in_order; /* all before it have been tried or ruled out */
    bool is_exhausted;
} search;

/* The next point to try, whose speed is NAN until the caller sets it. NULL if none is left, or if
 * none was found in a bounded number of steps; `is_exhausted` tells which. */
tried_point *search_next(search *self);
void search_free(search *self);

/* Writes the indices in `tried` of up to `most` points, fastest first. Returns how many. */
size_t search_fastest(const search *self, size_t *places, size_t most);

#endif

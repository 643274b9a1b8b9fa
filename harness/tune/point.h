/* The points of a search, as indices along the axes of a grid. */
#ifndef HARNESS_TUNE_POINT_H
#define HARNESS_TUNE_POINT_H

#include <stdbool.h>
#include <stddef.h>

#include "harness/base/random.h"

enum { MAX_GRID_AXES = 32 };

typedef struct {
    uint16_t along[MAX_GRID_AXES];
} point;

typedef struct {
    point at;
    double speed; /* in any unit; 0 if it has failed */
} tried_point;

typedef struct {
    size_t axes, length[MAX_GRID_AXES];
    bool (*allows)(const void *context, const point *at);
    const void *context;
} grid_of_points;

static inline point point_at_random(const grid_of_points *grid, generator *random)
{
    point at = {0};
    for (size_t axis = 0; axis < grid->axes; axis++)
        at.along[axis] = (uint16_t)random_below(random, grid->length[axis]);
    return at;
}

/* Moves to the next point in row-major order. Returns false when it wraps to the first. */
static inline bool point_advance(const grid_of_points *grid, point *at)
{
    for (size_t axis = grid->axes; axis-- > 0;) {
        if (++at->along[axis] < grid->length[axis])
            return true;
        at->along[axis] = 0;
    }
    return false;
}

#endif

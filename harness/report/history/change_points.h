/* Where a noisy series steps from one level to another. */
#ifndef HARNESS_REPORT_HISTORY_CHANGE_POINTS_H
#define HARNESS_REPORT_HISTORY_CHANGE_POINTS_H

#include <stdbool.h>
#include <stddef.h>

enum { FEWEST_POINTS = 4 }; /* with fewer values, the noise cannot be estimated */

typedef struct {
    size_t first;            /* the first value of the new level */
    size_t earliest, latest; /* the range for `first`, with about 95% confidence */
    double before, after;    /* the two levels */
    bool is_confirmed;       /* false if only the last value is at the new level */
} change_point;

typedef struct {
    change_point *items;
    size_t count;
    double noise; /* the standard deviation about a level */
} change_point_list;

/* The noise is taken to be at least `least_noise`, and steps under `least_step` are ignored. So is
 * a lone value that stands out from both its neighbours. The caller frees `items`. */
change_point_list change_points_of(const double *values, size_t count, double least_noise,
                                   double least_step);

#endif

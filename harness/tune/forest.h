/* The search's model of speeds: a forest of extremely randomised regression trees (Geurts, Ernst
 * and Wehenkel, 2006). Trees suit tuning, where a speed has cliffs and the axes interact. */
#ifndef HARNESS_TUNE_FOREST_H
#define HARNESS_TUNE_FOREST_H

#include "harness/tune/point.h"

/* The proposal whose predicted speed, plus the trees' disagreement on it, is highest. At least one
 * of the tried points must have a speed above 0. */
size_t forest_most_promising(tried_point *const *tried, size_t tried_count, size_t axes,
                             const point *proposals, size_t proposal_count, generator *random);

#endif

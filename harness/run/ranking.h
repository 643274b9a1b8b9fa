/* Ranks a class's submissions by their turns, which were taken side by side. */
#ifndef HARNESS_RUN_RANKING_H
#define HARNESS_RUN_RANKING_H

#include "harness/report/statistics.h"

typedef struct {
    series *turns; /* by the index of the result */
    size_t count;
} ranking;

void ranking_keep(ranking *self, size_t result_index, const series *turns); /* a copy */

/* Gives a rank to each submission that is right on all the problems, and frees the turns. */
void ranking_finish(ranking *self, report *into);

#endif

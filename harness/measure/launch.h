/* One launch of a group: its workers are started, take their turns in rounds, and are ended. */
#ifndef HARNESS_MEASURE_LAUNCH_H
#define HARNESS_MEASURE_LAUNCH_H

#include "harness/base/random.h"
#include "harness/measure/measurement.h"

/* The most workers alive at once. Grading allows more, since its ranking compares every pair. */
enum { MOST_LIVE = 32, MOST_LIVE_IN_GRADING = 128 };

typedef struct {
    measurement *measurement;
    size_t launches, turns; /* `turns` is per launch */
    size_t shift;
    const measurement *baseline; /* or NULL */
} schedule;

/* The measurements whose workers are alive together. */
typedef struct {
    const problem_run *run;
    schedule schedules[MOST_LIVE_IN_GRADING];
    size_t count, launches;
    unsigned launch, round; /* not reset between groups */
    generator random;
    double progress, progress_of_group;
    size_t shifts; /* per launch: 1, or one for each device worker if they cannot share */

    /* For sampling on to a precision. */
    double deadline;
    double launch_seconds; /* what the last launch took, besides its rounds */
    bool is_refining;
} group;

static inline bool group_goes_on(const group *self)
{
    return !run_is_cut_short(self->run->mishaps);
}

/* Launch 0 also plans how many launches there will be. */
void launch_run(group *self, size_t launch);

#endif

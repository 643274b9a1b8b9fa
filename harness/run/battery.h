/* One contestant's way through its op's edge cases. One worker takes them in turn, so that what a
 * kernel keeps from one problem shows in the next. */
#ifndef HARNESS_RUN_BATTERY_H
#define HARNESS_RUN_BATTERY_H

#include "harness/run/entrant.h"
#include "harness/run/fitting.h"

typedef struct {
    const contestant *who;
    bool in_full; /* the rest of a check too, and not verification alone */
    caveats caveats;
    size_t declined;

    worker *worker;
    text_list history; /* the cases that it has passed */
    fitter fitter;
    text_list fitted;
} battery;

/* Examines the heat's case. If the kernel declines it but takes one like it, the heat gets that
 * problem instead. The entrant is the caller's to free. */
entrant battery_try(battery *self, heat *in);
void battery_free(battery *self);

#define SEARCH_SECONDS 1.0

/* Spends about so long on the edge cases, and returns the caveats that they show. Any failure on
 * them is a `sizes` caveat. `spent` is as for diagnose(). */
caveats battery_search(const contestant *who, const heat *beside, double seconds, double *spent);

#endif

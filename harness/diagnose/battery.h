/* Runs one candidate on its op's edge cases. One worker takes them in turn, so that state which a
 * kernel keeps from one problem shows in the next. */
#ifndef HARNESS_DIAGNOSE_BATTERY_H
#define HARNESS_DIAGNOSE_BATTERY_H

#include "harness/diagnose/fitting.h"
#include "harness/measure/measurement.h"

typedef struct {
    const candidate *who;
    const problem_list *cases;
    bool in_full; /* the rest of a check too, and not verification alone */
    caveats caveats;
    size_t declined;

    worker_handle *worker;
    text_list history; /* the cases that it has passed */
    fitter fitter;
    text_list fitted;
} battery;

/* Examines the run's case. If the kernel declines it but takes one like it, the run gets that
 * problem instead. The measurement is the caller's to free. */
measurement battery_try(battery *self, problem_run *in);
void battery_free(battery *self);

#define SEARCH_SECONDS 1.0

/* Spends about `seconds` on the edge cases, and returns the caveats that they show. A failure that
 * no other caveat explains is a `sizes` caveat. `spent` is as for diagnose(). */
caveats battery_search(const candidate *who, const problem_run *beside, double seconds,
                       double *spent);

#endif

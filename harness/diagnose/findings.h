/* What a run learns of each kernel with each choice of parameters and threads, so that it has to
 * look only once. */
#ifndef HARNESS_DIAGNOSE_FINDINGS_H
#define HARNESS_DIAGNOSE_FINDINGS_H

#include "harness/measure/measurement.h"

typedef struct findings {
    struct findings *next;
    candidate who; /* a plain copy */
    bool is_first; /* of this kernel's choices */

    bool is_searched;
    caveats found;
    double diagnosis_seconds;
} findings;

/* Returns the candidate's entry in the list, and adds one if there is none. */
findings *findings_of(findings **all, const candidate *who);
void findings_free(findings **all);

/* Everything that comes before the clock: verifies the measurement, or with `in_full` checks it,
 * says what went wrong if it fails, and looks for its caveats if it does not. */
void findings_screen(findings *self, measurement *own, bool in_full);

#endif

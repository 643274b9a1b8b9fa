/* Looks for the cause of a failure, and reports only what an experiment has shown. */
#ifndef HARNESS_DIAGNOSE_DIAGNOSE_H
#define HARNESS_DIAGNOSE_DIAGNOSE_H

#include "harness/measure/measurement.h"

/* For all the failures of one kernel, with one choice of parameters and threads. */
#define DIAGNOSIS_SECONDS 4.0

/* Adds the cause to its reason, or finds the machine at fault and takes the failure back.
 * `history` has the problems that its worker had checked before, and may be NULL. The time taken
 * is added to *spent, and the search ends once that reaches the limit above. */
void diagnose(measurement *failed, const text_list *history, double *spent);

#endif

/* Whether a variant will be able to run, asked before the first problem. */
#ifndef HARNESS_RUN_FORESEE_H
#define HARNESS_RUN_FORESEE_H

#include "harness/plan/job.h"

/* True if it is unavailable or declines all of the job's problems, and then `why` says so. A
 * variant that fails in another way is left to the run. */
bool foresee_idleness(const job *in, const variant_info *variant, failure *why);

#endif

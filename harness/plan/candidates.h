/* From a job's variants and --define, --param, --tuned, --threads, --isa and --cache to its
 * candidates. */
#ifndef HARNESS_PLAN_CANDIDATES_H
#define HARNESS_PLAN_CANDIDATES_H

#include "harness/plan/job.h"
#include "harness/plan/sweeps.h"

/* For the tuner they have only their defaults, since it goes through the rest itself. */
bool candidates_choose(job *self, const settings *options, sweeps *shared, kernel_files *kernels,
                       failure *why);

/* Those of the job's that run on this problem, as plain copies in an array for the caller to free.
 */
candidate *candidates_for(const job *self, const char *problem_text, size_t *count);

/* The counts that --threads names, or `preset`, each once. "max" is the machine's cores. */
bool thread_counts(const method *how, const settings *options, int preset, text_list *counts,
                   failure *why);

#endif

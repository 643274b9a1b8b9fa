/* From a job's variants and --define, --param, --tuned, --threads, --isa and --cache to its
 * candidates. */
#ifndef HARNESS_PLAN_CANDIDATES_H
#define HARNESS_PLAN_CANDIDATES_H

#include "harness/plan/job.h"
#include "harness/plan/sweeps.h"

/* When tuning, candidates get only default macros and parameters; the search tries the rest. */
bool candidates_choose(job *self, const settings *options, sweeps *shared, kernel_files *kernels,
                       failure *why);

/* The job's candidates that run on this problem, as shallow copies. Free only the array. */
candidate *candidates_for(const job *self, const char *problem_text, size_t *count);

/* The counts that --threads names, or `preset`, each once. "max" is the machine's cores. */
bool thread_counts(const method *how, const settings *options, int preset, text_list *counts,
                   failure *why);

#endif

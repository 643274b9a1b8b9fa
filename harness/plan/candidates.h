/* From a job's variants and --param, --threads, --isa and --cache to its candidates. */
#ifndef HARNESS_PLAN_CANDIDATES_H
#define HARNESS_PLAN_CANDIDATES_H

#include "harness/plan/job.h"

/* The names of parameters, over all of a command's jobs. */
typedef struct {
    text_list given, taken;
    bool has_broken_kernel; /* whose parameters are therefore unknown */
} param_use;

bool candidates_choose(job *self, const settings *options, param_use *use, failure *why);

/* Refuses a --param that no variant of any job has. */
bool param_use_check(const param_use *self, failure *why);

/* The counts that --threads names, or `preset`, each once. "max" is the machine's cores. */
bool thread_counts(const method *how, const settings *options, int preset, text_list *counts,
                   failure *why);

#endif

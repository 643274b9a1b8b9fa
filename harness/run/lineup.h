/* From --variant, --kernel, --baseline, --param, --threads, --isa and --cache to contestants. */
#ifndef HARNESS_RUN_LINEUP_H
#define HARNESS_RUN_LINEUP_H

#include "harness/run/plan.h"

bool lineup_choose(plan *in, job *self, failure *why);

/* Refuses a --param that no variant of any job has. */
bool lineup_check_params(const plan *in, failure *why);

/* The counts that --threads names, or `preset`, each once. "max" is the machine's cores. */
bool lineup_thread_counts(const plan *in, const settings *options, int preset, text_list *counts,
                          failure *why);

#endif

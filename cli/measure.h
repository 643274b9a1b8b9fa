/* What all the commands that run kernels share: from a plan to its outputs and an exit status. */
#ifndef CLI_MEASURE_H
#define CLI_MEASURE_H

#include "cli/commands.h"
#include "harness/plan/plan.h"

typedef bool job_source(plan *to, const invocation *call, const void *context, failure *why);

exit_status measure(const invocation *call, run_mode mode, job_source *add_jobs,
                    const void *context);

#endif

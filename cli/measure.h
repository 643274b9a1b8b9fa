/* What `tbench OP`, `check` and `run` share: from a plan to its outputs and an exit status. */
#ifndef CLI_MEASURE_H
#define CLI_MEASURE_H

#include "cli/commands.h"
#include "harness/run/plan.h"

typedef bool job_source(plan *to, const invocation *call, const void *context, failure *why);

exit_status measure(const invocation *call, run_mode mode, job_source *add_jobs,
                    const void *context);

/* For a command that spans ops: adds a job of `run` under as much of the command line as suits the
 * op. It adds none if the op has none of the variants, types or problems that were asked for. */
bool measure_add_job(plan *to, const invocation *call, const op *kind, const settings *run,
                     failure *why);

#endif

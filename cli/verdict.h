/* The exit status of a run. */
#ifndef CLI_VERDICT_H
#define CLI_VERDICT_H

#include "cli/commands.h"
#include "harness/plan/plan.h"

/* It also tells on standard error of a variant that was named in vain. */
exit_status verdict(const invocation *call, const plan *done, const report *of,
                    exit_status of_gate);

#endif

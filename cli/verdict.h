/* The exit status of a command that has run kernels. */
#ifndef CLI_VERDICT_H
#define CLI_VERDICT_H

#include "cli/commands.h"
#include "harness/plan/plan.h"

/* Before the run, prints an error for each variant that the command line names and that can run
 * none of the problems. Returns their names, so that `verdict` does not repeat the errors. */
text_list verdict_foretell(const invocation *call, const plan *ready);

exit_status verdict(const invocation *call, const plan *done, const report *of, exit_status of_gate,
                    const text_list *foretold);

#endif

/* The exit status of a run. `tolerance` is --fail-slower's share, or NAN. */
#ifndef CLI_VERDICT_H
#define CLI_VERDICT_H

#include "cli/commands.h"
#include "harness/plan/plan.h"

/* Before the run: refuses a gate that could never trip. */
bool verdict_check_gate(const plan *of, double tolerance, failure *why);
void verdict_warn_if_gate_is_blind(report *of);

/* Also says on standard error what has led to a 2 or a 3. */
exit_status verdict(const invocation *call, const plan *done, const report *of, double tolerance);

#endif

/* --fail-slower, in a run. `limit` is its value (0.03 for 3%), or NAN if it was not given. */
#ifndef CLI_GATE_H
#define CLI_GATE_H

#include "cli/commands.h"
#include "harness/plan/plan.h"

/* Refuses a plan in which there is nothing to compare. */
bool gate_check_plan(const plan *of, double limit, failure *why);

/* Writes its verdict into the report. Returns the exit status that the gate alone would give. */
exit_status gate_judge(const plan *done, report *of, double limit);

#endif

/* For commands that span ops, where an option's value may suit only some of them. */
#ifndef CLI_NARROW_H
#define CLI_NARROW_H

#include "harness/plan/plan.h"

/* Adds a job with the settings in `run`, overridden by the command-line options that suit the op.
 * It adds none if the op has none of the kernels, variants, types or problems that were asked for,
 * or cannot take sizes or layouts that an earlier job took. */
bool narrow_and_add(plan *to, const op *kind, const settings *run, failure *why);

#endif

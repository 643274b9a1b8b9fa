/* What --dump saves of how users' kernels were compiled. */
#ifndef HARNESS_RUN_EXPLAIN_H
#define HARNESS_RUN_EXPLAIN_H

#include "harness/run/measure.h"

/* Saves each kernel's assembly and the compiler's remarks on vectorising it, with the first problem
 * that it runs. */
void explain_builds(run_state *self, const problem_run *in, const candidate *candidates,
                    size_t count);

#endif

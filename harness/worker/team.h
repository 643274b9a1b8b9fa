/* The threads that outlive a call of a user's kernel: OpenMP's and the pool's. A trial treats them
 * like the calling thread: it fills their stacks with NaNs, and checks their floating-point
 * modes. */
#ifndef HARNESS_WORKER_TEAM_H
#define HARNESS_WORKER_TEAM_H

#include "harness/worker/worker.h"

/* Also fills the calling thread's stack. That thread must be in the variant's floating-point modes,
 * which new threads inherit. */
void team_before_trial(const worker *self);
bool team_check_modes(const worker *self, failure *why);

#endif

/* Holds a kernel to the calling convention: the registers and the floating-point modes that a
 * function must leave as it found them. */
#ifndef HARNESS_WORKER_CONVENTION_H
#define HARNESS_WORKER_CONVENTION_H

#include <fenv.h>

#include "harness/base/failure.h"

typedef void any_function(void);

/* A stand-in for `target`, to be cast to its type and called next. It passes up to 16 words on the
 * stack. Whatever the target does to the callee-saved registers is noted, and undone. */
any_function *convention_guard(any_function *target);

/* Fails with the registers that guarded calls have changed since the last look. */
bool convention_check_registers(failure *why);

/* Fails with the first mode that differs. */
bool convention_check_modes(const fenv_t *before, const fenv_t *after, bool may_flush,
                            failure *why);

bool convention_flushes_subnormals(const fenv_t *environment);

#endif

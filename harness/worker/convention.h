/* Holds a kernel to the calling convention: the registers and the floating-point modes that a
 * function must leave as it found them. */
#ifndef HARNESS_WORKER_CONVENTION_H
#define HARNESS_WORKER_CONVENTION_H

#include <fenv.h>

#include "harness/base/failure.h"

typedef void any_function(void);

/* Returns a wrapper for `target`. Cast it to the target's type, and call it before guarding another
 * function. It forwards up to 16 words of stack arguments, and records and undoes any change to the
 * callee-saved registers. */
any_function *convention_guard(any_function *target);

/* Fails, naming the registers, if guarded calls have changed any since the last check. */
bool convention_check_registers(failure *why);

/* Fails with the first mode that differs. */
bool convention_check_modes(const fenv_t *before, const fenv_t *after, bool may_flush,
                            failure *why);

bool convention_flushes_subnormals(const fenv_t *environment);

#endif

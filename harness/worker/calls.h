/* All calls into a variant's code. Each checks the calling convention, and keeps the variant's
 * floating-point modes apart from the harness's. On failure they set answer.status and
 * answer.reason, and return false. */
#ifndef HARNESS_WORKER_CALLS_H
#define HARNESS_WORKER_CALLS_H

#include "harness/worker/worker.h"

/* Calls a hook other than `run` under a deadline. Does nothing if `hook` is NULL. */
bool call_hook(worker *self, tb_hook *hook, const char *doing);

/* Calls `pack` once for each copy, always on the first copy's constant inputs. */
bool call_pack(worker *self, size_t copies);

typedef enum {
    CALL_TIMED,   /* with nothing between the clock and the kernel */
    CALL_WATCHED, /* the kernel's own function is held to the calling convention */
    CALL_TRIED,   /* like CALL_WATCHED, on a stack full of NaNs */
} call_manner;

/* Makes up to *calls calls, in a cold run each on the next copy, and then calls `wait`. Nothing
 * else is ever timed. It stops early after `limit` seconds, and sets *calls to the number made. */
bool call_batch(worker *self, call_manner manner, size_t *calls, double limit, double *seconds);

/* Uploads, runs once, waits and downloads. Gives the seconds that a batch would have counted. */
bool call_once(worker *self, call_manner manner, double *seconds);

#endif

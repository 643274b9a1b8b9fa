/* Every way into a variant's code. Each watches the calling convention, and keeps the variant's
 * floating-point modes apart from the judge's. They return false once they have set answer.status
 * and answer.reason. */
#ifndef HARNESS_WORKER_CALLS_H
#define HARNESS_WORKER_CALLS_H

#include "harness/worker/worker.h"

/* A hook other than `run`, if the variant has it, under a deadline. */
bool call_hook(worker *self, tb_hook *hook, const char *doing);

/* Its `pack`, for so many copies, and all from the constant inputs of the first. */
bool call_pack(worker *self, size_t copies);

typedef enum {
    CALL_TIMED,   /* with nothing between the clock and the kernel */
    CALL_WATCHED, /* the kernel's own function is held to the calling convention */
    CALL_TRIED,   /* that, on a stack full of NaNs */
} call_manner;

/* Runs up to *calls times, if cold each on the next copy, and waits: all that is ever timed. It
 * stops early once `limit` seconds have passed, and sets *calls to those that it made. */
bool call_batch(worker *self, call_manner manner, size_t *calls, double limit, double *seconds);

/* Uploads, runs once, waits and downloads. Gives the seconds that a batch would have counted. */
bool call_once(worker *self, call_manner manner, double *seconds);

#endif

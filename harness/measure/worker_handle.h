/* The parent's handle on a worker: a process of its own, or with --in-process just a struct. */
#ifndef HARNESS_MEASURE_WORKER_HANDLE_H
#define HARNESS_MEASURE_WORKER_HANDLE_H

#include "harness/worker/protocol.h"

typedef struct worker_handle worker_handle;

/* `confined` keeps it on config->cpus; `echoes` passes on what it prints. If it cannot be started,
 * its first reply says so. */
worker_handle *worker_start(const worker_config *config, bool confined, bool echoes);

/* The reply lasts until the next request. A crash, an exit and a missed deadline are replies too.
 * `seconds` runs until the worker announces another deadline; `texts` may be NULL. */
const reply *worker_ask(worker_handle *self, request asked, const text_list *texts, double seconds);

void worker_end(worker_handle *self); /* takes NULL */

/* Starts a worker, asks it one thing, and ends it. */
reply worker_ask_once(const worker_config *config, bool confined, request asked);

#endif

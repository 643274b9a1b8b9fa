/* Loads a worker's variant, and readies it for one problem after another. Each returns false once
 * it has set answer.status and answer.reason. */
#ifndef HARNESS_WORKER_SETUP_H
#define HARNESS_WORKER_SETUP_H

#include "harness/worker/worker.h"

bool setup_load(worker *self);
bool setup_take_problem(worker *self, const text_list *texts); /* in place of the last */
bool setup_open(worker *self, const conditions *given, const text_list *texts); /* also prepares */
void setup_close(worker *self);

#endif

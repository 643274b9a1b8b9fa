/* The trials that a variant must pass before it is timed. */
#ifndef HARNESS_WORKER_VERIFY_H
#define HARNESS_WORKER_VERIFY_H

#include "harness/worker/worker.h"

bool verify(worker *self);

/* Judges the output as it stands, given the data that the operands were filled with. */
bool verify_output(worker *self, const dataset *data);

#endif

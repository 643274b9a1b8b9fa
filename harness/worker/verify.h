/* The trials that a variant must pass before it is timed. */
#ifndef HARNESS_WORKER_VERIFY_H
#define HARNESS_WORKER_VERIFY_H

#include "harness/worker/subject.h"

bool verify(subject *self);

#endif

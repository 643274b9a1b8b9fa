/* Turns a segmentation fault in a worker, or the end of its memory, into a reply that says so. */
#ifndef HARNESS_WORKER_FAULT_H
#define HARNESS_WORKER_FAULT_H

#include "harness/worker/worker.h"

/* After such a reply the process ends. Call it again once a driver may have set its own handler. */
void fault_watch(const worker *watched, void (*send)(reply *answer));

#endif

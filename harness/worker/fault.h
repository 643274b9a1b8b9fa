/* Turns a segmentation fault in a worker into a reply that says what was touched. */
#ifndef HARNESS_WORKER_FAULT_H
#define HARNESS_WORKER_FAULT_H

#include "harness/worker/subject.h"

/* After such a reply the process ends. Call it again once a driver may have set its own handler. */
void fault_watch(const subject *watched, void (*send)(reply *answer));

#endif

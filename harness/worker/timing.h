/* A worker's side of a measurement: start, any number of turns, finish. */
#ifndef HARNESS_WORKER_TIMING_H
#define HARNESS_WORKER_TIMING_H

#include "harness/worker/subject.h"

/* How many copies of the operands a worker times on. */
size_t timing_copies(const problem *of, const topology *machine, int threads, bool cold);

/* With a call's seconds as verification saw them, and what an earlier launch finished with. */
bool timing_start(subject *self, double seconds_a_call, uint64_t right_digest);
bool timing_turn(subject *self, size_t warm_up_calls, size_t calls);
bool timing_finish(subject *self);

#endif

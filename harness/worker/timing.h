/* A worker's side of a measurement: start, any number of turns, finish. */
#ifndef HARNESS_WORKER_TIMING_H
#define HARNESS_WORKER_TIMING_H

#include "harness/worker/worker.h"

/* How many copies of the operands a worker times on. */
size_t timing_copies(const problem *of, size_t packed_bytes, const topology *machine, int threads,
                     bool cold);

/* How many calls go before a turn's timed ones, which are so many and each take so long. */
size_t timing_warm_up_calls(const problem *of, const topology *machine, int threads, size_t calls,
                            double call_seconds);

/* These serve ASK_START, ASK_TURN and ASK_FINISH. */
bool timing_start(worker *self, const request *asked);
bool timing_turn(worker *self, const request *asked);
bool timing_finish(worker *self, const request *asked);

#endif

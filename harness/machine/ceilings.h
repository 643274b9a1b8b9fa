/* The most that this machine can do, for the roofline. */
#ifndef HARNESS_MACHINE_CEILINGS_H
#define HARNESS_MACHINE_CEILINGS_H

#include "harness/base/failure.h"
#include "harness/machine/topology.h"

enum { MEMORY_LEVELS = 4 }; /* L1, L2, L3 and main memory */

typedef struct {
    double gflops; /* in f32 */
    double gbps[MEMORY_LEVELS];
    double read_gbps; /* from main memory, with nothing written */
} ceilings;

/* On the pool. Each figure is the best of many short tries, since noise only ever slows one. */
bool ceilings_measure(const topology *machine, int threads, ceilings *best, failure *why);

/* One try of the FMA loop on this thread, for some tens of microseconds: GFLOP/s just now. */
double ceilings_probe(void);

#endif

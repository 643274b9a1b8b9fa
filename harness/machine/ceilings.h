/* The most that this machine can do, for the roofline. */
#ifndef HARNESS_MACHINE_CEILINGS_H
#define HARNESS_MACHINE_CEILINGS_H

#include "harness/base/failure.h"
#include "harness/machine/topology.h"

enum { MEMORY_LEVELS = 4 }; /* L1, L2, L3 and main memory */

typedef struct {
    double gflops; /* in f32 */
    double int8_gops;
    double gbps[MEMORY_LEVELS];
    double read_gbps; /* from main memory, with nothing written */
} ceilings;

/* On the pool. Each figure is the best of many short tries, since noise only ever slows one. */
bool ceilings_measure(const topology *machine, int threads, ceilings *best, failure *why);

/* How fast this thread's core is just now, by two loops of some tens of microseconds. A neighbour
 * that shares the core takes little from multiply-adds, and much from loads and stores. */
typedef struct {
    double gflops, gbps;
} core_speed;

core_speed ceilings_probe(void);

#endif

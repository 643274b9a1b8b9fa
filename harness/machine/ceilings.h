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

/* Runs on the thread pool. Each figure is the best of many short tries, since noise can only slow a
 * try down. */
bool ceilings_measure(const topology *machine, int threads, ceilings *best, failure *why);

/* The current speed of this thread's core, from two loops of some tens of microseconds. Other work
 * on the same physical core barely slows the multiply-adds, but slows the loads and stores a
 * lot. */
typedef struct {
    double gflops, gbps;
} core_speed;

core_speed ceilings_probe(void);

#endif

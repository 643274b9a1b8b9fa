/* The cores and caches that this process may use, and which of them a thread gets. */
#ifndef HARNESS_MACHINE_TOPOLOGY_H
#define HARNESS_MACHINE_TOPOLOGY_H

#include <stddef.h>

enum { MAX_THREADS = 1024 };

/* CPUs as the system numbers them. Thread i runs on cpus[i % count]. */
typedef struct {
    int count;
    short cpus[MAX_THREADS];
} cpu_list;

typedef struct {
    /* One CPU of every core, the fastest kind of core first; then their SMT siblings. */
    cpu_list allowed;
    int fast_cores;    /* how many at the start of `allowed` are of the fastest kind */
    int cores;         /* the default thread count: allowed cores, within the CPU quota */
    int machine_cores; /* allowed or not */
    size_t l1, l2, l3; /* a missing level repeats the one before */
    int cores_per_l3;
    int nodes; /* the NUMA nodes of the allowed cores */
    double memory;
    char model[128];
} topology;

/* `quota` is in cores, and may be infinite. */
topology topology_read(double quota);

/* Picks CPUs for `threads` threads, on distinct cores while there are enough. The first is `near`
 * if that is a fast core and the others fit beside it. */
cpu_list topology_place(const topology *self, int threads, int near);

/* Interleaves these pages, which must be untouched, over the NUMA nodes of `cpus`. Returns how many
 * nodes that is, or 1 if the system refuses. */
int topology_spread(const topology *self, const cpu_list *cpus, void *start, size_t bytes);

/* The total bytes of cache at `level`, from 1 to 3, that `threads` threads can use. */
double topology_capacity(const topology *self, int level, int threads);

#endif

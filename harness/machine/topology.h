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
    int fast_cores;    /* how many lead that list */
    int cores;         /* the default thread count: allowed cores, within the CPU quota */
    int machine_cores; /* allowed or not */
    size_t l1, l2, l3; /* a missing level repeats the one before */
    int cores_per_l3;
    int nodes; /* of memory, near the allowed cores */
    double memory;
    char model[128];
} topology;

/* `quota` is in cores, and may be infinite. */
topology topology_read(double quota);

/* Distinct cores for as long as there are any, starting with the CPU `near` if that is a fast one.
 */
cpu_list topology_place(const topology *self, int threads, int near);

/* Has these pages, not yet touched, dealt out in turn among the nodes of memory that the CPUs are
 * near. Returns how many nodes that is, or 1 if the system refuses. */
int topology_spread(const topology *self, const cpu_list *cpus, void *start, size_t bytes);

/* The bytes of cache of a level, from 1 to 3, that so many threads have together. */
double topology_capacity(const topology *self, int level, int threads);

#endif

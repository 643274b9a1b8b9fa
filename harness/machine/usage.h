/* What this process uses besides wall time, and what the rest of the machine does meanwhile. */
#ifndef HARNESS_MACHINE_USAGE_H
#define HARNESS_MACHINE_USAGE_H

#include <stdbool.h>
#include <sys/types.h>

#include "harness/machine/topology.h"

/* Running totals, over all threads; NAN for what the system does not count. */
typedef enum {
    USED_CPU_SECONDS,
    USED_WAIT_SECONDS, /* spent waiting for a core; of the first thread only */
    USED_PAGE_FAULTS,
    USED_CYCLES,
    USED_INSTRUCTIONS,
    USED_CACHE_MISSES,
    USED_KINDS,
} usage_kind;

typedef struct {
    double of[USED_KINDS];
} usage;

/* The process's threads at one moment, oldest first, with the CPU time that each had used. */
typedef struct {
    int count;
    pid_t ids[MAX_THREADS];
    double seconds[MAX_THREADS], process_seconds;
} thread_census;

/* Hardware counters see only the threads that are made after this. */
void usage_open_counters(void);
usage usage_read(const thread_census *threads);

void usage_take_census(thread_census *census);
bool usage_has_had_other_threads(void);
/* At least this many threads have done a real share of the work since the census. */
int usage_working_threads(const thread_census *since);

/* Whether the process has a GPU or the like open, so that its work may not be the CPU's. */
bool usage_has_accelerator(void);

/* A running total of the seconds that these CPUs gave to anything but this process and the
 * children that it has waited for. Time that a hypervisor took counts. */
double usage_by_others(const cpu_list *cpus);

#endif

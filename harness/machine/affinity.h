/* Binding threads to CPUs. It is all best effort: a system may refuse. */
#ifndef HARNESS_MACHINE_AFFINITY_H
#define HARNESS_MACHINE_AFFINITY_H

#include <sys/types.h>

#include "harness/machine/topology.h"

int affinity_current_cpu(void);

/* A `thread` of 0 is the caller. */
void affinity_pin(pid_t thread, int cpu);
void affinity_confine(const cpu_list *cpus);

/* Gives the caller back all the CPUs that the process was started with. */
void affinity_restore(void);

#endif

/* The process's pool of pinned threads, behind tb_machine's `parallel` and `barrier`. Threads are
 * made when first needed, and then kept: making them anew would cost about 1 ms a call. */
#ifndef HARNESS_MACHINE_POOL_H
#define HARNESS_MACHINE_POOL_H

#include "harness/machine/topology.h"
#include "variants/tbench.h"

/* Sets the CPUs for threads that are made from now on. The caller, thread 0, is not moved. */
void pool_place(const cpu_list *cpus);

void pool_run(int threads, tb_task *task, void *argument);
void pool_barrier(void);

int pool_size(void); /* the most threads that a task has had so far */

#endif

#include "harness/machine/affinity.h"

#include <sched.h>

static cpu_set_t at_start;

/* Under OMP_PROC_BIND the OpenMP runtime shrinks the mask to one CPU before main, and every later
 * thread and child would inherit that. So the mask is saved from .preinit_array, which runs
 * first. */
static void remember(void)
{
    sched_getaffinity(0, sizeof at_start, &at_start);
}

__attribute__((section(".preinit_array"), used)) static void (*const first)(void) = remember;

void affinity_restore(void)
{
    sched_setaffinity(0, sizeof at_start, &at_start);
}

int affinity_current_cpu(void)
{
    return sched_getcpu();
}

static void bind(pid_t thread, const short *cpus, int count)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    for (int i = 0; i < count; i++)
        CPU_SET((size_t)cpus[i], &set);
    sched_setaffinity(thread, sizeof set, &set);
}

void affinity_pin(pid_t thread, int cpu)
{
    bind(thread, &(short){(short)cpu}, 1);
}

void affinity_confine(const cpu_list *cpus)
{
    bind(0, cpus->cpus, cpus->count);
}

/* The CPU and memory limits of this process. `root` is "", except in tests that fake /proc and
 * /sys. */
#ifndef HARNESS_MACHINE_LIMITS_H
#define HARNESS_MACHINE_LIMITS_H

/* The CPU quota of the tightest control group, in cores; infinite if there is none. */
double limit_of_cores(const char *root);

/* The bytes that could be allocated without swapping or being killed. */
double limit_of_memory(const char *root);

#endif

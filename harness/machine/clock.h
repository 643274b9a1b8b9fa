/* Time, in seconds. */
#ifndef HARNESS_MACHINE_CLOCK_H
#define HARNESS_MACHINE_CLOCK_H

#include <time.h>

static inline double clock_read(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static inline double clock_now(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

#endif

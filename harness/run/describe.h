/* What a report says of the build, the run and the machine. */
#ifndef HARNESS_RUN_DESCRIBE_H
#define HARNESS_RUN_DESCRIBE_H

#include "harness/plan/plan.h"

/* A report that has no results yet. */
report describe_run(const plan *of, int argument_count, char *const *arguments);

char *describe_host(void);

#endif

/* The shell command that shows a measurement's failure again. */
#ifndef HARNESS_MEASURE_REPRODUCE_H
#define HARNESS_MEASURE_REPRODUCE_H

#include "harness/measure/measurement.h"

char *reproducing_command(const measurement *own);

#endif

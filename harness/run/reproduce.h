/* The shell command that shows an entrant's failure again. */
#ifndef HARNESS_RUN_REPRODUCE_H
#define HARNESS_RUN_REPRODUCE_H

#include "harness/run/entrant.h"

char *reproducing_command(const entrant *own);

#endif

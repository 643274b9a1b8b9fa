/* Signals that reach the parent only set a flag, for the run to act on at its next step. */
#ifndef HARNESS_RUN_SIGNALS_H
#define HARNESS_RUN_SIGNALS_H

#include <stdbool.h>

void signals_watch(void);

/* Ctrl-C, SIGTERM or a hang-up. */
bool signals_interrupted(void);

/* Changes whenever the process is continued, as by `fg` after Ctrl-Z. */
int signals_resumptions(void);

#endif

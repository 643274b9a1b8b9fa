/* Signals that reach the parent only set a flag, for the run to act on at its next step. */
#ifndef HARNESS_MACHINE_SIGNALS_H
#define HARNESS_MACHINE_SIGNALS_H

#include <stdbool.h>

/* With `only_once`, a second interrupt kills: the way out of a kernel that hangs in this process.
 */
void signals_watch(bool only_once);

/* Ctrl-C, SIGTERM or a hang-up. */
bool signals_interrupted(void);

/* Changes whenever the process is continued, as by `fg` after Ctrl-Z. */
int signals_resumptions(void);

const char *signals_name(int signal_number); /* "SIGSEGV" */

#endif

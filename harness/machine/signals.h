/* Signals that reach the parent only set a flag, for the run to act on at its next step. */
#ifndef HARNESS_MACHINE_SIGNALS_H
#define HARNESS_MACHINE_SIGNALS_H

#include <stdbool.h>

/* With `only_once`, a second Ctrl-C kills tbench. That is how a user escapes from a kernel that
 * hangs under --in-process. With `ends_waits`, an interrupt makes a blocked system call fail,
 * such as a read from a pipe that nobody writes to. */
void signals_watch(bool only_once, bool ends_waits);

/* Whether SIGINT, SIGTERM or SIGHUP has arrived. */
bool signals_interrupted(void);

/* Changes whenever the process is continued, as by `fg` after Ctrl-Z. */
int signals_resumptions(void);

const char *signals_name(int signal_number); /* "SIGSEGV" */

#endif

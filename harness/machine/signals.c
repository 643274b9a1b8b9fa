#include "harness/machine/signals.h"

#include <signal.h>
#include <stddef.h>

static volatile sig_atomic_t interrupted, resumptions;

static void note(int signal_number)
{
    if (signal_number == SIGCONT)
        resumptions++;
    else
        interrupted = 1;
}

void signals_watch(bool only_once)
{
    struct sigaction noted = {.sa_handler = note, .sa_flags = SA_RESTART}, hang_up;
    sigaction(SIGCONT, &noted, NULL);
    noted.sa_flags |= only_once ? (int)SA_RESETHAND : 0;
    sigaction(SIGINT, &noted, NULL);
    sigaction(SIGTERM, &noted, NULL);
    sigaction(SIGHUP, NULL, &hang_up);
    if (hang_up.sa_handler != SIG_IGN) /* as under nohup */
        sigaction(SIGHUP, &noted, NULL);
}

bool signals_interrupted(void)
{
    return interrupted;
}

int signals_resumptions(void)
{
    return resumptions;
}

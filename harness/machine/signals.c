#include "harness/machine/signals.h"

#include <signal.h>
#include <stddef.h>

#include "harness/base/memory.h"

static volatile sig_atomic_t interrupted, resumptions;

static void note(int signal_number)
{
    if (signal_number == SIGCONT)
        resumptions++;
    else
        interrupted = 1;
}

/* A signal that is already ignored stays ignored, as SIGHUP is under nohup. */
static void watch_unless_ignored(int signal_number, const struct sigaction *action)
{
    struct sigaction before;
    sigaction(signal_number, NULL, &before);
    if (before.sa_handler != SIG_IGN)
        sigaction(signal_number, action, NULL);
}

void signals_watch(bool only_once, bool ends_waits)
{
    struct sigaction noted = {.sa_handler = note, .sa_flags = SA_RESTART};
    sigaction(SIGCONT, &noted, NULL);
    noted.sa_flags = (ends_waits ? 0 : SA_RESTART) | (only_once ? (int)SA_RESETHAND : 0);
    sigaction(SIGINT, &noted, NULL);
    sigaction(SIGTERM, &noted, NULL);
    watch_unless_ignored(SIGHUP, &noted);
}

/* sigabbrev_np would need glibc 2.32. */
const char *signals_name(int signal_number)
{
#define NAMED(signal) [signal] = #signal
    static const char *const names[] = {
        NAMED(SIGHUP),  NAMED(SIGINT),  NAMED(SIGQUIT), NAMED(SIGILL),  NAMED(SIGTRAP),
        NAMED(SIGABRT), NAMED(SIGBUS),  NAMED(SIGFPE),  NAMED(SIGKILL), NAMED(SIGUSR1),
        NAMED(SIGSEGV), NAMED(SIGUSR2), NAMED(SIGPIPE), NAMED(SIGALRM), NAMED(SIGTERM),
        NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGSYS)};
    bool is_named = (size_t)signal_number < COUNT_OF(names) && names[signal_number];
    return is_named ? names[signal_number] : "a signal";
}

bool signals_interrupted(void)
{
    return interrupted;
}

int signals_resumptions(void)
{
    return resumptions;
}

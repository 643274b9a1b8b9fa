#include "cli/progress.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "harness/machine/clock.h"
#include "harness/report/format.h"
#include "harness/report/markup.h"

#define LOG_SECONDS 30.0

static char *line_of(const progress *self)
{
    int seconds = (int)(clock_now() - self->started);
    char *raw = text_format("%3.0f%% in %d:%02d, %s%s%s", 100 * fmin(self->share, 1), seconds / 60,
                            seconds % 60, self->variant, *self->variant ? ": " : "", self->doing);
    char *line = printable(raw);
    free(raw);
    return line;
}

static void redraw(progress *self)
{
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    char *line = line_of(self);
    text_list fitted =
        wrapped_lines(line, (window.ws_col > 1 ? window.ws_col : USUAL_COLUMNS) - 1U, true);
    fprintf(stderr, "\r%s\033[K\r", fitted.items[0]);
    self->is_showing = true;
    text_list_free(&fitted);
    free(line);
}

static void *tick(void *argument)
{
    progress *self = argument;
    pthread_mutex_lock(&self->lock);
    while (!self->is_over) {
        struct timespec next;
        clock_gettime(CLOCK_REALTIME, &next);
        next.tv_sec++;
        if (pthread_cond_timedwait(&self->ends, &self->lock, &next) != 0)
            redraw(self);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

void progress_start(progress *self)
{
    *self = (progress){.started = clock_now(),
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .ends = PTHREAD_COND_INITIALIZER};
    self->next_log = self->started + LOG_SECONDS;

    /* The ticker blocks all signals, so that they interrupt the main thread's wait for a worker. */
    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    self->has_ticker =
        isatty(STDERR_FILENO) && pthread_create(&self->ticker, NULL, tick, self) == 0;
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
}

void progress_show(progress *self, double share, const char *doing)
{
    pthread_mutex_lock(&self->lock);
    self->share = share;
    snprintf(self->doing, sizeof self->doing, "%s", doing);
    pthread_mutex_unlock(&self->lock);
}

void progress_show_variant(progress *self, const char *name)
{
    pthread_mutex_lock(&self->lock);
    snprintf(self->variant, sizeof self->variant, "%s", name);
    pthread_mutex_unlock(&self->lock);
    if (self->has_ticker || clock_now() < self->next_log)
        return;
    self->next_log = clock_now() + LOG_SECONDS;
    char *line = line_of(self);
    fprintf(stderr, "%s\n", line);
    free(line);
}

void progress_end(progress *self)
{
    if (!self->has_ticker)
        return;
    pthread_mutex_lock(&self->lock);
    self->is_over = true;
    pthread_cond_signal(&self->ends);
    pthread_mutex_unlock(&self->lock);
    pthread_join(self->ticker, NULL);
    if (self->is_showing)
        fputs("\r\033[K", stderr);
}

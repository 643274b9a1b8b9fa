#include "cli/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "harness/machine/clock.h"

#define TERMINAL_SECONDS 1.0
#define LOG_SECONDS 30.0

progress progress_start(void)
{
    progress self = {.started = clock_now(), .on_terminal = isatty(STDERR_FILENO)};
    self.next = self.started + (self.on_terminal ? TERMINAL_SECONDS : LOG_SECONDS);
    return self;
}

void progress_show(progress *self, double share, const char *doing)
{
    double now = clock_now();
    if (now < self->next || share <= 0)
        return;
    self->next = now + (self->on_terminal ? TERMINAL_SECONDS / 2 : LOG_SECONDS);

    char line[160];
    double left = share < 1 ? (now - self->started) * (1 - share) / share : 0;
    bool in_minutes = left >= 100;
    snprintf(line, sizeof line, "%3.0f%%, about %.0f %s left: %.100s", 100 * share,
             in_minutes ? left / 60 : left + 0.5, in_minutes ? "min" : "s", doing);
    if (!self->on_terminal) {
        fprintf(stderr, "%s\n", line);
        return;
    }
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K\r", window.ws_col ? window.ws_col - 1 : 79, line);
    self->showing = true;
}

void progress_clear(progress *self)
{
    if (self->showing)
        fputs("\r\033[K", stderr);
    self->showing = false;
}

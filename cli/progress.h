/* How far a long run is, on standard error: a line that rewrites itself on a terminal, and
 * otherwise a new line now and then. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdbool.h>

typedef struct {
    double started, next;
    bool on_terminal, showing;
} progress;

progress progress_start(void);
void progress_show(progress *self, double share, const char *doing);
void progress_clear(progress *self);

#endif

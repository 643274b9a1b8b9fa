/* How far a long run is, on standard error: a line that rewrites itself on a terminal, and
 * otherwise a new line now and then. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <pthread.h>
#include <stdbool.h>

typedef struct {
    double started, next_log, share;
    char doing[128], variant[64];

    /* On a terminal a thread keeps the line moving, since one call of a kernel may take minutes. */
    bool has_ticker, is_over, is_showing;
    pthread_t ticker;
    pthread_mutex_t lock;
    pthread_cond_t ends;
} progress;

void progress_start(progress *self);
void progress_show(progress *self, double share, const char *doing);
void progress_show_variant(progress *self, const char *name);
void progress_end(progress *self);

#endif

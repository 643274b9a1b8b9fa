/* A folder under TMPDIR that is removed however this process ends, even by SIGKILL. Under perf, its
 * .so files are kept. */
#ifndef HARNESS_MACHINE_TEMPORARY_H
#define HARNESS_MACHINE_TEMPORARY_H

#include <sys/types.h>

#include "harness/base/failure.h"

typedef struct {
    char *path;    /* NULL until it is made */
    pid_t janitor; /* a process that removes the folder if this one dies */
    int lifeline;  /* the write end of a pipe; the janitor waits for it to close */
} temporary_folder;

bool temporary_make(temporary_folder *self, const char *parent, failure *why);
void temporary_remove(temporary_folder *self);

#endif

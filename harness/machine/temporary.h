/* A folder under TMPDIR that is removed however this process ends, even by SIGKILL. */
#ifndef HARNESS_MACHINE_TEMPORARY_H
#define HARNESS_MACHINE_TEMPORARY_H

#include <sys/types.h>

#include "harness/base/failure.h"

typedef struct {
    char *path;    /* NULL until it is made */
    pid_t janitor; /* a process that waits for the end of: */
    int lifeline;
} temporary_folder;

bool temporary_make(temporary_folder *self, const char *parent, failure *why);
void temporary_remove(temporary_folder *self);

#endif

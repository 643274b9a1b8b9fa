/* Turns users' files into shared objects that a worker can load. */
#ifndef HARNESS_RUN_COMPILER_H
#define HARNESS_RUN_COMPILER_H

#include "harness/base/text.h"

#define PRESET_CFLAGS "-O3 -march=native -fopenmp"

typedef struct {
    char *path;   /* as the user gave it */
    char *object; /* an absolute path, or NULL if it does not build */
    char *impl;   /* the compiler and its flags */
    char *reason; /* why it does not build */
} kernel_file;

typedef struct {
    kernel_file *files;
    size_t count;
    char *folder; /* temporary */
} kernel_files;

/* The text of tbench.h. */
const char *contract_header(void);

/* Fails only for bad usage: a file that does not compile just has no `object`.
 * `cflags` may be NULL. */
bool kernel_files_build(const text_list *paths, const char *cflags, kernel_files *built,
                        failure *why);
void kernel_files_free(kernel_files *self);

#endif

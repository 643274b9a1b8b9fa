/* Users' files, as shared objects that a worker can load. */
#ifndef HARNESS_LOAD_KERNEL_FILES_H
#define HARNESS_LOAD_KERNEL_FILES_H

#include <sys/stat.h>

#include "harness/load/keys.h"
#include "harness/load/requirement.h"

typedef struct {
    char *text; /* of its --kernel */
    char *path; /* as the user gave it */
    settings keys;
    leeway declared;
    const char *packed; /* the name of a TVM function, or NULL */
    bool is_definition; /* it is the op's own file */

    char *object;             /* an absolute path, or NULL if it does not build */
    const compiler *compiler; /* that built it, or NULL */
    char *impl;               /* the compiler and its flags; NULL unless it is source */
    char *reason;             /* why it does not build */

    /* A user's own object is loaded where it lies, since it may look for files beside it. */
    bool is_watched;
    struct stat original;
    char *snapshot; /* a copy of it, or NULL */
} kernel_file;

typedef struct {
    kernel_file *files;
    size_t count;
    char *folder; /* temporary */
    const char *cflags;
    compiler compiler;
} kernel_files;

/* Fails for bad usage, and through the machine's fault. A file that does not compile just has no
 * `object`. */
bool kernel_files_build(const settings *options, kernel_files *built, failure *why);
void kernel_files_free(kernel_files *self);

/* Sets up `compiler`, unless that has been done. */
bool kernel_files_need_compiler(kernel_files *self, failure *why);

/* Sets *object, if the file has a requires=. */
bool kernel_files_build_requirement(kernel_files *self, const kernel_file *file, const op *kind,
                                    char **object, failure *why);

/* A file whose object has been rebuilt since the run began, or NULL. Its snapshot takes the
 * object's place, so each is returned only once. */
const kernel_file *kernel_files_take_rebuilt(const kernel_files *self);

#endif

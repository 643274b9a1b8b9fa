/* A user's kernel, built for one op and with one choice of --define, as a worker can load it. */
#ifndef HARNESS_LOAD_KERNEL_FILE_H
#define HARNESS_LOAD_KERNEL_FILE_H

#include <sys/stat.h>

#include "harness/load/kernel_source.h"
#include "harness/problem/op.h"

typedef struct {
    const kernel_source *source; /* NULL for an op's definition */
    const op *op;
    settings defines;
    char *folder;           /* its own, and temporary; or NULL */
    double compile_seconds; /* see compiler.h */

    /* Once it has been built. */
    bool is_built;
    settings keys;
    kernel_habits habits;
    compiler compiler; /* a plain copy of its source's */
    text_list define_flags;
    char *object; /* an absolute path, or NULL if it does not build. For a device it is a source */
    char *unit;   /* the file that was compiled to that, which may include the user's; or NULL */
    char *function; /* to call in it, or NULL for the op's name */
    bool is_packed;
    char *expressions; /* what its requires=, grid= and block= were compiled to, or NULL */
    char *impl;        /* the compiler and its flags, or NULL */
    char *printed;     /* by the compiler */
    char *reason;      /* why it does not build */
    failure fault;     /* bad usage or a machine fault, if its text is not empty */

    /* A user's own object is loaded where it lies, since it may look for files beside it. */
    bool is_watched;
    struct stat original;
    char *snapshot; /* a copy of it, or NULL */
} kernel_file;

/* `cc` compiles its expressions. `asked` is the one type that --dtype gives, or NULL. Different
 * files may be built at the same time. */
void kernel_file_build(kernel_file *self, const compiler *cc, const char *asked);
void kernel_file_free(kernel_file *self);

/* Flags such as -DTILE=8. */
text_list kernel_file_define_flags(const settings *defines);

/* Whether tbench calls its C function just as it is. */
bool kernel_file_is_plain_c(const kernel_file *self);

#endif

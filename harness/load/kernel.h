/* A user's shared object as a variant: in the full form, the short form, or TVM's packed form. */
#ifndef HARNESS_LOAD_KERNEL_H
#define HARNESS_LOAD_KERNEL_H

#include <fenv.h>

#include "harness/load/foreign.h"

typedef struct {
    const tb_variant *variant;
    foreign_function foreign; /* its `function` is NULL for the full form */
    size_t alignment;         /* that its operands need, or 0 */
    size_t registrations;     /* the variants of this op that its file has */
    fenv_t environment;       /* as loading left it, which -ffast-math changes */
    /* GOMP_parallel of the OpenMP runtime that it uses, gcc's or clang's; or NULL. */
    void (*parallel)(void (*task)(void *), void *argument, unsigned threads, unsigned flags);
} user_kernel;

/* `packed` is the name of a TVM function, or empty. `index` picks one of the file's variants. */
bool kernel_load(const char *path, const op *kind, const char *packed, size_t index,
                 user_kernel *kernel, failure *why);

#endif

/* A user's shared object as a variant: in the full form, the short form, or TVM's packed form. */
#ifndef HARNESS_WORKER_KERNEL_H
#define HARNESS_WORKER_KERNEL_H

#include <fenv.h>

#include "harness/problem/op.h"

/* A kernel that is no tb_variant of its own is driven by hooks that find this in call->state. */
typedef struct {
    const op *op;
    void (*function)(void);
    const problem *problem; /* for the caller to set before `prepare` */
    void *arguments;
} foreign_function;

typedef struct {
    const tb_variant *variant;
    foreign_function foreign; /* its `function` is NULL for the full form */
    size_t alignment;         /* that its operands need, or 0 */
    size_t registrations;     /* the variants of this op that its file has */
    fenv_t environment;       /* as loading left it, which -ffast-math changes */
    /* GOMP_parallel of the OpenMP runtime that it uses, gcc's or clang's; or NULL. */
    void (*parallel)(void (*task)(void *), void *argument, unsigned threads, unsigned flags);

    bool (*takes)(size_t m, size_t n, size_t k); /* from requires=, or NULL */
    const char *requirement;
} user_kernel;

/* `packed` is the name of a TVM function, or empty. `index` picks one of the file's variants. */
bool kernel_load(const char *path, const op *kind, const char *packed, size_t index,
                 user_kernel *kernel, failure *why);

/* Loads what requires= was compiled to, and asks it about a problem. */
bool kernel_load_requirement(const char *path, user_kernel *kernel, failure *why);
bool kernel_takes(const user_kernel *kernel, const problem *of, failure *why);

/* Makes `kernel` call its foreign function in TVM's way. */
bool kernel_adopt_packed(void *library, user_kernel *kernel, failure *why);

#endif

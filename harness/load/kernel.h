/* A user's kernel as a variant: in the full form, the short form, or TVM's packed form. */
#ifndef HARNESS_LOAD_KERNEL_H
#define HARNESS_LOAD_KERNEL_H

#include <fenv.h>
#include <limits.h>

#include "harness/load/foreign.h"

/* Where a kernel is and how to call it, as plain data that passes to a worker. */
typedef struct {
    char object[PATH_MAX];      /* empty for a built-in variant */
    char expressions[PATH_MAX]; /* or empty */
    char function[256];         /* empty for the op's name */
    size_t registration;        /* which of the op's variants in that file */
    tb_dtype dtype;
    bool is_packed, adds_into_output;
} kernel_entry;

typedef struct {
    const tb_variant *variant;
    tb_variant driver;        /* what `variant` points to, except in the full form */
    foreign_function foreign; /* unused in the full form */
    expressions expressions;
    size_t alignment;     /* that its operands need, or 0 */
    size_t registrations; /* the variants of this op that its file has */
    fenv_t environment;   /* as loading left it, which -ffast-math changes */
    /* GOMP_parallel of the OpenMP runtime that it uses, gcc's or clang's; or NULL. */
    void (*parallel)(void (*task)(void *), void *argument, unsigned threads, unsigned flags);
} user_kernel;

bool kernel_load(const kernel_entry *entry, const op *kind, user_kernel *kernel, failure *why);
void kernel_unload(user_kernel *kernel);

#endif

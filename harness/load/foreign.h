/* A user's function that has no tb_variant of its own. tbench's hooks call it, and find this struct
 * in call->state. */
#ifndef HARNESS_LOAD_FOREIGN_H
#define HARNESS_LOAD_FOREIGN_H

#include "harness/load/expressions.h"

typedef struct {
    void (*function)(void); /* NULL for a device's kernel */
    void *arguments;
    bool adds_into_output;
    bool has_current_packing; /* see packed.c */

    /* Of a device's kernel. */
    const tb_variant *host;
    char *source;
    const char *name;
    text_list flags;

    /* For the caller to set before `prepare`. */
    const problem *problem;
    size_t alignment;
    hosted_launch launch;
} foreign_function;

/* Whether the op's short form can express the problem. */
static inline tb_status foreign_check_problem(const foreign_function *self, tb_call *call)
{
    const op *kind = self->problem->op;
    failure why;
    return !kind->short_form_takes || kind->short_form_takes(self->problem, self->alignment, &why)
               ? TB_OK
               : tb_fail(call, TB_UNSUPPORTED, "%.500s", why.text);
}

#endif

/* One choice of a variant's defines and parameters, and the candidate that it makes. */
#ifndef HARNESS_PLAN_CHOICE_H
#define HARNESS_PLAN_CHOICE_H

#include "harness/measure/method.h"

typedef struct {
    settings defines, params; /* a value each; a missing one keeps its default */
} choice;

void choice_free(choice *self);

/* Reads "TILE=8 kc=256", as a result's params have it. */
choice choice_from_label(const variant_info *variant, const char *label);

/* Each define and parameter under its name, and "threads", as --where sees them. */
settings choice_values(const choice *self, const candidate *base);

/* The variant must have a parameter of that name. */
bool choice_read_param(const variant_info *variant, const char *name, const char *text, long *value,
                       failure *why);

/* `base` gives the variant, threads, instruction set and cache mode. If there are defines, this
 * requests a build from `kernels`, which the caller must then run with kernel_files_build. Only a
 * variant's first candidate goes by its plain name in --dump. */
bool choice_make_candidate(const choice *self, const candidate *base, bool is_first,
                           kernel_files *kernels, candidate *made, failure *why);

#endif

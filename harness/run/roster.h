/* Which variants and users' kernels take part in a job, and under what names. */
#ifndef HARNESS_RUN_ROSTER_H
#define HARNESS_RUN_ROSTER_H

#include "harness/run/plan.h"

/* Contestants that have no parameters or threads chosen yet. */
typedef struct {
    contestant *items;
    size_t count;
} roster;

/* Also sets the job's baseline. */
bool roster_choose(plan *in, job *of, roster *self, failure *why);
void roster_free(roster *self);

/* Loads a user's kernel in a worker, to read the descriptor of one of its variants. False if it is
 * none of the op's. */
bool roster_load_kernel(const plan *in, const op *kind, const kernel_file *file, size_t index,
                        traits *found);

/* A built-in variant by its name, or a failure that suggests one. `op_name` may be NULL. */
bool roster_find(const char *op_name, const char *name, const tb_variant **variant, failure *why);

#endif

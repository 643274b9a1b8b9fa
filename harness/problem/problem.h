/* A problem: everything that defines the work of one call. */
#ifndef HARNESS_PROBLEM_PROBLEM_H
#define HARNESS_PROBLEM_PROBLEM_H

#include "harness/problem/dtype.h"
#include "harness/problem/shape.h"

typedef struct op op;

typedef enum { LAYOUT_C, LAYOUT_F, LAYOUT_STEP, LAYOUT_FLIP, LAYOUT_PADDED } layout;

typedef enum {
    ROLE_INPUT,
    ROLE_UNUSED,  /* an input that this problem ignores */
    ROLE_OUTPUT,  /* it holds garbage before the call */
    ROLE_UPDATED, /* an output that is read too */
} operand_role;

typedef struct {
    char name[64];
    operand_role role;
    shape stored; /* as it lies in memory and in a file */
    shape seen;   /* as a variant sees it, broadcast */
    tb_dtype dtype;
    bool has_own_dtype; /* the op fixes its type, and --dtype does not change it */
    bool is_constant;   /* an input that a variant may prepare beforehand */
    layout layout;
    size_t padding; /* LAYOUT_PADDED: the elements left free after each row, and each matrix */
} operand;

typedef struct {
    const op *op;
    char *text;                   /* see spelling.h */
    char *size, *dtype, *options; /* the parts of the text */

    operand *operands; /* the inputs, then the outputs */
    size_t operand_count, input_count;
    tb_attribute *attributes; /* its sizes and settings; the op owns the names */
    size_t attribute_count;

    size_t m, n, k; /* of a matrix product; otherwise 0 */
    double flops;   /* NAN if they are not known */
    double work;    /* the flops, or an estimate for planning if they are not known */
    double bytes;   /* that a call has to read and write */
} problem;

void problem_free(problem *self);

/* For an op's `build`, which adds the inputs first. `seen` is NULL where nothing is broadcast. */
operand *problem_add_operand(problem *self, operand_role role, const char *name,
                             const shape *stored, const shape *seen);

/* These copy the values, but not the name. */
void problem_set(problem *self, const char *name, double value);
void problem_set_list(problem *self, const char *name, const double *values, size_t count);

const tb_attribute *problem_attribute(const problem *self, const char *name); /* or NULL */
double problem_get(const problem *self, const char *name);                    /* or 0 */

static inline size_t problem_outputs(const problem *self)
{
    return self->operand_count - self->input_count;
}

/* The first output. */
static inline const operand *problem_output(const problem *self)
{
    return &self->operands[self->input_count];
}

bool problem_updates(const problem *self); /* whether it reads any of its outputs */
double problem_bytes_written(const problem *self);
double problem_constant_bytes(const problem *self);
tb_dtype problem_arithmetic(const problem *self); /* TB_F32 or TB_F64 */
double problem_cost(const problem *self);         /* of a trial, roughly, in operations */
double problem_memory(const problem *self);       /* the bytes that one set of operands spans */

double operand_bytes(const operand *self); /* of its elements */
/* The bytes from an operand's lowest element to the end of its highest. */
size_t operand_span(const operand *self);
/* The operand as it is stored in `memory`, and as it is seen. Both take NULL, for no data. */
tb_tensor operand_stored(const operand *self, void *memory);
tb_tensor operand_seen(const operand *self, void *memory);

#endif

/* A problem: everything that defines the work of one call. It travels as one canonical text,
 * such as "dense 144x64x384 dtype=f16 layout=c:f:c:c:c addend=full act=relu". */
#ifndef HARNESS_PROBLEM_PROBLEM_H
#define HARNESS_PROBLEM_PROBLEM_H

#include "harness/base/settings.h"
#include "harness/problem/dtype.h"
#include "harness/problem/shape.h"

typedef struct op op;

typedef enum { LAYOUT_C, LAYOUT_F, LAYOUT_STEP, LAYOUT_FLIP, LAYOUT_PADDED } layout;

typedef struct {
    char name[16];
    shape stored; /* as it lies in memory and in a file */
    shape seen;   /* as a variant sees it, broadcast */
    tb_dtype dtype;
    layout layout;
    size_t padding; /* LAYOUT_PADDED: the elements left free after each row, and each matrix */
    int passes;     /* how often a call must move it: 1, but 0 if ignored and 2 if added to */
} operand;

typedef struct {
    const op *op;
    char *text;
    char *size, *dtype, *options; /* the parts of the text */

    operand *operands; /* the inputs, then the output */
    size_t operand_count;
    size_t m, n, k; /* 0 for an op that has none */
    double flops, bytes;

    /* As in tb_call. */
    bool relu, accumulate;
    double *scales;
    tb_predicate predicate;
    double eps, falsy;
} problem;

/* From "size", "dtype", "layout" and the op's own options, each with one value. */
bool problem_build(const op *kind, const settings *chosen, problem *self, failure *why);
/* Reads a text, of an op that may be left out if `*kind` is given, into what the above takes. */
bool problem_split(const char *text, const op **kind, settings *chosen, failure *why);
bool problem_parse(const char *text, problem *self, failure *why);
/* The text of the problem that differs in one setting, or NULL if there is no such problem. */
char *problem_respell(const char *text, const char *key, const char *value);
void problem_free(problem *self);

/* For an op's `build`. `seen` may be NULL where nothing is broadcast. */
operand *problem_add_operand(problem *self, const char *name, const shape *stored,
                             const shape *seen);

static inline size_t problem_inputs(const problem *self)
{
    return self->operand_count - 1;
}

static inline const operand *problem_output(const problem *self)
{
    return &self->operands[self->operand_count - 1];
}

tb_dtype problem_arithmetic(const problem *self); /* TB_F32 or TB_F64 */
double problem_cost(const problem *self);         /* of a trial, roughly, in operations */
double problem_memory(const problem *self);       /* the bytes that one set of operands spans */

/* The bytes from an operand's lowest element to the end of its highest. */
size_t operand_span(const operand *self);
/* The operand as it is stored in `memory`, and as it is seen. Both take NULL, for no data. */
tb_tensor operand_stored(const operand *self, void *memory);
tb_tensor operand_seen(const operand *self, void *memory);

#endif

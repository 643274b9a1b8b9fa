/* The parameters of an op's short form (a kernel that is one plain C function), for code that
 * generates or makes a call to it. */
#ifndef HARNESS_PROBLEM_FORM_H
#define HARNESS_PROBLEM_FORM_H

#include "harness/problem/op.h"

enum { MAX_FORM_PARAMETERS = 21, MAX_FORM_NAME = 64 };

typedef enum { FORM_SIZE, FORM_SCALAR, FORM_ARRAY, FORM_RESULT } form_kind;

typedef struct {
    char name[MAX_FORM_NAME]; /* for a size or a scalar, also the attribute's name */
    form_kind kind;
    tb_dtype dtype; /* unused for a size */
    size_t operand; /* of an array or the result */
} form_parameter;

struct short_form {
    form_parameter parameters[MAX_FORM_PARAMETERS];
    size_t count;
};

/* The op must have a signature. `dtype` is that of a built-in op's arrays. */
short_form form_of(const op *kind, tb_dtype dtype);

/* The kernel's name for a size or a parameter, after the op's column_major_swaps if they apply. */
const char *form_name(const op *kind, const char *name, bool is_column_major);

#endif

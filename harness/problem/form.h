/* An op's short form as a list of parameters, for code that has to write or make a call of it. */
#ifndef HARNESS_PROBLEM_FORM_H
#define HARNESS_PROBLEM_FORM_H

#include "harness/problem/op.h"

enum { MAX_FORM_PARAMETERS = 21, MAX_FORM_NAME = 64 };

typedef enum { FORM_SIZE, FORM_SCALAR, FORM_ARRAY, FORM_RESULT } form_kind;

typedef struct {
    char name[MAX_FORM_NAME]; /* of a size or a scalar, also its attribute's */
    form_kind kind;
    tb_dtype dtype; /* but for a size */
    size_t operand; /* of an array or the result */
} form_parameter;

struct short_form {
    form_parameter parameters[MAX_FORM_PARAMETERS];
    size_t count;
};

/* The op must have a signature. `dtype` is that of a built-in op's arrays. */
short_form form_of(const op *kind, tb_dtype dtype);

/* What a kernel calls a size or a parameter. A column-major one has some of them swapped. */
const char *form_name(const op *kind, const char *name, bool is_column_major);

#endif

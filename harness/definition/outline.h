/* What an op file says of its op, as plain data that passes between processes. */
#ifndef HARNESS_DEFINITION_OUTLINE_H
#define HARNESS_DEFINITION_OUTLINE_H

#include <limits.h>

#include "harness/problem/problem.h"

enum { MAX_PARAMETERS = 20, MAX_ARRAY_AXES = 8, MAX_IDENTIFIER = 64 };

typedef enum { PARAMETER_SIZE, PARAMETER_SCALAR, PARAMETER_ARRAY } parameter_kind;

typedef struct {
    char name[MAX_IDENTIFIER];
    parameter_kind kind;
    tb_dtype dtype;
    double preset; /* of a scalar; NAN if the file sets none */

    /* Of an array. */
    operand_role role;
    int axes;
    bool has_range;
    size_t operand; /* its index in a problem */
} parameter;

typedef struct {
    char name[MAX_IDENTIFIER];
    char path[PATH_MAX]; /* as the user gave it */
    char digest[17];     /* of the code, without its comments and spaces */
    char signature[2048], preset_size[256], requirement[512];

    /* What the function returns comes last, as an output with no axes. */
    parameter parameters[MAX_PARAMETERS + 1];
    size_t count;
} outline;

/* What the file's expressions come to, for some values of its sizes and scalars. The code that
 * glue.c writes fills this in as an array of doubles. */
typedef struct {
    double is_allowed; /* by its requires= */
    double flops;
    struct parameter_figures {
        double letter, bytes, is_const; /* its type: 'f', 'i', 'u' or 'b' as in NumPy */
        double low, high;               /* its range */
        double length[MAX_ARRAY_AXES];
    } of[MAX_PARAMETERS + 1];
} figures;

/* A number for each parameter, by its index. Those of the arrays are not used. */
typedef struct {
    double of[MAX_PARAMETERS + 1];
    double is_tentative; /* 1 to get the figures even where requires= does not hold */
} argument_values;

/* Works out the figures, or with no arguments just the types. That runs the user's code. */
typedef struct {
    bool (*evaluate)(void *context, const argument_values *given, figures *found, failure *why);
    void *context;
} evaluator;

/* The temporary folder of an op file holds these. */
#define OUTLINE_FILE "outline"
#define WRITTEN_OBJECT "written.so" /* the definition as it is, and the file's expressions */
#define PROBE_OBJECT "probe.so"     /* see precision.h */
#define WIDE_OBJECT "wide.so"

#endif

/* The sizes of an op file: which are valid, and which to try. */
#ifndef HARNESS_DEFINITION_SIZES_H
#define HARNESS_DEFINITION_SIZES_H

#include "harness/definition/outline.h"

typedef struct {
    const outline *outline;
    evaluator evaluator;
} size_space;

/* The scalars at their defaults, and no sizes yet. */
argument_values sizes_start(const outline *of);

/* "64x1000", or one number for all. A size may be 0. */
bool sizes_parse(const outline *of, const char *text, argument_values *into, failure *why);
char *sizes_text(const outline *of, const argument_values *given);

/* Fails unless the file's requires= holds, and every array has elements. */
bool sizes_evaluate(const size_space *self, const argument_values *given, figures *found,
                    failure *why);

/* The flops, or else a guess at the work. */
double sizes_work(const outline *of, const argument_values *given, const figures *found);
double sizes_elements(const outline *of, const figures *found); /* of all the arrays */

/* Changes the sizes so that the arrays which are read get these shapes, as far as they can. */
void sizes_fit_shapes(const size_space *self, const shape *shapes, size_t count,
                      argument_values *sizes);

#endif

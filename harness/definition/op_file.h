/* An op file as an op. A process has at most one, which takes the place of the built-in ops. */
#ifndef HARNESS_DEFINITION_OP_FILE_H
#define HARNESS_DEFINITION_OP_FILE_H

#include "harness/definition/glue.h"
#include "harness/problem/op.h"

/* `invoke` may be NULL where no kernel is called. A later call replaces only the evaluator and
 * `invoke`. */
bool op_file_register(const outline *described, evaluator figure_out, glue_invoke *invoke,
                      failure *why);

const outline *op_file_outline(void); /* with a default size, even if the file has none */

/* `of` must be a problem of this op. */
argument_values op_file_arguments(const problem *of);
figures op_file_figures(const problem *of);

#endif

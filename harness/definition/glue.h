/* The C that tbench compiles after an op file's own. The compiler thus tells the parameters' types,
 * evaluates the file's expressions, and makes the calls. */
#ifndef HARNESS_DEFINITION_GLUE_H
#define HARNESS_DEFINITION_GLUE_H

#include "harness/base/settings.h"
#include "harness/definition/signature.h"

/* In each, `values` and `arrays` have a place for every parameter, by its index. */

/* tb_evaluate: fills in `figures`. With no values, it gives only the types. */
typedef void glue_evaluate(const double *values, figures *found);
/* tb_invoke: calls a kernel, which has the definition's signature. */
typedef void glue_invoke(void (*kernel)(void), const double *values, void *const *arrays);
/* tb_run: calls the definition. Beside it, tb_element_bytes[] has the size of each parameter. */
typedef void glue_run(const double *values, void *const *arrays);

/* Both return the code of tb_run. glue_in_full adds tb_evaluate, tb_invoke, and tb_definition,
 * which points to the function even if that is static. `keys` are the file's pragmas. */
char *glue_for_running(const signature *of);
char *glue_in_full(const signature *of, const settings *keys);

#endif

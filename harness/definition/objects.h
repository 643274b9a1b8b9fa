/* An op file's compiled code, loaded in a worker. */
#ifndef HARNESS_DEFINITION_OBJECTS_H
#define HARNESS_DEFINITION_OBJECTS_H

#include "harness/definition/glue.h"

/* The definition in one precision. `run` is NULL if that does not compile. */
typedef struct {
    glue_run *run;
    const unsigned *element_bytes;
} definition_build;

definition_build objects_load_build(const char *folder, const char *object);

/* With no arguments, it gives only the types. */
bool objects_evaluate(const char *folder, const argument_values *given, figures *found,
                      failure *why);

/* The parent saves the outline, and a worker makes the op from that. */
bool objects_save_outline(const char *folder, const outline *described, failure *why);
bool objects_register_op(const char *folder, failure *why);

#endif

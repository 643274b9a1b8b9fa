/* An op file as the parent sees it. All of the file's code runs in a worker, which this module
 * starts and keeps. */
#ifndef HARNESS_MEASURE_DEFINITION_H
#define HARNESS_MEASURE_DEFINITION_H

#include "harness/measure/method.h"

/* Compiles the file, and makes it the op of this process. Sets *opened even if it fails. */
bool definition_open(definition **opened, const char *path, const method *how,
                     kernel_files *kernels, failure *why);
void definition_close(definition *self); /* takes NULL */

/* The variant `reference`, without its name. */
variant_info definition_variant(const definition *self);

typedef enum {
    ANSWERS_READY,
    ANSWERS_USELESS, /* the definition runs, but gives nothing to judge a kernel by */
    ANSWERS_FAILED,
} answers_state;

/* Derives a problem's answers into a file, unless that exists already. The caller frees *path.
 * `inputs` are the files of --input. */
answers_state definition_answer(definition *self, const char *problem_text, const text_list *inputs,
                                char **path, failure *why);
void definition_forget(const definition *self, const char *problem_text, const text_list *inputs);

/* Warnings about the op file, for the report. Only the first skipped edge case gets one. */
const text_list *definition_warnings(const definition *self);
void definition_warn(definition *self, const char *text);
void definition_note_skipped(definition *self, const failure *why);

#endif

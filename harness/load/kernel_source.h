/* A user's kernel before it is built: its file, its language and its keys. */
#ifndef HARNESS_LOAD_KERNEL_SOURCE_H
#define HARNESS_LOAD_KERNEL_SOURCE_H

#include "harness/load/compiler.h"
#include "harness/load/keys.h"

/* What the preprocessor shows of a source. */
typedef struct {
    settings keys;    /* from --kernel, or else the options, or else its pragmas */
    settings ignored; /* a submission's ignored pragmas, with values that cancel them */
    char *macros;     /* lines of #define and #undef */
    bool has_pragmas, has_full_form, uses_openmp, uses_intrinsics;
} source_survey;

typedef struct {
    char *given; /* its --kernel, which may have named a folder */
    char *text;  /* a --kernel for it alone */
    char *path;  /* as the user gave it */
    const language *language;
    const char *packed; /* the name of a TVM function, or NULL */
    settings stated;    /* the keys of its text and of the options */
    bool is_submission;
    char *flaw; /* what keeps a submission from being built, or NULL */

    /* Once it is open. */
    source_survey survey;
    compiler compiler; /* its flags are only -D and -I for a device's source */
    text_list with;    /* more files, as absolute paths */
    text_list device_flags;
} kernel_source;

typedef struct {
    kernel_source *items;
    size_t count;
} source_list;

/* Lists a source for each --kernel, or for each kernel file in a folder that it names. A bad
 * submission does not fail the call; it gets a `flaw`. */
bool kernel_sources_list(const settings *options, bool are_submissions, source_list *list,
                         failure *why);
void kernel_sources_free(source_list *list);

/* Finds its compiler and reads its pragmas. `defines` are flags such as -DTILE=8. A shared object
 * that needs no compiler needs no `folder`. */
bool kernel_source_open(kernel_source *self, const char *cflags, const text_list *defines,
                        const char *folder, failure *why);

/* Preprocesses the source with `cc`, which is a copy of the source's compiler. */
bool kernel_source_survey(const kernel_source *self, const compiler *cc, source_survey *found,
                          failure *why);
void source_survey_free(source_survey *self);

#endif

/* The user's compiler for one language, at work in a temporary folder. */
#ifndef HARNESS_LOAD_COMPILER_H
#define HARNESS_LOAD_COMPILER_H

#include "harness/base/text.h"
#include "harness/load/language.h"

#define PRESET_CFLAGS "-O3 -march=native -fopenmp"

typedef struct {
    const language *language;
    text_list command, flags;
    bool has_preset_flags;
    char *description;   /* its version and flags */
    const char *headers; /* the folder that has tbench.h */

    /* A plain copy of a compiler can have these changed, and work beside the first. */
    const char *folder;
    const text_list *more_flags; /* or NULL */
    double seconds;              /* that one run may take, or 0 for two minutes */
} compiler;

/* Any of these may be NULL. */
typedef struct {
    const char *command; /* in place of $CC and its like */
    const char *cflags;  /* in place of the default flags */
    const char *flags;   /* after them */
} compiler_choices;

/* The text of tbench.h. */
const char *contract_header(void);

bool compiler_open(compiler *self, const language *of, compiler_choices chosen, const char *folder,
                   failure *why);
void compiler_close(compiler *self);

/* Splits as a shell would, but runs no command. `source` is for the message. */
bool compiler_split(const char *text, const char *source, text_list *words, failure *why);

/* Each fails with the compiler's first error. compiler_check shows its warnings. */
bool compiler_check(const compiler *self, const char *source, failure *why);
bool compiler_preprocess(const compiler *self, const char *source, bool keeps_macros,
                         const char *output, failure *why);
/* Of files in any of the host's languages. It also gives all that the compiler has printed. */
bool compiler_build(const compiler *self, const text_list *files, const char *object,
                    char **printed, failure *why);
/* Of the source with this text after it. */
bool compiler_build_sequel(const compiler *self, const char *source, const char *text,
                           const char *object, failure *why);
/* Of a text that has been through the preprocessor, and never with -ffast-math. */
bool compiler_build_expanded(const compiler *self, const char *text, const char *object,
                             failure *why);
/* Of a text of tbench's own in C, and so without the user's flags. */
bool compiler_build_text(const compiler *self, const char *text, const char *object, failure *why);

/* Writes STEM.s, and in STEM.remarks which loops were vectorised and why others were not. */
bool compiler_explain(const compiler *self, const char *source, const char *stem, failure *why);

/* Whether the source still compiles with this text after it, all of whose types must match. */
bool compiler_accepts(const compiler *self, const char *source, const char *text);

/* After a failure, in `why`: whether it is the machine's and not the source's. */
bool compiler_is_broken(const compiler *self, failure *why);

#endif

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

    /* A shallow copy of a compiler may change these fields, and run at the same time as the
     * original. */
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
/* Builds a shared object from files in any host language. *printed gets the compiler's output. */
bool compiler_build(const compiler *self, const text_list *files, const char *object,
                    char **printed, failure *why);
/* Builds the source with `text` appended. */
bool compiler_build_sequel(const compiler *self, const char *source, const char *text,
                           const char *object, failure *why);
/* Builds a text that is already preprocessed, and never with -ffast-math. */
bool compiler_build_expanded(const compiler *self, const char *text, const char *object,
                             failure *why);
/* Builds C that tbench has generated, without the user's flags. */
bool compiler_build_text(const compiler *self, const char *text, const char *object, failure *why);

/* Writes STEM.s, and in STEM.remarks which loops were vectorised and why others were not. */
bool compiler_explain(const compiler *self, const char *source, const char *stem, failure *why);

/* Whether the source compiles with `text` appended. Mismatched pointer types count as errors. */
bool compiler_accepts(const compiler *self, const char *source, const char *text);

/* Whether the failure in `why` is the machine's fault, not the source's. If so, `why` is
 * rewritten. */
bool compiler_is_broken(const compiler *self, failure *why);

#endif

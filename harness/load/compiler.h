/* The user's C compiler, at work in a temporary folder that has tbench.h. */
#ifndef HARNESS_LOAD_COMPILER_H
#define HARNESS_LOAD_COMPILER_H

#include "harness/base/text.h"

#define PRESET_CFLAGS "-O3 -march=native -fopenmp"

typedef struct {
    text_list command, flags;
    bool has_preset_flags;
    char *description; /* its version and flags */
    const char *folder;
} compiler;

/* The text of tbench.h. */
const char *contract_header(void);

/* `cflags` may be NULL. */
bool compiler_open(compiler *self, const char *cflags, const char *folder, failure *why);
void compiler_close(compiler *self);

/* Each fails with the compiler's first error. compiler_check shows its warnings, and compiler_build
 * all that it prints. */
bool compiler_check(const compiler *self, const char *source, failure *why);
bool compiler_preprocess(const compiler *self, const char *source, const char *output,
                         failure *why);
bool compiler_build(const compiler *self, const char *source, const char *object, failure *why);
/* Of the source with this text after it. */
bool compiler_build_sequel(const compiler *self, const char *source, const char *text,
                           const char *object, failure *why);
/* Of a text that has been through the preprocessor, and never with -ffast-math. */
bool compiler_build_expanded(const compiler *self, const char *text, const char *object,
                             failure *why);
/* Of a text of tbench's own, and so without the user's flags. */
bool compiler_build_text(const compiler *self, const char *text, const char *object, failure *why);

/* Whether the source still compiles with this text after it, all of whose types must match. */
bool compiler_accepts(const compiler *self, const char *source, const char *text);

/* After a failure, in `why`: whether it is the machine's and not the source's. */
bool compiler_is_broken(const compiler *self, failure *why);

#endif

/* --help */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli/commands.h"

#define HELP_TAGLINE "verify, time and compare tensor kernels"

typedef struct {
    exit_status status;
    const char *meaning;
} exit_meaning;

/* Ends with one that has no meaning. */
extern const exit_meaning exit_meanings[];

void help_overview(FILE *stream);
void help_command(FILE *stream, const command *of, const op *kind); /* `kind` may be NULL */

/* A term, and its explanation wrapped from `column` on. */
void help_explain(FILE *stream, int column, const char *term, const char *text);

#endif

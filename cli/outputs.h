/* --format, --json and -o: where a command's result goes. */
#ifndef CLI_OUTPUTS_H
#define CLI_OUTPUTS_H

#include "cli/commands.h"
#include "harness/report/output.h"

typedef struct {
    output_format format; /* of standard output */
    terminal terminal;    /* likewise */
    text_list paths;      /* with {host} and {rank} expanded */
    FILE **held;          /* one for each path: the open pipe or device, or NULL for a file */
} outputs;

/* The width of standard output, which $COLUMNS overrides, and whether to use colour. */
terminal outputs_terminal(void);

/* Checks that each file has a known format and can be written. It changes no file. */
bool outputs_open(const invocation *call, outputs *self, failure *why);
/* Fails if an output is a file that this command has read. */
bool outputs_spare_inputs(const outputs *self, failure *why);

/* Writes every file, even if one fails. */
bool outputs_save(const outputs *self, const output_content *content, failure *why);
void outputs_print(const outputs *self, const output_content *content);

/* Fails if standard output could not be written. A pipe closed by its reader is not an error. */
bool outputs_flush(failure *why);

void outputs_free(outputs *self);

#endif

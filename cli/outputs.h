/* --format, --json and -o: where a command's result goes. */
#ifndef CLI_OUTPUTS_H
#define CLI_OUTPUTS_H

#include "cli/commands.h"
#include "harness/report/output.h"

typedef struct {
    output_format format; /* of standard output */
    terminal terminal;    /* likewise */
    text_list paths;      /* with {host} and {rank} expanded */
    FILE **held;          /* for each path that is a pipe or a device, and otherwise NULL */
} outputs;

/* Standard output. $COLUMNS overrides its width. */
terminal outputs_terminal(void);

/* Checks that each file has a known format and can be written. It changes no file. */
bool outputs_open(const invocation *call, outputs *self, failure *why);
/* Fails if one of them is a file that has been read. */
bool outputs_spare_inputs(const outputs *self, failure *why);

/* Writes every file, even if one fails. */
bool outputs_save(const outputs *self, const output_content *content, failure *why);
void outputs_print(const outputs *self, const output_content *content);

/* Fails if standard output could not be written, unless its reader has just had enough. */
bool outputs_flush(failure *why);

void outputs_free(outputs *self);

#endif

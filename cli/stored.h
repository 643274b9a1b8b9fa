/* What the commands that read reports share: from their arguments to reports and outputs. */
#ifndef CLI_STORED_H
#define CLI_STORED_H

#include "cli/outputs.h"

/* Fills in `why` when it returns EXIT_USAGE. */
typedef exit_status stored_action(const invocation *call, const output_content *content,
                                  const outputs *to, failure *why);

/* The reports hold only the results that --variant, --problem and --size pick. */
exit_status with_stored_reports(const invocation *call, stored_action *act);

/* A comparison or a history, and how to write it as text. SVG and HTML outputs do not use
 * `write`. */
typedef struct {
    void (*write)(FILE *stream, output_format format, const void *subject, terminal shown_on);
    const void *subject;
} findings;

bool show_findings(findings found, const output_content *content, const outputs *to, failure *why);

#endif

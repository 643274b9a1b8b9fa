/* Where reports go: a stream in a named format, or files whose extensions name theirs. */
#ifndef HARNESS_REPORT_OUTPUT_H
#define HARNESS_REPORT_OUTPUT_H

#include "harness/base/failure.h"
#include "harness/report/format.h"

bool output_format_named(const char *name, output_format *format, failure *why);
bool output_format_of_path(const char *path, output_format *format, failure *why);

/* Any report can be written in any format, even one with no results. */
void output_write(FILE *stream, output_format format, const output_content *content);

/* Whether the reports hold what their chart needs. If not, an image would only say so. */
bool output_check_chart(const output_content *content, failure *why);

/* Replaces the file atomically. */
bool output_save(const char *path, const output_content *content, failure *why);

/* The machine, its ceilings and its devices, for people to read. */
void output_write_machine(FILE *stream, const report_machine *machine, terminal shown_on);

#endif

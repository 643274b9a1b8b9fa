/* Writes reports to a stream in a given format, or to a file in the format of its extension. */
#ifndef HARNESS_REPORT_OUTPUT_H
#define HARNESS_REPORT_OUTPUT_H

#include "harness/base/failure.h"
#include "harness/report/format.h"

bool output_format_named(const char *name, output_format *format, failure *why);
bool output_format_of_path(const char *path, output_format *format, failure *why);

/* Any report can be written in any format, even one with no results. */
void output_write(FILE *stream, output_format format, const output_content *content);

/* Fails if the reports lack the results that the chart needs. An image would then hold only a note
 * saying so. */
bool output_check_chart(const output_content *content, failure *why);

/* Replaces the file atomically. */
bool output_save(const char *path, const output_content *content, failure *why);

/* The machine, its ceilings and its devices, for people to read. */
void output_write_machine(FILE *stream, const report_machine *machine, terminal shown_on);

#endif

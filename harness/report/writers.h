/* The writer of each format. Callers outside this folder go through output.h. */
#ifndef HARNESS_REPORT_WRITERS_H
#define HARNESS_REPORT_WRITERS_H

#include "harness/report/output.h"

void write_table(FILE *stream, const output_content *content);
void write_markdown(FILE *stream, const output_content *content);
void write_json(FILE *stream, const output_content *content);
void write_csv(FILE *stream, const output_content *content);

#endif

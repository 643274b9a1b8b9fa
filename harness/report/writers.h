/* The writer of each format. Callers outside this folder go through output.h. */
#ifndef HARNESS_REPORT_WRITERS_H
#define HARNESS_REPORT_WRITERS_H

#include "harness/base/json.h"
#include "harness/report/format.h"

void write_table(FILE *stream, const output_content *content);
void write_markdown(FILE *stream, const output_content *content);
void write_json(FILE *stream, const output_content *content);
void write_csv(FILE *stream, const output_content *content);
void write_gbench(FILE *stream, const output_content *content);
void write_header(FILE *stream, const output_content *content);
/* These two need `content->compared` to be set. */
void write_svg(FILE *stream, const output_content *content);
void write_html(FILE *stream, const output_content *content);

/* Adds an object with the record's fields, and returns it. */
cJSON *json_add_record(cJSON *parent, const char *name, const field *fields, const void *record);

#endif

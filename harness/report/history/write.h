/* A history for people and for programs. */
#ifndef HARNESS_REPORT_HISTORY_WRITE_H
#define HARNESS_REPORT_HISTORY_WRITE_H

#include "harness/report/history/history.h"
#include "harness/report/page.h"

/* As FORMAT_TABLE, FORMAT_MARKDOWN, FORMAT_JSON or FORMAT_CSV. */
void history_write(FILE *stream, output_format format, const history *self, terminal shown_on);

/* The parts that people read. */
void history_write_answer(page *out, const history *self);
void history_write_changes(page *out, const history *self);

#endif

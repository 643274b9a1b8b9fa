/* Compares stored runs with the first of them, result by result. */
#ifndef HARNESS_REPORT_COMPARE_COMPARE_H
#define HARNESS_REPORT_COMPARE_COMPARE_H

#include <stdio.h>

#include "harness/report/compare/comparison.h"
#include "harness/report/page.h"

/* The comparison points into the reports. */
comparison comparison_of(const report *reports, size_t count, comparison_settings settings);
void comparison_free(comparison *self);

/* As FORMAT_TABLE, FORMAT_MARKDOWN, FORMAT_JSON or FORMAT_CSV. */
void comparison_write(FILE *stream, output_format format, const comparison *self,
                      terminal shown_on);

/* The parts of a comparison that people read, in their order. */
void comparison_write_answer(page *out, const comparison *self);
void comparison_write_summaries(page *out, const comparison *self);
void comparison_write_rows(page *out, const comparison *self);

#endif

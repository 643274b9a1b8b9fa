/* The formats of a report, and what a writer is given. */
#ifndef HARNESS_REPORT_FORMAT_H
#define HARNESS_REPORT_FORMAT_H

#include <stdio.h>

#include "harness/report/report.h"

typedef enum {
    FORMAT_TABLE,
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_MARKDOWN,
    FORMAT_GBENCH,
    FORMAT_SVG,
    FORMAT_HTML,
    FORMAT_HEADER,
} output_format;

enum { USUAL_COLUMNS = 80, FEWEST_COLUMNS = 40 };

typedef struct {
    size_t columns; /* 0 for a file or a pipe, which gets USUAL_COLUMNS */
    bool has_colour;
} terminal;

/* What is to be written. */
typedef struct {
    const report *reports;
    size_t count;
    const char *chart; /* from --chart; NULL suits the chart to the data */
    const char *title; /* from --title, or NULL */
    terminal terminal;
    const struct comparison *compared; /* NULL to compare several runs in the default way */
} output_content;

#endif

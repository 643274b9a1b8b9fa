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

/* What is to be written. */
typedef struct {
    const report *reports;
    size_t count;
    const char *chart; /* from --chart; NULL suits the chart to the data */
    bool colour;
} output_content;

#endif

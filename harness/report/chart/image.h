/* Charts as SVG. */
#ifndef HARNESS_REPORT_CHART_IMAGE_H
#define HARNESS_REPORT_CHART_IMAGE_H

#include "harness/report/chart/chart.h"

/* The most charts of one kind. A suite of a thousand problems would otherwise make a file that no
 * viewer opens. */
enum { MOST_CHARTS = 48 };

typedef struct {
    const char *title; /* or NULL */
    const chart *charts;
    size_t count;
    text_list warnings, remarks; /* under the charts */
} image;

void image_write(FILE *stream, const image *self);

/* A note that only the first MOST_CHARTS are shown, or NULL if the list has no more than that. */
char *remark_on_the_rest(const chart_list *charts);

#endif

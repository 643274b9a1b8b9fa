/* Charts as SVG. */
#ifndef HARNESS_REPORT_CHART_IMAGE_H
#define HARNESS_REPORT_CHART_IMAGE_H

#include "harness/report/chart/chart.h"

/* Of one kind. A suite of a thousand problems would make a file that no viewer opens. */
enum { MOST_CHARTS = 48 };

typedef struct {
    const char *title; /* or NULL */
    const chart *charts;
    size_t count;
    text_list warnings, remarks; /* under the charts */
} image;

void image_write(FILE *stream, const image *self);

/* Says that a list is cut short, or gives NULL if it is not. */
char *remark_on_the_rest(const chart_list *charts);

#endif

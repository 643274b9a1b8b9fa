/* A variant has one colour in every chart, and a thread count one style of line. */
#ifndef HARNESS_REPORT_CHART_PALETTE_H
#define HARNESS_REPORT_CHART_PALETTE_H

#include "harness/report/runs.h"

typedef struct {
    text_list variants;
    size_t *colours; /* one for each variant */
    int *threads;    /* the counts that ran, in ascending order */
    size_t thread_count;
} palette;

palette palette_of(const run_list *runs);
void palette_free(palette *self);

/* Colours are numbered. In a chart of runs, run i has colour i. */
size_t palette_colour(const palette *self, const char *variant);
const char *colour_code(size_t colour);

size_t palette_thread_style(const palette *self, int threads); /* 0 for the fewest */

#endif

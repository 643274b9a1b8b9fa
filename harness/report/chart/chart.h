/* A chart as plain data: a kind of chart fills it in, and a drawing function makes it SVG. */
#ifndef HARNESS_REPORT_CHART_CHART_H
#define HARNESS_REPORT_CHART_CHART_H

#include <stdio.h>

#include "harness/report/chart/palette.h"
#include "harness/report/compare/comparison.h"

typedef struct {
    double x; /* for a bar or a cell, the index of its category */
    estimate y;
    char *note;  /* printed beside a bar; a point's tooltip */
    char *label; /* printed beside a point where there is room, or NULL */
} chart_point;

typedef struct {
    char *name;
    size_t colour, style, marker; /* a style is a line's dashes, or a bar's stripes */
    bool guide;                   /* a ceiling or an ideal: grey, and without markers */
    chart_point *points;
    size_t count;
} chart_series;

typedef enum {
    SHAPE_LINES,
    SHAPE_POINTS,
    SHAPE_BARS,
    SHAPE_RATIO_BARS,
    SHAPE_RATIO_DOTS,
    SHAPE_TIMELINE,
    SHAPE_HEAT_MAP
} chart_shape;
/* Counts and bytes double from tick to tick; amounts grow tenfold. */
typedef enum { UNIT_AMOUNT, UNIT_COUNT, UNIT_BYTES } chart_unit;

typedef struct {
    chart_shape shape;
    char *title, *subtitle;
    const char *x_label, *y_label; /* bars lie on their side, so their y runs across */
    text_list labels;              /* owns x_label and y_label, if they are not constants */
    chart_unit x_unit;
    group_list categories; /* of bars, dots and cells; the runs of a timeline */
    bool hides_legend;
    double floor; /* dots below it are cut off */
    chart_series *series;
    size_t series_count;
} chart;

typedef struct {
    chart *items;
    size_t count;
    const comparison *compared; /* of the runs that are charted */
    palette palette;
} chart_list;

chart_list charts_for(const comparison *compared);

/* These functions take ownership of their `char *` arguments. A returned pointer is valid until the
 * next item of that kind is added. */
chart *charts_add(chart_list *self, chart_shape shape, char *title, char *subtitle);
/* The series gets the variant's colour, and the line style for `threads`; 0 gives the plain
 * style. */
chart_series *chart_add_series(const chart_list *list, chart *self, char *name, const char *variant,
                               int threads);
chart_series *chart_add_run(chart *self, const run_list *runs, size_t run);
chart_series *chart_add_guide(chart *self, char *name);
chart_point *chart_add_point(chart_series *self, double x, estimate y, char *note);
void charts_free(chart_list *self);

/* Draws a chart CHART_WIDTH wide with its top at 0, and returns its height. */
#define CHART_WIDTH 900
double draw_plot(FILE *stream, const chart *source);
double draw_bars(FILE *stream, const chart *source);
double draw_heat_map(FILE *stream, const chart *source); /* a row for each series */

#endif

/* A chart as plain data: a kind of chart fills it in, and a drawing function makes it SVG. */
#ifndef HARNESS_REPORT_CHART_CHART_H
#define HARNESS_REPORT_CHART_CHART_H

#include <stdio.h>

#include "harness/report/runs.h"

typedef struct {
    double x; /* for a bar or a cell, the index of its category */
    estimate y;
    char *note; /* printed beside a bar; a point's tooltip */
} chart_point;

typedef struct {
    char *name;
    size_t style;
    bool guide; /* a ceiling or an ideal: grey, and without markers */
    chart_point *points;
    size_t count;
} chart_series;

typedef enum {
    SHAPE_LINES,
    SHAPE_POINTS,
    SHAPE_BARS,
    SHAPE_RATIO_BARS,
    SHAPE_HEAT_MAP
} chart_shape;
/* Counts and bytes double from tick to tick; amounts grow tenfold. */
typedef enum { UNIT_AMOUNT, UNIT_COUNT, UNIT_BYTES } chart_unit;

typedef struct {
    chart_shape shape;
    char *title, *subtitle;
    const char *x_label, *y_label; /* bars lie on their side, so their y runs across */
    text_list labels;              /* those two, if they are not constants */
    chart_unit x_unit;
    group_list categories;
    chart_series *series;
    size_t series_count;
} chart;

typedef struct {
    chart *items;
    size_t count;
    group_list styles; /* a name keeps its colour from chart to chart */
} chart_list;

/* Each takes over the texts. The pointer holds until the next of its kind is added. */
chart *charts_add(chart_list *self, chart_shape shape, char *title, char *subtitle);
chart_series *chart_add_series(chart_list *list, chart *self, char *name);
chart_series *chart_add_guide(chart *self, char *name);
void chart_add_point(chart_series *self, double x, estimate y, char *note);
void charts_free(chart_list *self);

/* Draws a chart CHART_WIDTH wide with its top at 0, and returns its height. */
enum { CHART_WIDTH = 900 };
double draw_plot(FILE *stream, const chart *source);
double draw_bars(FILE *stream, const chart *source);
double draw_heat_map(FILE *stream, const chart *source); /* a row for each series */

/* The kinds of chart. Each adds those that the results allow, which may be none. */
typedef void chart_maker(chart_list *charts, const run_list *runs);
chart_maker chart_sizes, chart_ladders, chart_threads, chart_parameters, chart_rooflines,
    chart_machines;

typedef struct {
    const char *name, *heading, *needs;
    chart_maker *make;
} chart_kind;

/* Ends with a kind that has no name. */
extern const chart_kind chart_kinds[];

/* The charts of the named kind, or for NULL of the kind that suits the results best. */
bool charts_choose(chart_list *charts, const run_list *runs, const char *name, failure *why);

#endif

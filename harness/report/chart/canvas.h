/* The pieces that charts are drawn from, in SVG's pixels with y pointing down. */
#ifndef HARNESS_REPORT_CHART_CANVAS_H
#define HARNESS_REPORT_CHART_CANVAS_H

#include "harness/report/chart/chart.h"
#include "harness/report/figures.h"

#define MARGIN 20
#define FONT 13
#define HEADER_HEIGHT 64
#define AXIS_HEIGHT 56
#define LEGEND_STEP 20

/* A page in dark mode replaces these, and "white". */
#define INK "#222222"
#define FAINT_INK "#666666"
#define WARNING_INK "#9a5b00"
#define GRID_INK "#e4e4e4"

typedef struct {
    const char *anchor; /* "start" if NULL, "middle" or "end" */
    const char *colour; /* INK if NULL */
    double room;        /* a longer text loses its middle; 0 for no limit */
    bool title;
} text_style;

/* SVG cannot measure text, so this errs on the wide side of the common sans-serif fonts. */
double text_width(const char *text);
void draw_text(FILE *stream, double x, double middle, const char *text, text_style style);
void draw_line(FILE *stream, double x1, double y1, double x2, double y2, const char *colour);
/* Marks an interval that goes on beyond the axis. At 0 degrees it points to the right. */
void draw_arrowhead(FILE *stream, double x, double y, double degrees, const char *colour);
void draw_header(FILE *stream, const chart *self);

const char *series_colour(const chart_series *series);
void draw_marker(FILE *stream, const chart_series *series, double x, double y, const char *tooltip);
void write_stroke(FILE *stream, const chart_series *series); /* a line's attributes */
void draw_box(FILE *stream, const chart_series *series, double x, double y, double width,
              double height);

enum { MOST_TICKS = 14 };

typedef struct {
    double least, most; /* values */
    double start, end;  /* pixels */
    bool logarithmic;
    double ticks[MOST_TICKS];
    size_t tick_count;
} axis;

axis axis_linear(double most); /* from 0 */
axis axis_logarithmic(double least, double most, chart_unit unit);
double axis_place(const axis *self, double value);
figure tick_label(double value, chart_unit unit);

/* Grid lines from `top` down to the axis at `bottom`, and the labels below it. */
void draw_bottom_axis(FILE *stream, const axis *self, chart_unit unit, const char *label,
                      double top, double bottom);

#endif

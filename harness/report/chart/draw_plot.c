/* Lines with their interval bands, or bare points, and a legend on the right. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/report/chart/canvas.h"
#include "harness/report/chart/label_space.h"

#define LEFT 84
#define PLOT_HEIGHT 380
#define TIMELINE_HEIGHT 220
#define KEY_WIDTH 36
#define LEGEND_ROOM 230

typedef struct {
    FILE *stream;
    axis x, y;
} plot;

/* Where a chart has a few values of x, they make better ticks than round numbers do. */
static void tick_at_points(axis *x, const chart *source)
{
    const chart_series *longest = source->series;
    for (size_t i = 0; i < source->series_count; i++)
        if (!source->series[i].guide && source->series[i].count > longest->count)
            longest = &source->series[i];
    if (source->x_unit != UNIT_COUNT || longest->count < 2 || longest->count > MOST_TICKS)
        return;
    x->tick_count = longest->count;
    for (size_t i = 0; i < longest->count; i++)
        x->ticks[i] = longest->points[i].x;
}

static void fit_axes(plot *self, const chart *source)
{
    double left = INFINITY, right = 0, low = INFINITY, high = 0;
    for (size_t i = 0; i < source->series_count; i++)
        for (size_t j = 0; j < source->series[i].count; j++) {
            const chart_point *point = &source->series[i].points[j];
            left = fmin(left, point->x);
            right = fmax(right, point->x);
            low = fmin(low, point->y.value);
            /* One wild interval is cut off, rather than flatten every line. */
            high = fmax(high, fmin(fmax(point->y.value, point->y.high), 1.25 * point->y.value));
        }
    if (high == 0)
        left = right = low = high = 1;
    if (source->shape == SHAPE_TIMELINE) {
        self->x = (axis){.least = -0.5, .most = (double)source->categories.count - 0.5};
        self->y = axis_logarithmic(low / 1.15, high * 1.15, UNIT_AMOUNT);
        return;
    }
    self->x = axis_logarithmic(left, right, source->x_unit);
    tick_at_points(&self->x, source);
    bool wide = source->shape == SHAPE_POINTS || high > 30 * low;
    self->y = wide ? axis_logarithmic(low, high, UNIT_AMOUNT) : axis_linear(high);
}

static void draw_left_axis(const plot *self, const char *label)
{
    for (size_t i = 0; i < self->y.tick_count; i++) {
        double y = axis_place(&self->y, self->y.ticks[i]);
        draw_line(self->stream, LEFT, y, self->x.end, y, GRID_INK);
        draw_text(self->stream, LEFT - 8, y, tick_label(self->y.ticks[i], UNIT_AMOUNT).text,
                  (text_style){.anchor = "end"});
    }
    draw_line(self->stream, LEFT, self->y.start, LEFT, self->y.end, FAINT_INK);
    fputs("<g transform=\"rotate(-90)\">", self->stream);
    draw_text(self->stream, -(self->y.start + self->y.end) / 2, MARGIN, label,
              (text_style){.anchor = "middle"});
    fputs("</g>\n", self->stream);
}

/* Names as many of the runs as have room. */
static void draw_time_axis(const plot *self, const chart *source)
{
    enum { NAME_ROOM = 150 };
    double widest = 0, step = (self->x.end - self->x.start) / (double)source->categories.count;
    for (size_t i = 0; i < source->categories.count; i++)
        widest = fmax(widest, fmin(text_width(source->categories.items[i].key), NAME_ROOM));
    for (size_t i = 0; i < source->categories.count; i += (size_t)ceil((widest + 10) / step)) {
        double x = axis_place(&self->x, (double)i);
        draw_line(self->stream, x, self->y.end, x, self->y.start + 4, GRID_INK);
        draw_text(self->stream, x, self->y.start + 15, source->categories.items[i].key,
                  (text_style){.anchor = "middle", .room = NAME_ROOM});
    }
}

static void write_vertex(const plot *self, double x, double y)
{
    fprintf(self->stream, "%.1f,%.1f ", axis_place(&self->x, x), axis_place(&self->y, y));
}

static void draw_band(const plot *self, const chart_series *series)
{
    fputs("<polygon points=\"", self->stream);
    for (size_t i = 0; i < series->count; i++)
        write_vertex(self, series->points[i].x, series->points[i].y.high);
    for (size_t i = series->count; i-- > 0;)
        write_vertex(self, series->points[i].x, series->points[i].y.low);
    fprintf(self->stream, "\" fill=\"%s\" fill-opacity=\"0.16\"/>\n", series_colour(series));
    for (size_t i = 0; i < series->count; i++)
        if (series->points[i].y.high > self->y.most)
            draw_arrowhead(self->stream, axis_place(&self->x, series->points[i].x), self->y.end,
                           -90, series_colour(series));
}

static void draw_curve(const plot *self, const chart_series *series)
{
    fputs("<polyline points=\"", self->stream);
    for (size_t i = 0; i < series->count; i++)
        write_vertex(self, series->points[i].x, series->points[i].y.value);
    fputc('"', self->stream);
    write_stroke(self->stream, series);
    fputs("/>\n", self->stream);
}

static void draw_series(const plot *self, const chart *source)
{
    bool lines = source->shape != SHAPE_POINTS;
    for (size_t i = 0; i < source->series_count; i++)
        if (source->series[i].guide)
            draw_curve(self, &source->series[i]);
        else if (lines)
            draw_band(self, &source->series[i]);

    for (size_t i = 0; i < source->series_count; i++) {
        const chart_series *series = &source->series[i];
        if (lines && !series->guide)
            draw_curve(self, series);
        for (size_t j = 0; !series->guide && j < series->count; j++)
            draw_marker(self->stream, series, axis_place(&self->x, series->points[j].x),
                        axis_place(&self->y, series->points[j].y.value), series->points[j].note);
    }
}

static void label_points(const plot *self, const chart *source)
{
    label_space space = {.stream = self->stream,
                         .frame = {self->x.start, self->y.end, self->x.end, self->y.start}};
    for (int is_labelling = 0; is_labelling <= 1; is_labelling++)
        for (size_t i = 0; i < source->series_count; i++)
            for (size_t j = 0; !source->series[i].guide && j < source->series[i].count; j++) {
                const chart_point *point = &source->series[i].points[j];
                double x = axis_place(&self->x, point->x), y = axis_place(&self->y, point->y.value);
                if (!is_labelling)
                    space_keep_clear(&space, x, y);
                else if (point->label)
                    space_draw_label(&space, x, y, point->label);
            }
    free(space.taken);
}

static double final_value(const chart_series *series)
{
    return series->count ? series->points[series->count - 1].y.value : 0;
}

/* The legend has the guides first, and then the lines by the height of their last points. */
static int by_height(const void *first, const void *second)
{
    const chart_series *a = first, *b = second;
    if (a->guide != b->guide)
        return b->guide - a->guide;
    if (a->guide || final_value(a) == final_value(b))
        return a->guide ? (a->style > b->style) - (a->style < b->style) : strcmp(a->name, b->name);
    return final_value(a) < final_value(b) ? 1 : -1;
}

static void draw_legend(FILE *stream, const chart *source, double left)
{
    chart_series *sorted = allocate(source->series_count, sizeof *sorted);
    for (size_t i = 0; i < source->series_count; i++)
        sorted[i] = source->series[i];
    qsort(sorted, source->series_count, sizeof *sorted, by_height);

    for (size_t i = 0; i < source->series_count; i++) {
        const chart_series *series = &sorted[i];
        double y = HEADER_HEIGHT + 8 + (double)i * LEGEND_STEP;
        if (series->guide || source->shape != SHAPE_POINTS) {
            fprintf(stream, "<path d=\"M%.1f %.1fh30\"", left, y);
            write_stroke(stream, series);
            fputs("/>\n", stream);
        }
        if (!series->guide)
            draw_marker(stream, series, left + 15, y, NULL);
        draw_text(stream, left + KEY_WIDTH, y, series->name, (text_style){.room = LEGEND_ROOM});
    }
    free(sorted);
}

double draw_plot(FILE *stream, const chart *source)
{
    double names = 0;
    for (size_t i = 0; i < source->series_count; i++)
        names = fmax(names, text_width(source->series[i].name));
    double legend = CHART_WIDTH - MARGIN - fmin(names, LEGEND_ROOM) - KEY_WIDTH;
    double bottom =
        HEADER_HEIGHT + fmax(source->shape == SHAPE_TIMELINE ? TIMELINE_HEIGHT : PLOT_HEIGHT,
                             (double)source->series_count * LEGEND_STEP);

    plot self = {.stream = stream};
    fit_axes(&self, source);
    self.x.start = LEFT;
    self.x.end = (source->hides_legend ? CHART_WIDTH : legend) - MARGIN;
    self.y.start = bottom;
    self.y.end = HEADER_HEIGHT;

    draw_header(stream, source);
    draw_left_axis(&self, source->y_label);
    draw_bottom_axis(stream, &self.x, source->x_unit, source->x_label, HEADER_HEIGHT, bottom);
    if (source->shape == SHAPE_TIMELINE)
        draw_time_axis(&self, source);
    draw_series(&self, source);
    label_points(&self, source);
    if (!source->hides_legend)
        draw_legend(stream, source, legend);
    return bottom + AXIS_HEIGHT;
}

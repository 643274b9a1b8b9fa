/* Bars that lie on their side, or rows of dots, so that any number of long names stays legible. */
#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/report/chart/canvas.h"

#define BAR_STEP 18
#define BAR_HEIGHT 15
#define CATEGORY_GAP 8
#define LABEL_ROOM 360
#define NOTE_ROOM 360

typedef struct {
    double top;
    size_t bars, drawn;
} category_place;

/* Returns where the legend ends. A single series has none. */
static double draw_legend(FILE *stream, const chart *source)
{
    if (source->series_count < 2 || source->hides_legend)
        return HEADER_HEIGHT;
    double x = MARGIN, y = HEADER_HEIGHT + 4;
    for (size_t i = 0; i < source->series_count; i++) {
        const chart_series *series = &source->series[i];
        double width = 24 + fmin(text_width(series->name), LABEL_ROOM);
        if (series->count == 0)
            continue;
        if (x + width > CHART_WIDTH - MARGIN) {
            x = MARGIN;
            y += LEGEND_STEP;
        }
        if (source->shape == SHAPE_RATIO_DOTS)
            draw_marker(stream, series, x + 12, y, NULL);
        else
            draw_box(stream, series, x, y - 6, 18, 12);
        draw_text(stream, x + 24, y, series->name, (text_style){.room = LABEL_ROOM});
        x += width + 16;
    }
    return y + LEGEND_STEP;
}

static axis fit_axis(const chart *source)
{
    double least = 1, most = 0, labels = 0, notes = 0;
    bool has_dots = source->shape == SHAPE_RATIO_DOTS;
    for (size_t i = 0; i < source->series_count; i++)
        for (size_t j = 0; j < source->series[i].count; j++) {
            const chart_point *bar = &source->series[i].points[j];
            /* One wild interval is cut off, rather than shrink everything else. */
            double reach = has_dots ? 1.5 : 1.25;
            least = fmin(least, has_dots ? fmax(bar->y.low, bar->y.value / reach) : bar->y.value);
            most = fmax(most, fmin(bar->y.high, reach * bar->y.value));
            notes = fmax(notes, text_width(has_dots ? or_empty(bar->label) : bar->note));
        }
    for (size_t i = 0; i < source->categories.count; i++)
        labels = fmax(labels, text_width(source->categories.items[i].key));

    /* A ratio has a natural origin on a logarithmic scale, at 1. A rate has none. */
    bool wide = source->shape == SHAPE_RATIO_BARS && most > 20 * least;
    axis scale = has_dots ? axis_logarithmic(fmin(fmax(least, source->floor), 0.8),
                                             fmax(most, 1.25), UNIT_AMOUNT)
                 : wide   ? axis_logarithmic(least, fmax(most, 1), UNIT_AMOUNT)
                          : axis_linear(most > 0 ? most : 1);
    scale.start = MARGIN + fmin(labels, LABEL_ROOM) + 10;
    scale.end = CHART_WIDTH - MARGIN - fmin(notes, NOTE_ROOM) - 8;
    return scale;
}

static void draw_whisker(FILE *stream, const axis *scale, estimate value, double middle,
                         const char *colour)
{
    double low = axis_place(scale, value.low), high = axis_place(scale, value.high);
    if (high - low < 1)
        return;
    draw_line(stream, low, middle, high, middle, colour);
    if (value.low < scale->least)
        draw_arrowhead(stream, low, middle, 180, colour);
    else
        draw_line(stream, low, middle - 3, low, middle + 3, colour);
    if (value.high > scale->most)
        draw_arrowhead(stream, high, middle, 0, colour);
    else
        draw_line(stream, high, middle - 3, high, middle + 3, colour);
}

static void draw_dot(FILE *stream, const axis *scale, const chart_series *series,
                     const chart_point *dot, double middle)
{
    draw_whisker(stream, scale, dot->y, middle, series_colour(series));
    if (dot->y.value >= scale->least)
        draw_marker(stream, series, axis_place(scale, dot->y.value), middle, dot->note);
    else
        draw_arrowhead(stream, scale->start, middle, 180, series_colour(series));
    draw_text(stream, scale->end + 8, middle, or_empty(dot->label),
              (text_style){.room = NOTE_ROOM});
}

static void draw_bar(FILE *stream, const axis *scale, const chart_series *series,
                     const chart_point *bar, double middle)
{
    double origin = axis_place(scale, scale->logarithmic ? 1 : 0), end = origin;
    if (!isnan(bar->y.value)) {
        double tip = axis_place(scale, bar->y.value);
        draw_box(stream, series, fmin(origin, tip), middle - BAR_HEIGHT / 2.0,
                 fmax(fabs(tip - origin), 1), BAR_HEIGHT);
        draw_whisker(stream, scale, bar->y, middle, INK);
        end = fmax(origin, fmax(tip, axis_place(scale, bar->y.high)));
    }
    /* A white background keeps the grid from running through the words. */
    fprintf(stream, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%d\" fill=\"white\"/>\n",
            end + 4, middle - BAR_HEIGHT / 2.0, fmin(text_width(bar->note), NOTE_ROOM) + 2,
            BAR_HEIGHT);
    draw_text(stream, end + 6, middle, bar->note, (text_style){.room = NOTE_ROOM});
}

/* Gives each category room for its bars, labels it, and returns where the last ends. */
static double draw_categories(FILE *stream, const chart *source, category_place *places,
                              const axis *scale, double top)
{
    for (size_t i = 0; i < source->series_count; i++)
        for (size_t j = 0; j < source->series[i].count; j++)
            places[(size_t)source->series[i].points[j].x].bars++;

    top += CATEGORY_GAP;
    for (size_t i = 0; i < source->categories.count; i++) {
        bool has_dots = source->shape == SHAPE_RATIO_DOTS;
        double height = has_dots ? BAR_STEP - CATEGORY_GAP : (double)places[i].bars * BAR_STEP;
        places[i].top = top;
        draw_text(stream, scale->start - 10, top + height / 2, source->categories.items[i].key,
                  (text_style){.anchor = "end", .room = LABEL_ROOM});
        if (has_dots)
            draw_line(stream, scale->start, top + height / 2, scale->end, top + height / 2,
                      GRID_INK);
        top += height + CATEGORY_GAP;
    }
    return top;
}

double draw_bars(FILE *stream, const chart *source)
{
    draw_header(stream, source);
    axis scale = fit_axis(source);
    category_place *places = allocate(source->categories.count, sizeof *places);
    double top = draw_legend(stream, source);
    double bottom = draw_categories(stream, source, places, &scale, top);
    char *label = text_format("%s%s", source->y_label, scale.logarithmic ? " (log scale)" : "");
    draw_bottom_axis(stream, &scale, UNIT_AMOUNT, label, top, bottom);
    free(label);
    double origin = axis_place(&scale, source->shape == SHAPE_BARS ? 0 : 1);
    draw_line(stream, origin, top, origin, bottom, FAINT_INK);

    for (size_t turn = 0; turn < source->series_count; turn++) {
        /* Dots are drawn in reverse order, so that the first series lies on top. */
        size_t i = source->shape == SHAPE_RATIO_DOTS ? source->series_count - 1 - turn : turn;
        for (size_t j = 0; j < source->series[i].count; j++) {
            const chart_point *bar = &source->series[i].points[j];
            category_place *place = &places[(size_t)bar->x];
            if (source->shape == SHAPE_RATIO_DOTS)
                draw_dot(stream, &scale, &source->series[i], bar,
                         place->top + (BAR_STEP - CATEGORY_GAP) / 2.0);
            else
                draw_bar(stream, &scale, &source->series[i], bar,
                         place->top + ((double)place->drawn++ + 0.5) * BAR_STEP);
        }
    }
    free(places);
    return bottom + AXIS_HEIGHT;
}

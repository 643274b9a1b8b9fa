/* Bars that lie on their side, so that any number of long names stays legible. */
#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/report/chart/canvas.h"

enum { BAR_STEP = 18, BAR_HEIGHT = 15, CATEGORY_GAP = 8, LABEL_ROOM = 360, NOTE_ROOM = 290 };

typedef struct {
    double top;
    size_t bars, drawn;
} category_place;

/* Returns where the legend ends. A single series has none. */
static double draw_legend(FILE *stream, const chart *source)
{
    if (source->series_count < 2)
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
        draw_box(stream, series, x, y - 6, 18, 12);
        draw_text(stream, x + 24, y, series->name, (text_style){.room = LABEL_ROOM});
        x += width + 16;
    }
    return y + LEGEND_STEP;
}

static axis fit_axis(const chart *source)
{
    double least = 1, most = 0, labels = 0, notes = 0;
    for (size_t i = 0; i < source->series_count; i++)
        for (size_t j = 0; j < source->series[i].count; j++) {
            const chart_point *bar = &source->series[i].points[j];
            least = fmin(least, bar->y.value);
            most = fmax(most, fmin(bar->y.high, 1.25 * bar->y.value));
            notes = fmax(notes, text_width(bar->note));
        }
    for (size_t i = 0; i < source->categories.count; i++)
        labels = fmax(labels, text_width(source->categories.items[i].key));

    /* A ratio has a natural origin on a logarithmic scale, at 1. A rate has none. */
    bool wide = source->shape == SHAPE_RATIO_BARS && most > 20 * least;
    axis scale = wide ? axis_logarithmic(least, fmax(most, 1), UNIT_AMOUNT)
                      : axis_linear(most > 0 ? most : 1);
    scale.start = MARGIN + fmin(labels, LABEL_ROOM) + 10;
    scale.end = CHART_WIDTH - MARGIN - fmin(notes, NOTE_ROOM) - 8;
    return scale;
}

static void draw_bar(FILE *stream, const axis *scale, const chart_series *series,
                     const chart_point *bar, double middle)
{
    double origin = axis_place(scale, scale->logarithmic ? 1 : 0), end = origin;
    if (!isnan(bar->y.value)) {
        double tip = axis_place(scale, bar->y.value);
        double low = axis_place(scale, bar->y.low), high = axis_place(scale, bar->y.high);
        draw_box(stream, series, fmin(origin, tip), middle - BAR_HEIGHT / 2.0,
                 fmax(fabs(tip - origin), 1), BAR_HEIGHT);
        if (high - low >= 1) {
            draw_line(stream, low, middle, high, middle, "black");
            draw_line(stream, low, middle - 4, low, middle + 4, "black");
            draw_line(stream, high, middle - 4, high, middle + 4, "black");
        }
        end = fmax(origin, fmax(tip, high));
    }
    /* A white ground keeps the grid from running through the words. */
    fprintf(stream, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%d\" fill=\"white\"/>\n",
            end + 4, middle - BAR_HEIGHT / 2.0, fmin(text_width(bar->note), NOTE_ROOM) + 2,
            BAR_HEIGHT);
    draw_text(stream, end + 6, middle, bar->note, (text_style){.room = NOTE_ROOM});
}

/* Gives each category room for its bars, labels it, and returns where the last ends. */
static double draw_categories(FILE *stream, const chart *source, category_place *places,
                              double left, double top)
{
    for (size_t i = 0; i < source->series_count; i++)
        for (size_t j = 0; j < source->series[i].count; j++)
            places[(size_t)source->series[i].points[j].x].bars++;

    top += CATEGORY_GAP;
    for (size_t i = 0; i < source->categories.count; i++) {
        double height = (double)places[i].bars * BAR_STEP;
        places[i].top = top;
        draw_text(stream, left - 10, top + height / 2, source->categories.items[i].key,
                  (text_style){.anchor = "end", .room = LABEL_ROOM});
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
    double bottom = draw_categories(stream, source, places, scale.start, top);
    char *label = text_format("%s%s", source->y_label, scale.logarithmic ? " (log scale)" : "");
    draw_bottom_axis(stream, &scale, UNIT_AMOUNT, label, top, bottom);
    free(label);
    double origin = axis_place(&scale, source->shape == SHAPE_RATIO_BARS ? 1 : 0);
    draw_line(stream, origin, top, origin, bottom, FAINT_INK);

    for (size_t i = 0; i < source->series_count; i++)
        for (size_t j = 0; j < source->series[i].count; j++) {
            const chart_point *bar = &source->series[i].points[j];
            category_place *place = &places[(size_t)bar->x];
            draw_bar(stream, &scale, &source->series[i], bar,
                     place->top + ((double)place->drawn++ + 0.5) * BAR_STEP);
        }
    free(places);
    return bottom + AXIS_HEIGHT;
}

#include "harness/report/chart/chart.h"

#include <stdlib.h>

#include "harness/base/memory.h"

chart_list charts_for(const comparison *compared)
{
    return (chart_list){.compared = compared, .palette = palette_of(&compared->runs)};
}

chart *charts_add(chart_list *self, chart_shape shape, char *title, char *subtitle)
{
    self->items = grow(self->items, self->count, sizeof *self->items);
    chart *added = &self->items[self->count++];
    added->shape = shape;
    added->title = title;
    added->subtitle = subtitle;
    return added;
}

static chart_series *add_series(chart *self, char *name)
{
    self->series = grow(self->series, self->series_count, sizeof *self->series);
    self->series[self->series_count].name = name;
    return &self->series[self->series_count++];
}

/* Series that would look alike get different markers. */
static chart_series *add_with_look(chart *self, char *name, size_t colour, size_t style)
{
    chart_series *added = add_series(self, name);
    added->colour = added->marker = colour;
    added->style = style;
    for (const chart_series *other = self->series; other < added; other++)
        added->marker += !other->guide && other->colour == colour && other->style == style;
    return added;
}

chart_series *chart_add_series(const chart_list *list, chart *self, char *name, const char *variant,
                               int threads)
{
    return add_with_look(self, name, palette_colour(&list->palette, variant),
                         palette_thread_style(&list->palette, threads));
}

chart_series *chart_add_run(chart *self, const run_list *runs, size_t run)
{
    return add_with_look(self, text_copy(runs->items[run].name), run, 0);
}

chart_series *chart_add_guide(chart *self, char *name)
{
    chart_series *added = add_series(self, name);
    added->guide = true;
    added->style = self->series_count > 1 && added[-1].guide ? added[-1].style + 1 : 0;
    return added;
}

chart_point *chart_add_point(chart_series *self, double x, estimate y, char *note)
{
    self->points = grow(self->points, self->count, sizeof *self->points);
    self->points[self->count] = (chart_point){.x = x, .y = y};
    self->points[self->count].note = note;
    return &self->points[self->count++];
}

static void free_chart(chart *self)
{
    for (size_t i = 0; i < self->series_count; i++) {
        for (size_t j = 0; j < self->series[i].count; j++) {
            free(self->series[i].points[j].note);
            free(self->series[i].points[j].label);
        }
        free(self->series[i].points);
        free(self->series[i].name);
    }
    free(self->series);
    free(self->title);
    free(self->subtitle);
    groups_free(&self->categories);
    text_list_free(&self->labels);
}

void charts_free(chart_list *self)
{
    for (size_t i = 0; i < self->count; i++)
        free_chart(&self->items[i]);
    free(self->items);
    palette_free(&self->palette);
    *self = (chart_list){0};
}

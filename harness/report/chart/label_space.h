/* Labels beside a plot's points, none of which covers a point or another label. */
#ifndef HARNESS_REPORT_CHART_LABEL_SPACE_H
#define HARNESS_REPORT_CHART_LABEL_SPACE_H

#include <stdio.h>

typedef struct {
    double left, top, right, bottom;
} box;

typedef struct {
    FILE *stream;
    box frame;
    box *taken; /* for the caller to free */
    size_t count;
} label_space;

void space_keep_clear(label_space *self, double x, double y); /* for a marker */
/* Draws the label in the nearest free place, with a line to the point unless it is right beside it.
 * With no free place, it draws nothing. */
void space_draw_label(label_space *self, double x, double y, const char *text);

#endif

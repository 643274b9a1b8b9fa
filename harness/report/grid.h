/* A table on a page. To fit a terminal, it drops optional columns as needed, and then wraps its
 * headings and its texts, but never a number. */
#ifndef HARNESS_REPORT_GRID_H
#define HARNESS_REPORT_GRID_H

#include "harness/report/page.h"

typedef struct {
    char *text;
    page_tone tone;
} grid_cell;

/* It is filled row by row. Columns that stay empty are not shown. */
typedef struct {
    const char *alignment; /* a letter for each column: 'l' for texts, 'r' for numbers */
    const char *optional;  /* headings that may be dropped, most useful first; or NULL */
    grid_cell *cells;      /* the headings first */
    size_t count;
} grid;

/* Headings are separated by '|'. */
grid grid_start(const char *alignment, const char *headings);
void grid_add(grid *self, page_tone tone, const char *text);
void grid_take(grid *self, page_tone tone, char *text); /* owns the text from now on */
void grid_end_row(grid *self);                          /* leaves the rest of the row empty */

void page_grid(page *out, grid *table); /* also frees the table */

#endif

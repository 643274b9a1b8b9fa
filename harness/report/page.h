/* Headings, notes and tables, laid out once and written for a terminal, as Markdown or as HTML.
 * Whatever text goes in comes out as text: never as markup or as a control sequence. */
#ifndef HARNESS_REPORT_PAGE_H
#define HARNESS_REPORT_PAGE_H

#include <stdbool.h>
#include <stdio.h>

typedef enum { MARKUP_PLAIN, MARKUP_COLOUR, MARKUP_MARKDOWN, MARKUP_HTML } page_markup;
typedef enum { TONE_PLAIN, TONE_STRONG, TONE_QUIET, TONE_GOOD, TONE_WARNING, TONE_BAD } page_tone;

typedef struct {
    FILE *stream;
    page_markup markup;
    bool started, gap_due;
} page;

typedef struct {
    char *text;
    page_tone tone;
} grid_cell;

/* A table, filled row by row with its headings first. Columns that stay empty are not shown. */
typedef struct {
    const char *alignment; /* a letter for each column: 'l' or 'r' */
    grid_cell *cells;
    size_t count;
} grid;

__attribute__((format(printf, 2, 3))) void page_heading(page *self, const char *format, ...);
__attribute__((format(printf, 3, 4))) void page_note(page *self, page_tone tone, const char *format,
                                                     ...);
void page_command(page *self, const char *command); /* never wrapped, so that it can be pasted */
void page_gap(page *self);
void page_grid(page *self, grid *table); /* also frees the table */

/* The headings are separated by '|'. */
grid grid_start(const char *alignment, const char *headings);
void grid_add(grid *self, page_tone tone, const char *text);
void grid_take(grid *self, page_tone tone, char *text); /* owns the text from now on */
void grid_end_row(grid *self);                          /* leaves the rest of the row empty */

/* The columns that printable text takes in a terminal. */
size_t display_width(const char *text);
/* Escaped for HTML or SVG, in an element or in a quoted attribute. */
void write_xml_text(FILE *stream, const char *text);

#endif

/* Headings and notes, laid out once and written for a terminal, as Markdown or as HTML. */
#ifndef HARNESS_REPORT_PAGE_H
#define HARNESS_REPORT_PAGE_H

#include "harness/report/format.h"
#include "harness/report/markup.h"

enum { PAGE_INDENT = 2 };

typedef struct {
    FILE *stream;
    page_markup markup;
    size_t width; /* of a terminal */
    bool is_file, started, gap_due;
    text_list sections; /* the headings of the HTML sections so far */
} page;

/* Any format but Markdown and HTML gives terminal text. */
page page_for(FILE *stream, output_format format, terminal shown_on);
bool page_is_terminal(const page *self);

__attribute__((format(printf, 2, 3))) void page_heading(page *self, const char *format, ...);
__attribute__((format(printf, 3, 4))) void page_note(page *self, page_tone tone, const char *format,
                                                     ...);
void page_command(page *self, const char *command); /* never wrapped, so that it can be pasted */
void page_gap(page *self);
void page_start_block(page *self); /* for what is written to the stream directly */

/* A heading that HTML lists among its contents. */
void page_section(page *self, const char *heading);
/* HTML hides what lies between these until it is asked for. Elsewhere the summary is a heading. */
void page_fold(page *self, const char *summary);
void page_end_fold(page *self);

#endif

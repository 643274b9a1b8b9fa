/* Text for a terminal, Markdown or HTML. Whatever goes in comes out as text: never as markup or as
 * a control sequence. */
#ifndef HARNESS_REPORT_MARKUP_H
#define HARNESS_REPORT_MARKUP_H

#include <stdio.h>

#include "harness/base/text.h"

typedef enum { MARKUP_PLAIN, MARKUP_COLOUR, MARKUP_MARKDOWN, MARKUP_HTML } page_markup;
typedef enum { TONE_PLAIN, TONE_STRONG, TONE_QUIET, TONE_GOOD, TONE_WARNING, TONE_BAD } page_tone;

char *printable(const char *text); /* a copy on one line; takes NULL */

/* These take printable text. */
size_t display_width(const char *text); /* in a terminal's columns */
/* Breaks lines at spaces. A word longer than a line is cut only if `cuts_words` is set. */
text_list wrapped_lines(const char *text, size_t width, bool cuts_words);
void write_toned_text(FILE *stream, page_markup markup, page_tone tone, const char *text);

const char *tone_class(page_tone tone); /* in HTML */
/* Escaped for HTML or SVG, in an element or in a quoted attribute. */
void write_xml_text(FILE *stream, const char *text);

#endif

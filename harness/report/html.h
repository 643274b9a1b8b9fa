/* An HTML page in one file, with no script, that reads on a phone and in dark mode. */
#ifndef HARNESS_REPORT_HTML_H
#define HARNESS_REPORT_HTML_H

#include "harness/report/page.h"

typedef void html_part(page *out, const void *subject);

/* The opening, then a list of the body's sections, then the body. */
void html_write_page(FILE *stream, const char *title, html_part *opening, html_part *body,
                     const void *subject);

#endif

/* Reads rows of cells from CSV, TSV and their like. */
#ifndef HARNESS_BASE_ROWS_H
#define HARNESS_BASE_ROWS_H

#include "harness/base/text.h"

#define ROW_SEPARATORS "\t;,| "

typedef struct {
    const char *at;
    size_t line;      /* of `at` */
    char separator;   /* a space stands for any run of spaces and tabs */
    bool is_unclosed; /* a quote has run on to the end of the text */
} row_reader;

/* The next row's cells, trimmed and without their quotes. A comment's leading # is left out. */
text_list rows_read(row_reader *self);
void rows_skip_line(row_reader *self);

bool rows_at_comment(row_reader row);
/* An empty row, or the rule under a Markdown table's header. */
bool rows_at_blank(row_reader row);

#endif

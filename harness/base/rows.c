#include "harness/base/rows.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"

static bool ends_cell(const row_reader *self, char letter)
{
    return letter == self->separator || letter == '\r' || letter == '\n' ||
           (letter == '\t' && self->separator == ' ');
}

static void skip_spaces(row_reader *self)
{
    self->at += strspn(self->at, self->separator == '\t' ? " " : " \t");
}

void rows_skip_line(row_reader *self)
{
    self->at += text_line_length(self->at);
    self->line++;
}

/* Within quotes, anything is text, and two quotes stand for one. */
static void read_cell(row_reader *self, text_list *cells)
{
    char *cell;
    size_t length;
    FILE *stream = allocated(open_memstream(&cell, &length));
    bool in_quotes = *self->at == '"';
    for (self->at += in_quotes; *self->at && (in_quotes || !ends_cell(self, *self->at));
         self->at++) {
        self->line += *self->at == '\n';
        if (in_quotes && self->at[0] == '"' && self->at[1] != '"')
            in_quotes = false;
        else
            fputc(*(self->at += in_quotes && *self->at == '"'), stream);
    }
    self->is_unclosed = in_quotes;
    fclose(stream);
    text_list_add(cells, text_trim(cell));
    free(cell);
}

bool rows_at_comment(row_reader row)
{
    skip_spaces(&row);
    return *row.at == '#';
}

/* "# M N K" has three cells, and "#,M,N,K" has four. */
text_list rows_read(row_reader *self)
{
    text_list cells = {0};
    if (rows_at_comment(*self)) {
        self->at = strchr(self->at, '#') + 1;
        skip_spaces(self);
    }
    for (;; self->at++) {
        skip_spaces(self);
        read_cell(self, &cells);
        if (!*self->at || *self->at == '\r' || *self->at == '\n')
            break;
    }
    rows_skip_line(self);
    return cells;
}

bool rows_at_blank(row_reader row)
{
    return strspn(row.at, ROW_SEPARATORS "-:=\"") >= strcspn(row.at, "\r\n");
}

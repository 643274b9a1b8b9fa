#include "harness/problem/shape_table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/problem/shape.h"

#define SEPARATORS "\t;,| "

enum { MOST_LINES_ABOVE_HEADER = 100, ABSENT = -1 };

/* ---- Rows ---- */

typedef struct {
    const char *at;
    size_t line;      /* of `at` */
    char separator;   /* a space stands for any run of spaces and tabs */
    bool is_unclosed; /* a quote has run on to the end of the text */
} row_reader;

static bool ends_cell(const row_reader *self, char letter)
{
    return letter == self->separator || letter == '\r' || letter == '\n' ||
           (letter == '\t' && self->separator == ' ');
}

static void skip_spaces(row_reader *self)
{
    self->at += strspn(self->at, self->separator == '\t' ? " " : " \t");
}

static void skip_line(row_reader *self)
{
    self->at += strcspn(self->at, "\r\n");
    self->at += strncmp(self->at, "\r\n", 2) == 0 ? 2 : *self->at != '\0';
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

static bool is_comment(row_reader row)
{
    skip_spaces(&row);
    return *row.at == '#';
}

/* "# M N K" has three cells, and "#,M,N,K" has four. */
static text_list read_row(row_reader *self)
{
    text_list cells = {0};
    if (is_comment(*self)) {
        self->at = strchr(self->at, '#') + 1;
        skip_spaces(self);
    }
    for (;; self->at++) {
        skip_spaces(self);
        read_cell(self, &cells);
        if (!*self->at || *self->at == '\r' || *self->at == '\n')
            break;
    }
    skip_line(self);
    return cells;
}

/* Moves past comments, empty rows, and the rule under a Markdown table's header. */
static void skip_remarks(row_reader *self)
{
    while (*self->at) {
        size_t length = strcspn(self->at, "\r\n");
        if (!is_comment(*self) && strspn(self->at, SEPARATORS "-:=\"") < length)
            return;
        skip_line(self);
    }
}

/* ---- The header ---- */

/* The index of each column that is understood, or ABSENT. */
typedef struct {
    int lengths[TB_MAX_AXES], batch, size, name;
    size_t length_count, found, width;
    bool has_numbers;
    char *missing, *ignored; /* names of columns, or NULL */
} header;

static void header_free(header *self)
{
    free(self->missing);
    free(self->ignored);
}

static int *column_for(header *self, const text_list *size_names, const char *title)
{
    for (size_t i = 0; i < self->length_count; i++)
        if (text_equal(title, size_names->items[i]))
            return &self->lengths[i];
    return text_is_among(title, "b bs batch batches batch_size batch_count") ? &self->batch
           : text_is_among(title, "size shape")                              ? &self->size
           : text_is_among(title, "name layer label")                        ? &self->name
                                                                             : NULL;
}

static void add_name(char **names, const char *name)
{
    text_append(names, "%s%.40s", *names ? ", " : "", name);
}

/* Reads the cells as column titles. likeness_of decides whether the row really is a header. */
static header as_header(const text_list *cells, const char *size_names)
{
    text_list names = text_split(size_names, " ");
    header self = {.batch = ABSENT, .size = ABSENT, .name = ABSENT, .width = cells->count};
    while (*size_names && self.length_count < names.count && self.length_count < TB_MAX_AXES)
        self.lengths[self.length_count++] = ABSENT;
    for (size_t i = 0; i < cells->count; i++) {
        const char *title = cells->items[i];
        int *column = column_for(&self, &names, title);
        self.has_numbers |= *title && !title[strspn(title, "0123456789x")];
        if (column && *column == ABSENT)
            *column = (int)i;
        else if (*title)
            add_name(&self.ignored, title);
    }
    for (size_t i = 0; i < self.length_count; i++)
        if (self.lengths[i] == ABSENT)
            add_name(&self.missing, names.items[i]);
        else
            self.found++;
    text_list_free(&names);
    return self;
}

static bool has_lengths(const header *self)
{
    return self->found > 0 && !self->missing;
}

static const char *cell_at(const text_list *cells, int column)
{
    return column != ABSENT && (size_t)column < cells->count ? cells->items[column] : "";
}

/* ---- Sizes ---- */

static bool is_length_column(const header *above, size_t column)
{
    for (size_t i = 0; i < above->length_count; i++)
        if (above->lengths[i] == (int)column)
            return true;
    return false;
}

/* Catches a number such as 1,024 without quotes, whose comma would shift all the later cells. */
static bool check_width(const header *above, const text_list *cells, char separator, failure *why)
{
    for (size_t i = 1; i < cells->count; i++) {
        const char *cell = cells->items[i];
        bool is_group = is_length_column(above, i) && separator == ',' && cell[0] == '0' &&
                        strlen(cell) == 3 && strspn(cell, "0123456789") == 3;
        if (i >= above->width && *cell == '#')
            break;
        if (is_group || (i >= above->width && *cell))
            return fail(why, "the row has more cells than the header; write numbers without "
                             "commas or spaces, or put them in quotes");
    }
    return true;
}

static bool append_length(char **size, const char *cell, failure *why)
{
    uint64_t length;
    if (!*cell)
        return fail(why, "a length is missing");
    if (!length_parse(cell, 0, &length, why))
        return false;
    text_append(size, "%s%zu", *size ? "x" : "", (size_t)length);
    return true;
}

/* The caller frees *size, even after a failure. */
static bool read_size(const header *above, const text_list *cells, char **size, failure *why)
{
    const char *batch = cell_at(cells, above->batch);
    *size = NULL;
    if (*batch && strcmp(batch, "1") != 0 && !append_length(size, batch, why))
        return false;
    if (!has_lengths(above))
        text_append(size, "%s%s", *size ? "x" : "", cell_at(cells, above->size));
    for (size_t i = 0; has_lengths(above) && i < above->length_count; i++)
        if (!append_length(size, cell_at(cells, above->lengths[i]), why))
            return false;
    return true;
}

/* ---- Finding the table ---- */

static bool next_row_fits(row_reader rows, const header *above)
{
    skip_remarks(&rows);
    text_list cells = read_row(&rows);
    char *size;
    failure does_not;
    bool fits =
        read_size(above, &cells, &size, &does_not) && size && strspn(size, "0123456789[(") > 0;
    free(size);
    text_list_free(&cells);
    return fits;
}

typedef enum { NO_HEADER, LACKING_HEADER, WHOLE_HEADER } likeness;

/* How much the first row looks like a header. "# M N K" may be just a comment, and "Shape" a title,
 * so those count only if the next row holds a size. */
static likeness likeness_of(row_reader rows, const char *size_names)
{
    bool is_remark = is_comment(rows);
    text_list cells = read_row(&rows);
    header found = as_header(&cells, size_names);
    bool is_prose = is_remark || rows.separator == ' ';
    bool is_whole = has_lengths(&found) ? !is_prose || next_row_fits(rows, &found)
                                        : found.size != ABSENT && !is_prose && !found.has_numbers &&
                                              next_row_fits(rows, &found);
    bool is_lacking = found.missing && found.found > 1 && !is_remark;
    header_free(&found);
    text_list_free(&cells);
    return is_whole ? WHOLE_HEADER : is_lacking ? LACKING_HEADER : NO_HEADER;
}

static bool starts_with_size(const char *line)
{
    char *word = text_format("%.*s", (int)strcspn(line, " \t,;_n#\r\n"), line);
    shape pair[2];
    bool is_pair;
    failure is_not;
    bool is_size = shape_parse_pair(word, pair, &is_pair, &is_not) &&
                   (pair[0].axes > 1 || strlen(word) == strcspn(line, "\r\n"));
    free(word);
    return is_size;
}

/* Finds the header's line and separator, stopping at the first line that starts with a size. If no
 * header is complete, it takes one that lacks some lengths, so that the error can name them. */
static bool find_header(const char *text, const char *size_names, row_reader *found)
{
    likeness best = NO_HEADER;
    for (row_reader rows = {.at = text, .line = 1};
         best != WHOLE_HEADER && *rows.at && rows.line <= MOST_LINES_ABOVE_HEADER &&
         !starts_with_size(rows.at);
         skip_line(&rows)) {
        size_t length = strcspn(rows.at, "\r\n");
        bool is_one_word = strcspn(rows.at, SEPARATORS) >= length;
        for (const char *each = SEPARATORS; (rows.separator = *each); each++) {
            likeness own = is_one_word || memchr(rows.at, *each, length)
                               ? likeness_of(rows, size_names)
                               : NO_HEADER;
            *found = own > best ? rows : *found;
            best = own > best ? own : best;
        }
    }
    return best != NO_HEADER;
}

bool shape_table_is_meant(const char *text, const char *size_names)
{
    row_reader rows = {0};
    return find_header(text, size_names, &rows);
}

/* ---- Reading it ---- */

static bool take_row(const header *above, const text_list *cells, char separator,
                     const size_receiver *to, failure *why)
{
    const char *name = cell_at(cells, above->name);
    char *size = NULL;
    bool ok = check_width(above, cells, separator, why) && read_size(above, cells, &size, why) &&
              to->take(to->context, size, *name ? name : NULL, why);
    free(size);
    return ok;
}

static bool take_header(header *current, const text_list *cells, const char *path,
                        const size_receiver *to, failure *why)
{
    header_free(current);
    *current = as_header(cells, to->size_names);
    if (!has_lengths(current) && current->size == ABSENT)
        return fail(why, "the header has no column for %s", current->missing);
    if (current->ignored)
        text_list_take(to->warnings, text_format("%s: these columns are ignored: %.200s", path,
                                                 current->ignored));
    return true;
}

bool shape_table_read(const char *path, const char *text, const size_receiver *to, size_t *count,
                      failure *why)
{
    row_reader rows = {0};
    header current = {0};
    bool ok = find_header(text, to->size_names, &rows);
    for (; ok && *rows.at; skip_remarks(&rows)) {
        size_t line = rows.line;
        bool is_header =
            likeness_of(rows, to->size_names) != NO_HEADER; /* of a further table too */
        text_list cells = read_row(&rows);
        *count += !is_header;
        ok = rows.is_unclosed ? fail(why, "a quote is never closed")
             : is_header      ? take_header(&current, &cells, path, to, why)
                              : take_row(&current, &cells, rows.separator, to, why);
        ok = ok || fail_at(why, "%s:%zu", path, line);
        text_list_free(&cells);
    }
    header_free(&current);
    return ok;
}

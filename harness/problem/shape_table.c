#include "harness/problem/shape_table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/rows.h"
#include "harness/problem/shape.h"

enum { MOST_LINES_ABOVE_HEADER = 100, ABSENT = -1 };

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
        char *bare = text_format("%.*s", (int)strcspn(title, "(["), title); /* as in "M (rows)" */
        int *column = column_for(&self, &names, text_trim(bare));
        free(bare);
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
    return self->found > 0 && self->found == self->length_count;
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
        bool is_group = is_length_column(above, i) && separator == ',' && strlen(cell) == 3 &&
                        length_is_cut_off(cell);
        if (i >= above->width && *cell == '#')
            break;
        if (is_group || (i >= above->width && *cell))
            return fail(why, "the row has more cells than the header; give every column a title, "
                             "and put a number that has commas or spaces in quotes");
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
    while (*rows.at && (rows_at_blank(rows) || rows_at_comment(rows)))
        rows_skip_line(&rows);
    text_list cells = rows_read(&rows);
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
    bool is_remark = rows_at_comment(rows);
    text_list cells = rows_read(&rows);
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
         rows_skip_line(&rows)) {
        size_t length = strcspn(rows.at, "\r\n");
        bool is_one_word = strcspn(rows.at, ROW_SEPARATORS) >= length;
        for (const char *each = ROW_SEPARATORS; (rows.separator = *each); each++) {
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

typedef struct {
    const char *path;
    const size_receiver *to;
    row_reader rows;
    header current;
    bool is_header_commented, has_doubted;
    size_t count;
} table_reader;

/* A row with no lengths at all is a section's title. */
static bool take_row(table_reader *self, const text_list *cells, failure *why)
{
    const header *above = &self->current;
    bool is_title = has_lengths(above) && !isdigit((unsigned char)*cells->items[0]);
    for (size_t i = 0; i < above->length_count; i++)
        is_title &= !*cell_at(cells, above->lengths[i]);
    if (is_title)
        return true;

    const char *name = cell_at(cells, above->name);
    char *size = NULL;
    bool ok = check_width(above, cells, self->rows.separator, why) &&
              read_size(above, cells, &size, why) &&
              self->to->take(self->to->context, size, *name ? name : NULL, why);
    free(size);
    self->count++;
    return ok;
}

static bool take_header(table_reader *self, const text_list *cells, failure *why)
{
    header found = as_header(cells, self->to->size_names);
    if (found.ignored)
        text_list_take(self->to->warnings, text_format("%s: these columns are ignored: %.200s",
                                                       self->path, found.ignored));
    bool ok = has_lengths(&found) || found.size != ABSENT ||
              fail(why, "the header has no column for %s", found.missing);
    header_free(&found);
    found.missing = found.ignored = NULL;
    self->current = found;
    return ok;
}

/* A comment that is as wide as the table may be a row, whose first cell is "#1" or "#N/A". */
static void skip_comment(table_reader *self)
{
    row_reader ahead = self->rows;
    text_list cells = rows_read(&ahead);
    if (cells.count == self->current.width && cells.count > 1 && ahead.separator != ' ' &&
        !self->has_doubted) {
        text_list_take(self->to->warnings,
                       text_format("%s:%zu starts with #, so it is skipped as a comment",
                                   self->path, self->rows.line));
        self->has_doubted = true;
    }
    text_list_free(&cells);
    rows_skip_line(&self->rows);
}

/* One table may follow another. Its header may be in a comment only if the first one's is. */
static bool take_line(table_reader *self, failure *why)
{
    bool is_first = self->current.width == 0, is_comment = rows_at_comment(self->rows);
    bool is_header = (is_first || !is_comment || self->is_header_commented) &&
                     likeness_of(self->rows, self->to->size_names) != NO_HEADER;
    self->is_header_commented |= is_first && is_comment;
    if (!is_header && is_comment) {
        skip_comment(self);
        return true;
    }
    bool is_blank = rows_at_blank(self->rows);
    text_list cells = rows_read(&self->rows);
    bool ok = self->rows.is_unclosed ? fail(why, "a quote is never closed")
              : is_header            ? take_header(self, &cells, why)
                                     : is_blank || take_row(self, &cells, why);
    text_list_free(&cells);
    return ok;
}

bool shape_table_read(const char *path, const char *text, const size_receiver *to, size_t *count,
                      failure *why)
{
    table_reader self = {.path = path, .to = to};
    bool ok = find_header(text, to->size_names, &self.rows);
    while (ok && *self.rows.at) {
        size_t line = self.rows.line;
        ok = take_line(&self, why) || fail_at(why, "%s:%zu", path, line);
    }
    *count += self.count;
    return ok;
}

#include "harness/report/grid.h"

#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"

/* A text column may shrink to ROOMY_TEXT to make room for an optional column, and to NARROWEST_TEXT
 * if the table still does not fit. */
enum { ROOMY_TEXT = 28, NARROWEST_TEXT = 8, GAP = 2 };

grid grid_start(const char *alignment, const char *headings)
{
    grid table = {.alignment = alignment};
    text_list names = text_split(headings, "|");
    for (size_t i = 0; i < names.count; i++)
        grid_add(&table, TONE_QUIET, names.items[i]);
    text_list_free(&names);
    return table;
}

void grid_add(grid *self, page_tone tone, const char *text)
{
    self->cells = grow(self->cells, self->count, sizeof *self->cells);
    self->cells[self->count++] = (grid_cell){printable(text), tone};
}

void grid_take(grid *self, page_tone tone, char *text)
{
    grid_add(self, tone, text);
    free(text);
}

void grid_end_row(grid *self)
{
    while (self->count % strlen(self->alignment))
        grid_add(self, TONE_PLAIN, "");
}

/* The width of each column, or 0 for one that has nothing but its heading. */
static size_t *column_widths(const grid *table, size_t columns)
{
    size_t *widths = allocate(columns, sizeof *widths);
    for (size_t i = table->count; i-- > 0;) {
        size_t width = display_width(table->cells[i].text), *widest = &widths[i % columns];
        if (width > *widest && (i >= columns || *widest > 0))
            *widest = width;
    }
    return widths;
}

/* ---- In a terminal ---- */

static size_t at_most(size_t width, size_t limit)
{
    return width < limit ? width : limit;
}

static size_t width_on_two_lines(const char *heading)
{
    size_t whole = strlen(heading), best = whole;
    for (size_t i = 0; i < whole; i++)
        if (heading[i] == ' ')
            best = at_most(i > whole - i - 1 ? i : whole - i - 1, best);
    return best;
}

static size_t total_width(const grid *table, const size_t *widths, size_t text_limit)
{
    size_t total = 0;
    for (size_t i = 0; table->alignment[i]; i++)
        if (widths[i])
            total += GAP + at_most(widths[i], table->alignment[i] == 'l' ? text_limit : SIZE_MAX);
    return total;
}

static void drop_optional(const grid *table, size_t *widths, size_t room)
{
    size_t columns = strlen(table->alignment), *kept = allocate(columns, sizeof *kept);
    text_list optional = text_split(table->optional ? table->optional : "|", "|");
    for (size_t i = 0; i < columns; i++)
        if (*table->cells[i].text && text_list_has(&optional, table->cells[i].text))
            kept[i] = widths[i], widths[i] = 0;
    for (size_t place = 0; place < optional.count; place++)
        for (size_t i = 0; i < columns; i++)
            if (kept[i] && strcmp(table->cells[i].text, optional.items[place]) == 0 &&
                total_width(table, widths, ROOMY_TEXT) + GAP + kept[i] <= room)
                widths[i] = kept[i];
    text_list_free(&optional);
    free(kept);
}

/* Shrinks `widths` to fit in `room`. On entry, they allow for each heading on one line. */
static void fit_widths(const grid *table, size_t *widths, size_t room)
{
    size_t columns = strlen(table->alignment), limit = room;
    if (total_width(table, widths, SIZE_MAX) <= room)
        return;
    for (size_t i = 0; i < columns; i++) {
        widths[i] = widths[i] ? width_on_two_lines(table->cells[i].text) : 0;
        for (size_t cell = columns + i; cell < table->count; cell += columns)
            if (display_width(table->cells[cell].text) > widths[i])
                widths[i] = display_width(table->cells[cell].text);
    }
    drop_optional(table, widths, room);
    while (limit > NARROWEST_TEXT && total_width(table, widths, limit) > room)
        limit--;
    for (size_t i = 0; i < columns; i++)
        widths[i] = at_most(widths[i], table->alignment[i] == 'l' ? limit : SIZE_MAX);
}

static void write_terminal_line(const page *out, const grid_cell *row, const char *alignment,
                                const size_t *widths, const char *const *texts)
{
    size_t spaces = 0; /* held back until more text follows, so that no line ends in them */
    for (size_t i = 0; alignment[i]; i++) {
        if (!widths[i])
            continue;
        size_t padding = widths[i] - at_most(display_width(texts[i]), widths[i]);
        spaces += GAP + (alignment[i] == 'r' ? padding : 0);
        if (*texts[i]) {
            fprintf(out->stream, "%*s", (int)spaces, "");
            write_toned_text(out->stream, out->markup, row[i].tone, texts[i]);
            spaces = 0;
        }
        spaces += alignment[i] == 'r' ? 0 : padding;
    }
    fputc('\n', out->stream);
}

/* Wrapped headings are aligned at the bottom, and other cells at the top. */
static void write_terminal_row(const page *out, const grid_cell *row, const char *alignment,
                               const size_t *widths, bool heading)
{
    size_t columns = strlen(alignment), height = 1;
    text_list *lines = allocate(columns, sizeof *lines);
    const char **texts = allocate(columns, sizeof *texts);
    for (size_t i = 0; i < columns; i++) {
        lines[i] = wrapped_lines(widths[i] ? row[i].text : "", widths[i], true);
        height = lines[i].count > height ? lines[i].count : height;
    }
    for (size_t line = 0; line < height; line++) {
        for (size_t i = 0; i < columns; i++) {
            size_t first = heading ? height - lines[i].count : 0;
            texts[i] =
                line >= first && line - first < lines[i].count ? lines[i].items[line - first] : "";
        }
        write_terminal_line(out, row, alignment, widths, texts);
    }
    for (size_t i = 0; i < columns; i++)
        text_list_free(&lines[i]);
    free(texts);
    free(lines);
}

/* ---- As markup ---- */

static void write_markdown_row(const page *out, const grid_cell *row, const char *alignment,
                               const size_t *widths, bool heading)
{
    for (size_t i = 0; alignment[i]; i++)
        if (widths[i]) {
            fputs("| ", out->stream);
            write_toned_text(out->stream, out->markup, row[i].tone, row[i].text);
            fputc(' ', out->stream);
        }
    fputs("|\n", out->stream);
    if (!heading)
        return;
    for (size_t i = 0; alignment[i]; i++)
        if (widths[i])
            fputs(alignment[i] == 'r' ? "| ---: " : "| --- ", out->stream);
    fputs("|\n", out->stream);
}

static void write_html_row(const page *out, const grid_cell *row, const char *alignment,
                           const size_t *widths, bool heading)
{
    const char *tag = heading ? "th" : "td";
    fputs("<tr>", out->stream);
    for (size_t i = 0; alignment[i]; i++)
        if (widths[i]) {
            fprintf(out->stream, "<%s class=\"%c %s\">", tag, alignment[i],
                    tone_class(row[i].tone));
            write_toned_text(out->stream, out->markup, row[i].tone, row[i].text);
            fprintf(out->stream, "</%s>", tag);
        }
    fputs("</tr>\n", out->stream);
}

static void write_grid(page *out, const grid *table, size_t columns)
{
    size_t *widths = column_widths(table, columns);
    if (page_is_terminal(out))
        fit_widths(table, widths, out->width);
    bool html = out->markup == MARKUP_HTML;
    page_start_block(out);
    fputs(html ? "<table>\n" : "", out->stream);
    /* A table of names and values has no headings, but Markdown needs a heading row anyway. */
    bool headless = !*table->cells->text && out->markup != MARKUP_MARKDOWN;
    for (size_t i = headless ? columns : 0; i < table->count; i += columns)
        if (html)
            write_html_row(out, table->cells + i, table->alignment, widths, i == 0);
        else if (page_is_terminal(out))
            write_terminal_row(out, table->cells + i, table->alignment, widths, i == 0);
        else
            write_markdown_row(out, table->cells + i, table->alignment, widths, i == 0);
    fputs(html ? "</table>\n" : "", out->stream);
    free(widths);
}

void page_grid(page *out, grid *table)
{
    size_t columns = strlen(table->alignment);
    grid_end_row(table);
    if (table->count > columns)
        write_grid(out, table, columns);
    for (size_t i = 0; i < table->count; i++)
        free(table->cells[i].text);
    free(table->cells);
    *table = (grid){0};
}

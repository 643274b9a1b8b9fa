#include "harness/report/page.h"

#include <ctype.h>
#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/base/utf8.h"

enum { PAGE_WIDTH = 100, INDENT = 2 };

static const struct {
    const char *terminal, *html_class;
} tones[] = {
    [TONE_PLAIN] = {"0", "plain"},      [TONE_STRONG] = {"1", "strong"},
    [TONE_QUIET] = {"2", "quiet"},      [TONE_GOOD] = {"32", "good"},
    [TONE_WARNING] = {"33", "warning"}, [TONE_BAD] = {"1;31", "bad"},
};

size_t display_width(const char *text)
{
    /* The program keeps the C locale, for its numbers' sake, and widths need a Unicode one. */
    static locale_t unicode;
    if (!unicode)
        unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t usual = uselocale(unicode);
    size_t width = 0;
    while (*text) {
        wchar_t character;
        int length = mbtowc(&character, text, MB_CUR_MAX);
        int columns = length > 0 ? wcwidth(character) : 1;
        width += columns < 0 ? 1 : (size_t)columns;
        text += length > 0 ? length : 1;
    }
    uselocale(usual);
    return width;
}

static char *printable(const char *text)
{
    char *copy = text_copy(text ? text : "");
    for (char *at = copy; (at = strpbrk(at, "\t\n"));)
        *at = ' ';
    utf8_make_printable(copy);
    return copy;
}

void write_xml_text(FILE *stream, const char *text)
{
    char *clean = printable(text);
    for (char *at = clean; *at; at++) {
        /* U+FFFE and U+FFFF are valid UTF-8, but not XML. They become U+FFFD. */
        if (strncmp(at, "\xef\xbf\xbe", 3) == 0 || strncmp(at, "\xef\xbf\xbf", 3) == 0)
            at[2] = '\xbd';
        const char *entity = *at == '<'   ? "&lt;"
                             : *at == '>' ? "&gt;"
                             : *at == '&' ? "&amp;"
                             : *at == '"' ? "&quot;"
                                          : NULL;
        if (entity)
            fputs(entity, stream);
        else
            fputc(*at, stream);
    }
    free(clean);
}

static void write_markdown_text(FILE *stream, const char *text)
{
    for (const char *at = text; *at; at++) {
        bool in_word = at > text && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
        if (*at == '<' || *at == '>' || *at == '&')
            fputs(*at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;", stream);
        else if (strchr("\\`*[]|~$", *at) || (strchr("_#", *at) && !in_word) ||
                 (strchr("+-", *at) && at == text && at[1] == ' '))
            fprintf(stream, "\\%c", *at);
        else
            fputc(*at, stream);
    }
}

/* `text` is printable. */
static void write_text(const page *self, page_tone tone, const char *text)
{
    if (self->markup == MARKUP_HTML) {
        write_xml_text(self->stream, text);
    } else if (self->markup == MARKUP_MARKDOWN) {
        const char *mark = tone == TONE_BAD && *text ? "**" : "";
        fputs(mark, self->stream);
        write_markdown_text(self->stream, text);
        fputs(mark, self->stream);
    } else if (self->markup == MARKUP_COLOUR && tone != TONE_PLAIN && *text) {
        fprintf(self->stream, "\033[%sm%s\033[0m", tones[tone].terminal, text);
    } else {
        fputs(text, self->stream);
    }
}

static bool is_terminal(const page *self)
{
    return self->markup == MARKUP_PLAIN || self->markup == MARKUP_COLOUR;
}

void page_gap(page *self)
{
    self->gap_due = self->markup != MARKUP_HTML;
}

static void start_block(page *self)
{
    if (self->started && (self->gap_due || self->markup == MARKUP_MARKDOWN))
        fputc('\n', self->stream);
    self->started = true;
    self->gap_due = false;
}

__attribute__((format(printf, 1, 0))) static char *formatted(const char *format, va_list arguments)
{
    char *text;
    return allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

void page_heading(page *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *raw = formatted(format, arguments), *text = printable(raw);
    va_end(arguments);

    bool html = self->markup == MARKUP_HTML;
    page_gap(self);
    start_block(self);
    fputs(html ? "<h3>" : is_terminal(self) ? "" : "### ", self->stream);
    write_text(self, TONE_STRONG, text);
    fputs(html ? "</h3>\n" : "\n", self->stream);
    free(text);
    free(raw);
}

/* Breaks lines at spaces. A word longer than a line stays whole. */
static void write_wrapped(const page *self, page_tone tone, char *text, int indent)
{
    for (int margin = indent; *text; margin = indent + INDENT) {
        char *end = text + strlen(text), *limit = text + strnlen(text, PAGE_WIDTH - (size_t)margin);
        if (limit < end) {
            char *space = memrchr(text, ' ', (size_t)(limit - text) + 1);
            end = space ? space : strchrnul(limit, ' ');
        }
        char *rest = end + strspn(end, " ");
        *end = '\0';
        fprintf(self->stream, "%*s", margin, "");
        write_text(self, tone, text);
        fputc('\n', self->stream);
        text = rest;
    }
}

void page_note(page *self, page_tone tone, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *raw = formatted(format, arguments);
    va_end(arguments);

    start_block(self);
    if (self->markup == MARKUP_HTML)
        fprintf(self->stream, "<p class=\"%s\">", tones[tone].html_class);
    /* A note of several lines, such as a compiler's, keeps them. */
    text_list lines = text_split(text_trim(raw), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *line = printable(lines.items[i]);
        if (is_terminal(self)) {
            write_wrapped(self, tone, line, i ? 2 * INDENT : INDENT);
        } else {
            fputs(i ? "<br>" : "", self->stream);
            write_text(self, tone, line);
        }
        free(line);
    }
    fputs(self->markup == MARKUP_HTML ? "</p>\n" : is_terminal(self) ? "" : "\n", self->stream);
    text_list_free(&lines);
    free(raw);
}

void page_command(page *self, const char *command)
{
    char *text = printable(command);
    start_block(self);
    if (!is_terminal(self)) {
        fputs("<pre>", self->stream);
        write_xml_text(self->stream, text);
        fputs("</pre>\n", self->stream);
    } else {
        fprintf(self->stream, "    %s\n", text);
    }
    free(text);
}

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

static void write_terminal_row(const page *self, const grid_cell *row, const char *alignment,
                               const size_t *widths)
{
    size_t spaces = 0; /* held back until more text follows, so that no line ends in them */
    for (size_t i = 0; alignment[i]; i++) {
        if (!widths[i])
            continue;
        size_t padding = widths[i] - display_width(row[i].text);
        spaces += INDENT + (alignment[i] == 'r' ? padding : 0);
        if (*row[i].text) {
            fprintf(self->stream, "%*s", (int)spaces, "");
            write_text(self, row[i].tone, row[i].text);
            spaces = 0;
        }
        spaces += alignment[i] == 'r' ? 0 : padding;
    }
    fputc('\n', self->stream);
}

static void write_markdown_row(const page *self, const grid_cell *row, const char *alignment,
                               const size_t *widths, bool heading)
{
    for (size_t i = 0; alignment[i]; i++)
        if (widths[i]) {
            fputs("| ", self->stream);
            write_text(self, row[i].tone, row[i].text);
            fputc(' ', self->stream);
        }
    fputs("|\n", self->stream);
    if (!heading)
        return;
    for (size_t i = 0; alignment[i]; i++)
        if (widths[i])
            fputs(alignment[i] == 'r' ? "| ---: " : "| --- ", self->stream);
    fputs("|\n", self->stream);
}

static void write_html_row(const page *self, const grid_cell *row, const char *alignment,
                           const size_t *widths, bool heading)
{
    const char *tag = heading ? "th" : "td";
    fputs("<tr>", self->stream);
    for (size_t i = 0; alignment[i]; i++)
        if (widths[i]) {
            fprintf(self->stream, "<%s class=\"%c %s\">", tag, alignment[i],
                    tones[row[i].tone].html_class);
            write_text(self, row[i].tone, row[i].text);
            fprintf(self->stream, "</%s>", tag);
        }
    fputs("</tr>\n", self->stream);
}

static void write_grid(page *self, const grid *table, size_t columns)
{
    size_t *widths = column_widths(table, columns);
    bool html = self->markup == MARKUP_HTML;
    start_block(self);
    fputs(html ? "<table>\n" : "", self->stream);
    /* A table of facts has no headings, but Markdown cannot do without their row. */
    bool headless = !*table->cells->text && self->markup != MARKUP_MARKDOWN;
    for (size_t i = headless ? columns : 0; i < table->count; i += columns)
        if (html)
            write_html_row(self, table->cells + i, table->alignment, widths, i == 0);
        else if (is_terminal(self))
            write_terminal_row(self, table->cells + i, table->alignment, widths);
        else
            write_markdown_row(self, table->cells + i, table->alignment, widths, i == 0);
    fputs(html ? "</table>\n" : "", self->stream);
    free(widths);
}

void page_grid(page *self, grid *table)
{
    size_t columns = strlen(table->alignment);
    grid_end_row(table);
    if (table->count > columns)
        write_grid(self, table, columns);
    for (size_t i = 0; i < table->count; i++)
        free(table->cells[i].text);
    free(table->cells);
    *table = (grid){0};
}

#include "harness/report/page.h"

#include <stdarg.h>
#include <stdlib.h>

#include "harness/base/memory.h"

enum { WIDEST_PROSE = 100 };

page page_for(FILE *stream, output_format format, terminal shown_on)
{
    return (page){.stream = stream,
                  .markup = format == FORMAT_HTML       ? MARKUP_HTML
                            : format == FORMAT_MARKDOWN ? MARKUP_MARKDOWN
                            : shown_on.has_colour       ? MARKUP_COLOUR
                                                        : MARKUP_PLAIN,
                  .is_file = shown_on.columns == 0,
                  .width = shown_on.columns ? shown_on.columns : USUAL_COLUMNS};
}

bool page_is_terminal(const page *self)
{
    return self->markup == MARKUP_PLAIN || self->markup == MARKUP_COLOUR;
}

void page_gap(page *self)
{
    self->gap_due = self->markup != MARKUP_HTML;
}

void page_start_block(page *self)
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

/* The lines after the first are indented once more. */
static void write_wrapped(const page *self, page_tone tone, const char *text, size_t indent)
{
    size_t width = (self->width < WIDEST_PROSE ? self->width : WIDEST_PROSE) - indent;
    if (self->is_file && tone == TONE_BAD) /* so that grep finds a failure's reason in a log */
        width = display_width(text);
    text_list lines =
        wrapped_lines(text, display_width(text) > width ? width - PAGE_INDENT : width, false);
    for (size_t i = 0; i < lines.count; i++) {
        fprintf(self->stream, "%*s", (int)indent + (i ? PAGE_INDENT : 0), "");
        write_toned_text(self->stream, self->markup, tone, lines.items[i]);
        fputc('\n', self->stream);
    }
    text_list_free(&lines);
}

void page_heading(page *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *raw = formatted(format, arguments), *text = printable(raw);
    va_end(arguments);

    bool html = self->markup == MARKUP_HTML;
    page_gap(self);
    page_start_block(self);
    if (page_is_terminal(self)) {
        write_wrapped(self, TONE_STRONG, text, 0);
    } else {
        fputs(html ? "<h3>" : "### ", self->stream);
        write_toned_text(self->stream, self->markup, TONE_STRONG, text);
        fputs(html ? "</h3>\n" : "\n", self->stream);
    }
    free(text);
    free(raw);
}

void page_note(page *self, page_tone tone, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *raw = formatted(format, arguments);
    va_end(arguments);

    page_start_block(self);
    if (self->markup == MARKUP_HTML)
        fprintf(self->stream, "<p class=\"%s\">", tone_class(tone));
    /* A note of several lines, such as a compiler's, keeps them. */
    text_list lines = text_split(text_trim(raw), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *line = printable(lines.items[i]);
        if (page_is_terminal(self)) {
            write_wrapped(self, tone, line, i ? 2 * PAGE_INDENT : PAGE_INDENT);
        } else {
            fputs(i ? "<br>" : "", self->stream);
            write_toned_text(self->stream, self->markup, tone, line);
        }
        free(line);
    }
    fputs(self->markup == MARKUP_HTML ? "</p>\n"
          : page_is_terminal(self)    ? ""
                                      : "\n",
          self->stream);
    text_list_free(&lines);
    free(raw);
}

void page_command(page *self, const char *command)
{
    char *text = printable(command);
    page_start_block(self);
    if (!page_is_terminal(self)) {
        fputs("<pre>", self->stream);
        write_xml_text(self->stream, text);
        fputs("</pre>\n", self->stream);
    } else {
        fprintf(self->stream, "    %s\n", text);
    }
    free(text);
}

void page_section(page *self, const char *heading)
{
    if (self->markup != MARKUP_HTML) {
        page_heading(self, "%s", heading);
        return;
    }
    text_list_add(&self->sections, heading);
    fprintf(self->stream, "<h2 id=\"section-%zu\">", self->sections.count);
    write_xml_text(self->stream, heading);
    fputs("</h2>\n", self->stream);
}

void page_fold(page *self, const char *summary)
{
    if (self->markup != MARKUP_HTML) {
        page_heading(self, "%s", summary);
        return;
    }
    fputs("<details><summary>", self->stream);
    write_xml_text(self->stream, summary);
    fputs("</summary>\n", self->stream);
}

void page_end_fold(page *self)
{
    fputs(self->markup == MARKUP_HTML ? "</details>\n" : "", self->stream);
}

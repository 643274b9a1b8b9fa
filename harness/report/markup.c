#include "harness/report/markup.h"

#include <ctype.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "harness/base/utf8.h"

static const struct {
    const char *terminal, *html_class;
} tones[] = {
    [TONE_PLAIN] = {"0", "plain"},      [TONE_STRONG] = {"1", "strong"},
    [TONE_QUIET] = {"2", "quiet"},      [TONE_GOOD] = {"32", "good"},
    [TONE_WARNING] = {"33", "warning"}, [TONE_BAD] = {"1;31", "bad"},
};

const char *tone_class(page_tone tone)
{
    return tones[tone].html_class;
}

/* Returns the end of as much of the text as fits in *columns, and sets that to its width. */
static const char *fit(const char *text, size_t *columns)
{
    /* tbench uses the C locale so that numbers have one format, but wcwidth needs a Unicode one. */
    static locale_t unicode;
    if (!unicode)
        unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t usual = uselocale(unicode);
    size_t width = 0;
    while (*text) {
        wchar_t character;
        int length = mbtowc(&character, text, MB_CUR_MAX);
        int own = length > 0 ? wcwidth(character) : 1;
        size_t with_it = width + (own < 0 ? 1 : (size_t)own);
        if (with_it > *columns && width > 0)
            break;
        width = with_it;
        text += length > 0 ? length : 1;
    }
    uselocale(usual);
    *columns = width;
    return text;
}

size_t display_width(const char *text)
{
    size_t columns = SIZE_MAX;
    fit(text, &columns);
    return columns;
}

text_list wrapped_lines(const char *text, size_t width, bool cuts_words)
{
    text_list lines = {0};
    while (*text) {
        const char *end = fit(text, &(size_t){width});
        const char *space = *end ? memrchr(text + 1, ' ', (size_t)(end - text)) : end;
        end = space ? space : cuts_words ? end : strchrnul(end, ' ');
        text_list_take(&lines, text_format("%.*s", (int)(end - text), text));
        text = end + strspn(end, " ");
    }
    return lines;
}

char *printable(const char *text)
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

void write_toned_text(FILE *stream, page_markup markup, page_tone tone, const char *text)
{
    if (markup == MARKUP_HTML) {
        write_xml_text(stream, text);
    } else if (markup == MARKUP_MARKDOWN) {
        const char *mark = tone == TONE_BAD && *text ? "**" : "";
        fputs(mark, stream);
        write_markdown_text(stream, text);
        fputs(mark, stream);
    } else if (markup == MARKUP_COLOUR && tone != TONE_PLAIN && *text) {
        fprintf(stream, "\033[%sm%s\033[0m", tones[tone].terminal, text);
    } else {
        fputs(text, stream);
    }
}

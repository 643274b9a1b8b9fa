#include "harness/base/utf8.h"

#include <iconv.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "harness/base/memory.h"

/* Returns the character at *text, or -1 for a byte that is not UTF-8, and moves *text past it. */
static long next_character(char **text)
{
    static _Thread_local iconv_t decoder;
    if ((unsigned char)**text < 0x80)
        return *(*text)++;
    decoder = decoder ? decoder : iconv_open("WCHAR_T", "UTF-8");
    wchar_t character;
    char *from = *text, *to = (char *)&character;
    size_t left = strnlen(from, 4), room = sizeof character;
    iconv(decoder, &from, &left, &to, &room);
    bool is_valid = room == 0 && character <= 0x10ffff;
    *text = is_valid ? from : *text + 1;
    return is_valid ? (long)character : -1;
}

char *utf8_repaired(const char *text)
{
    static const char replacement[] = "\xef\xbf\xbd";
    char *valid = allocate(strlen(text) + 1, strlen(replacement)), *end = valid;
    for (char *next = (char *)text; *next; text = next)
        end = next_character(&next) < 0 ? stpcpy(end, replacement)
                                        : mempcpy(end, text, (size_t)(next - text));
    return valid;
}

void utf8_make_printable(char *text)
{
    for (char *next = text; *next; text = next) {
        long character = next_character(&next);
        if (character < ' ' || (character >= 0x7f && character < 0xa0))
            memset(text, '?', (size_t)(next - text));
    }
}

void utf8_make_lines_printable(char *text, size_t length)
{
    for (char *end = text + length; text < end; text++) {
        char *stop = text + strcspn(text, "\t\n"), kept = *stop;
        *stop = '\0';
        utf8_make_printable(text);
        *stop = (char)(kept || stop == end ? kept : '?');
        text = stop;
    }
}

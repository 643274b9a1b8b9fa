/* Makes any bytes fit to be shown or stored as text. */
#ifndef HARNESS_BASE_UTF8_H
#define HARNESS_BASE_UTF8_H

#include <stddef.h>

/* In place: control characters and bytes that are not UTF-8 become '?'. */
void utf8_make_printable(char *text);
/* The same for `length` bytes, but it keeps tabs and newlines. text[length] must be zero. */
void utf8_make_lines_printable(char *text, size_t length);

/* A copy, in which bytes that are not UTF-8 are U+FFFD. */
char *utf8_repaired(const char *text);

#endif

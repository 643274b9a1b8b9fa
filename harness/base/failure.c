#include "harness/base/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "harness/base/utf8.h"

void failure_set(failure *why, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why->text, sizeof why->text, format, arguments);
    va_end(arguments);
    utf8_make_printable(why->text);
}

void failure_prefix(failure *why, const char *format, ...)
{
    failure cause = *why, place;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place.text, sizeof place.text, format, arguments);
    va_end(arguments);

    /* If both do not fit, the prefix is shortened, since the cause matters more. */
    int room = (int)sizeof why->text - (int)strlen(cause.text) - (int)sizeof ": ";
    failure_set(why, "%.*s: %s", room > 80 ? room : 80, place.text, cause.text);
}

/* An option's list of values, whose commas may have been meant as part of a number. */
#ifndef CLI_LISTS_H
#define CLI_LISTS_H

#include "cli/option_table.h"

/* Adds each value to `options`. If a comma is ambiguous, adds a warning under DOUBTS_KEY. */
bool lists_add(const option *row, const char *list, settings *options, failure *why);

#endif

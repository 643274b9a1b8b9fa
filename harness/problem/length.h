/* The length of an axis, and ranges of lengths, as people write them. */
#ifndef HARNESS_PROBLEM_LENGTH_H
#define HARNESS_PROBLEM_LENGTH_H

#include "harness/base/text.h"

/* Far past any memory, and far enough below 2^64 that no sum of sizes in bytes can overflow. */
#define MAX_LENGTH (UINT64_C(1) << 46)

/* "4096", "4,096", "4k", "2^12", "4.096e3" or "4096.0". k, M and G are powers of 1024. */
bool length_parse(const char *text, uint64_t least, uint64_t *length, failure *why);

/* Whether the text after a comma starts like the 024 of 1,024, as no number of its own would. */
bool length_is_cut_off(const char *text);

/* Whether a list has a comma that probably groups digits, as "16,384x64" does. */
bool length_seems_cut(const char *list);

/* Appends `text`, or if that is a range, its members: "64..1024" doubles and "100..1000+100"
 * steps. The list may grow to `limit` items. */
bool range_expand(const char *text, size_t limit, text_list *list, failure *why);

#endif

/* Strings, and lists of them. The caller frees a returned `char *`, unless it is made in place. */
#ifndef HARNESS_BASE_TEXT_H
#define HARNESS_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "harness/base/failure.h"

typedef struct {
    char **items;
    size_t count;
} text_list;

char *text_copy(const char *text); /* NULL stays NULL */
__attribute__((format(printf, 1, 2))) char *text_format(const char *format, ...);
/* Extends *text, which is NULL or allocated. */
__attribute__((format(printf, 2, 3))) void text_append(char **text, const char *format, ...);
char *text_replace(const char *text, const char *old, const char *replacement);
char *text_for_shell(const char *word); /* quoted, where a shell would need that */
char *text_of_number(double value);     /* reads back as the same double */
char *text_of_bytes(double bytes);      /* "1.5 GiB" */
/* Extends a shell command by " --key value". */
void text_add_option(char **command, const char *key, const char *value);

char *text_lower(char *text); /* in place */
char *text_trim(char *text);  /* in place; returns a pointer into `text` */

/* Mixes `length` bytes of text into the hash `digest`, and returns the new hash. */
uint64_t text_digest(uint64_t digest, const char *text, size_t length);

bool text_equal(const char *a, const char *b);             /* ignores letter case */
bool text_ends_with(const char *text, const char *suffix); /* likewise */
bool text_is_among(const char *word, const char *words);   /* likewise; `words` is "a b c" */

bool text_to_whole(const char *text, uint64_t least, uint64_t most, uint64_t *value, failure *why);
bool text_to_real(const char *text, double *value, failure *why);      /* finite */
bool text_to_seconds(const char *text, double *seconds, failure *why); /* "0.5", "100ms", "2 min" */

/* Finds `word` among `names`. The failure suggests a name that is near, or else lists them all. */
bool text_choose(const char *kind, const char *word, const char *const *names, size_t count,
                 size_t *index, failure *why);

/* The same among a list's items. It points *word at the item. */
bool text_list_choose(const char *kind, const text_list *list, const char **word, failure *why);

void text_list_add(text_list *list, const char *text); /* copies it */
void text_list_take(text_list *list, char *text);      /* owns it from now on */
bool text_list_has(const text_list *list, const char *text);
text_list text_split(const char *text, const char *separators); /* trimmed; keeps empty items */
text_list text_split_list(const char *text); /* likewise, at the commas outside brackets */
/* The length of the first line, with its line end of whatever style. */
size_t text_line_length(const char *text);
char *text_join(const char *const *items, size_t count, const char *separator);
void text_list_free(text_list *list);

#endif

/* Options by name, each with the values it was given, in the order of their first mention.
 * The command line, a run of a suite and a problem's text all come down to this. */
#ifndef HARNESS_BASE_SETTINGS_H
#define HARNESS_BASE_SETTINGS_H

#include "harness/base/text.h"

typedef struct {
    char *key;
    text_list values;
} setting;

typedef struct {
    setting *items;
    size_t count;
} settings;

void settings_add(settings *self, const char *key, const char *value);
void settings_set(settings *self, const char *key, const char *value); /* in place of the others */
void settings_copy_key(settings *to, const settings *from, const char *key); /* adds its values */
void settings_remove(settings *self, const char *key);
/* Gives `self` every key of `other`, with the values of `other` alone. */
void settings_override(settings *self, const settings *other);

const text_list *settings_all(const settings *self, const char *key); /* empty if not given */
const char *settings_get(const settings *self, const char *key);      /* the last value, or NULL */

/* Whether they have the same keys, with the same last values. */
bool settings_equal(const settings *a, const settings *b);

/* Extends a shell command by each value of that key. */
void settings_spell(const settings *self, const char *key, char **command);

/* These leave `value` as it is if the key was not given. Their errors start with "--key: ". */
bool settings_whole(const settings *self, const char *key, uint64_t least, uint64_t most,
                    uint64_t *value, failure *why);
bool settings_real(const settings *self, const char *key, double *value, failure *why);

/* "3%" as 0.03; NAN if the key was not given. */
bool settings_percentage(const settings *self, const char *key, double *share, failure *why);

/* Gathers an option's "a=1", "2", "b=3", as the commas have split them, by name. */
bool settings_gather(const settings *self, const char *key, settings *named, failure *why);

/* The cross product: how many ways there are to pick one value for each key, and one such way.
 * The last key varies fastest. */
double settings_combinations(const settings *self);
settings settings_combination(const settings *self, size_t index);

void settings_free(settings *self);

#endif

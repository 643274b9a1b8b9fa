/* Options by name, each with its values, in the order in which the names first appeared. The
 * command line, a suite's run and a problem's text are all parsed into this. */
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
void settings_set(settings *self, const char *key, const char *value); /* replaces its values */
void settings_copy_key(settings *to, const settings *from, const char *key); /* adds its values */
void settings_remove(settings *self, const char *key);
/* Copies every key of `other`, replacing any values that `self` had for that key. */
void settings_override(settings *self, const settings *other);

const text_list *settings_all(const settings *self, const char *key); /* empty if not given */
const char *settings_get(const settings *self, const char *key);      /* the last value, or NULL */

/* Whether they have the same keys, with the same last values. */
bool settings_equal(const settings *a, const settings *b);

/* Appends " --key VALUE" to a shell command, for each value of the key. */
void settings_spell(const settings *self, const char *key, char **command);

/* These leave `value` as it is if the key was not given. Their errors start with "--key: ". */
bool settings_whole(const settings *self, const char *key, uint64_t least, uint64_t most,
                    uint64_t *value, failure *why);
bool settings_real(const settings *self, const char *key, double *value, failure *why);

/* "3%" as 0.03; NAN if the key was not given. */
bool settings_percentage(const settings *self, const char *key, double *share, failure *why);

/* Groups the values of a NAME=V1,V2 option by name: "a=1", "2", "b=3" gives a: 1, 2 and b: 3. */
bool settings_gather(const settings *self, const char *key, settings *named, failure *why);

/* The cross product: how many ways there are to pick one value for each key, and one such way.
 * The last key varies fastest. */
double settings_combinations(const settings *self);
settings settings_combination(const settings *self, size_t index);

void settings_free(settings *self);

#endif

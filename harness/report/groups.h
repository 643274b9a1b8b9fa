/* Sorting results into groups by a key, in the order in which the keys first appear. */
#ifndef HARNESS_REPORT_GROUPS_H
#define HARNESS_REPORT_GROUPS_H

#include "harness/report/report.h"

static inline const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* Both return false for NULL. */
static inline bool result_has_run(const result *self)
{
    return self && (self->status == STATUS_OK || status_is_failure(self->status));
}

static inline bool result_is_timed(const result *self)
{
    return self && self->status == STATUS_OK && self->seconds.value > 0;
}

/* Whether a result's rate is shown in FLOP/s and not in GB/s. That is so for any product with a K,
 * however thin, and for other work with at least one FLOP per byte. */
static inline bool result_counts_in_flops(const result *self)
{
    return self->flops > 0 && (self->k > 0 || !(self->flops < self->bytes));
}

/* A result, with where it comes from. */
typedef struct {
    const result *result;
    const report *report;
    size_t run; /* which of several runs, where that matters */
} entry;

typedef struct {
    char *key;
    entry *entries;
    size_t count;
} group;

typedef struct {
    group *items;
    size_t count;
    void *index;
} group_list;

/* An entry's key, allocated, or NULL to leave the entry out. */
typedef char *group_key(const entry *item);

void group_add(group *self, entry item);
void group_add_report(group *self, const report *source, size_t run);
void group_free(group *self);

/* The index of the group with this key, which is made if it is new. Takes ownership of `key`. */
size_t groups_place(group_list *self, char *key);
/* Counts the key, and returns how often it was counted before. Takes ownership of `key`. */
size_t groups_tally(group_list *self, char *key);
group_list groups_of(const group *all, group_key *key);
void groups_free(group_list *self);

/* Keys that also serve as titles. */
char *key_work(const entry *item);              /* the problem */
char *key_problem(const entry *item);           /* the problem and its name */
char *key_timed_problem(const entry *item);     /* the same, of a timed result only */
char *key_name(const entry *item);              /* the variant's name */
char *key_variant(const entry *item);           /* with its parameters */
char *key_versioned_variant(const entry *item); /* and with a library's version */

#endif

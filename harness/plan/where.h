/* --where: C expressions that say which combinations of defines and parameters to keep. */
#ifndef HARNESS_PLAN_WHERE_H
#define HARNESS_PLAN_WHERE_H

#include "harness/base/settings.h"
#include "harness/load/compiler.h"

typedef struct {
    text_list names; /* that it mentions */
    int (*holds)(const long *values);
} where_clause;

typedef struct {
    where_clause *clauses;
    size_t count;
} where_filter;

bool where_add(where_filter *self, const char *expression, const compiler *cc, failure *why);
void where_free(where_filter *self);

/* Whether every clause holds. A clause with a name that `values` lacks is skipped. A division by
 * zero makes its clause false where it traps, as on x86-64. */
bool where_keeps(const where_filter *self, const settings *values);

#endif

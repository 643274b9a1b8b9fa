/* --where: a C expression that says which combinations of defines and parameters to keep. */
#ifndef HARNESS_PLAN_WHERE_H
#define HARNESS_PLAN_WHERE_H

#include "harness/base/settings.h"
#include "harness/load/compiler.h"

enum { MAX_WHERE_NAMES = 64 };

/* All zeros keeps everything. */
typedef struct {
    text_list names; /* that it mentions */
    int (*holds)(const long *values);
} where_filter;

/* Several expressions must all hold. */
bool where_open(where_filter *self, const text_list *expressions, const compiler *cc, failure *why);
void where_free(where_filter *self);

/* `values` has a number for each of its names. A division by zero counts as false. */
bool where_holds(const where_filter *self, const long *values);

/* The same for values by name. It keeps whatever lacks one of the names. */
bool where_keeps(const where_filter *self, const settings *values);

#endif

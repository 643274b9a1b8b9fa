/* The values that --define and --param list, and what --where and --tuned make of them. */
#ifndef HARNESS_PLAN_SWEEPS_H
#define HARNESS_PLAN_SWEEPS_H

#include "harness/load/variant.h"
#include "harness/plan/where.h"
#include "harness/report/read.h"

enum { MAX_CANDIDATES = 10000, MAX_DEFINES = 24 };

/* What all of a command's jobs share. */
typedef struct {
    settings defines; /* each macro with its values */
    where_filter where;
    report_list tuned; /* from --tuned */

    /* Over all the jobs so far: the names in --param, and the parameters that the variants have. */
    text_list given, taken;
    bool has_broken_kernel; /* whose parameters are therefore unknown */
} sweeps;

/* Reads --define and --tuned. */
bool sweeps_read(const settings *options, sweeps *self, failure *why);
bool sweeps_open_where(const settings *options, sweeps *self, kernel_files *kernels, failure *why);
void sweeps_free(sweeps *self);

/* An option's NAME=V1,V2, with the ranges written out and without repeats. */
bool sweeps_expand(const settings *options, const char *key, settings *named, failure *why);

/* Copies the values in `params` that are for this variant's parameters, with the variant's spelling
 * and order of the names. */
void sweeps_add_params(settings *to, const settings *params, const variant_traits *has);

void sweeps_note_variant(sweeps *self, const variant_info *variant);
/* Refuses a name in --param or --where that no variant of any job has. */
bool sweeps_check(const sweeps *self, failure *why);

#endif

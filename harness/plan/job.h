/* One op's problems, the candidates that run on them, and how. */
#ifndef HARNESS_PLAN_JOB_H
#define HARNESS_PLAN_JOB_H

#include "harness/measure/method.h"

typedef struct {
    const op *op;
    method method;
    problem_list problems;
    variant_info *variants;
    candidate *candidates;
    size_t variant_count, candidate_count;
    settings params; /* from --param, with their ranges written out */
} job;

void job_free(job *self);

#endif

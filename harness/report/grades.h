/* A report of `tbench grade`, submission by submission. */
#ifndef HARNESS_REPORT_GRADES_H
#define HARNESS_REPORT_GRADES_H

#include "harness/report/csv.h"
#include "harness/report/groups.h"
#include "harness/report/page.h"

typedef struct {
    const result *first;
    entry fault;                  /* its first result that is not ok, if any */
    group widest;                 /* its results on the most threads that it was given */
    double seconds, gflops, gbps; /* geometric means of those */
    double share_of_best;         /* of the fastest submission's speed */
} grade;

typedef struct {
    grade *items; /* the ranked ones in order, then the others */
    size_t count, problems;
    char *task;
} grade_list;

grade_list grades_of(const report *source);
void grades_free(grade_list *self);

void grades_write_table(page *out, const grade_list *self);
void grades_write_csv(csv *out, const report *source);
char *grades_conclusion(const report *source);

#endif

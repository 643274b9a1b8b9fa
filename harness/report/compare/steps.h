/* The steps of making and writing a comparison, each in a file of its own. */
#ifndef HARNESS_REPORT_COMPARE_STEPS_H
#define HARNESS_REPORT_COMPARE_STEPS_H

#include "harness/report/compare/comparison.h"
#include "harness/report/page.h"

bool same_machine(const report *a, const report *b);

/* Fills in the verdict of a row and the figures behind it. */
void judge_row(comparison_row *row, double fail_slower);

void sum_up(comparison_join *join, size_t runs); /* from its rows */
void summaries_free(summary_list *self);

void find_differences(comparison *self);
void find_nodes(comparison *self);

/* The gate's verdict, and the rows that are broken or too slow. */
void write_regressions(page *out, const comparison *self);

/* A row is unfair if both the machine and the library's version differ, since its speed-up cannot
 * be put down to either. */
static inline bool row_is_fair(const comparison_row *row)
{
    return !row->versions_differ || same_machine(row->baseline.report, row->later.report);
}

/* Whichever of the row's two results is there. */
static inline const entry *row_subject(const comparison_row *row)
{
    return row->later.result ? &row->later : &row->baseline;
}

#endif

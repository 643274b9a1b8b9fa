/* The steps of making and writing a comparison, each in a file of its own. */
#ifndef HARNESS_REPORT_COMPARE_STEPS_H
#define HARNESS_REPORT_COMPARE_STEPS_H

#include "harness/report/compare/comparison.h"
#include "harness/report/page.h"

bool same_hardware(const entry *a, const entry *b);

/* Fills in the verdict of a row and the figures behind it. */
void judge_row(comparison_row *row, double fail_slower);

void find_differences(comparison *self);
void find_nodes(comparison *self);

void write_comparison_page(page *out, const comparison *self);

/* Whichever of the row's two results is there. */
static inline const entry *row_subject(const comparison_row *row)
{
    return row->later.result ? &row->later : &row->baseline;
}

#endif

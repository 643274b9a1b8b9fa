/* The sentences after a report's tables: its summary, the precision, tuning and the gate. */
#ifndef HARNESS_REPORT_CONCLUSIONS_H
#define HARNESS_REPORT_CONCLUSIONS_H

#include "harness/report/page.h"
#include "harness/report/runs.h"

void conclusions_write(page *out, const report *source);
void write_warnings(page *out, const run_list *runs);

/* "tiled on matmul 256x256x256, 1 thread: tile=32 is 1.21x as fast as the defaults (...)". */
char *conclusion_of_tuning(const report_tuning *self);

#endif

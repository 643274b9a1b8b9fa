/* A report, and its machine, laid out for people to read. */
#ifndef HARNESS_REPORT_TABLE_H
#define HARNESS_REPORT_TABLE_H

#include "harness/report/page.h"
#include "harness/report/report.h"

void table_of_results(page *out, const report *source);
void table_of_report(page *out, const report *source); /* with title, warnings and conclusions */
void table_of_machine(page *out, const report_machine *machine);

#endif

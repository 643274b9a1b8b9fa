/* A run's outcome, in a sentence or two. */
#ifndef HARNESS_REPORT_SUMMARY_H
#define HARNESS_REPORT_SUMMARY_H

#include "harness/report/report.h"

char *summary_of(const report *source); /* NULL if nothing ran */

#endif

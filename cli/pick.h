/* --variant, --problem and --size, as a choice among stored results. */
#ifndef CLI_PICK_H
#define CLI_PICK_H

#include "harness/base/settings.h"
#include "harness/report/read.h"

/* Drops the results that are not picked. A value that picks none is an error. */
bool pick_results(report_list *reports, const settings *options, failure *why);

#endif

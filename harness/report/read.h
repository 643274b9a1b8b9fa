/* Reading stored reports. Unknown fields are ignored, and absent ones count as not measured. */
#ifndef HARNESS_REPORT_READ_H
#define HARNESS_REPORT_READ_H

#include "harness/base/failure.h"
#include "harness/report/report.h"

enum { REPORT_SIZE_LIMIT = 256 << 20 };

typedef struct {
    report *items;
    size_t count;
} report_list;

/* Each appends what it reads: a text or a file holds one report, or an array of them. The list is
 * to be freed even after a failure. */
bool reports_parse(report_list *self, const char *text, failure *why);
bool reports_read(report_list *self, const text_list *paths, failure *why);

void reports_free(report_list *self);

#endif

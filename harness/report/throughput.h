/* The tokens per second that a model's matmuls allow, computed from a report's results. */
#ifndef HARNESS_REPORT_THROUGHPUT_H
#define HARNESS_REPORT_THROUGHPUT_H

#include <cjson/cJSON.h>

#include "harness/report/page.h"
#include "harness/report/report.h"

/* Neither does anything for a report with no model. */
void throughput_write(page *out, const report *source);
void throughput_add_to_json(cJSON *root, const report *source);

#endif

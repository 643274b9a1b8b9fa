/* tbench run REPORT.json: a stored run's problems, variants and settings, once more. */
#ifndef CLI_REPEAT_H
#define CLI_REPEAT_H

#include "cli/commands.h"
#include "harness/report/read.h"

exit_status repeat(const invocation *call, const report_list *stored);

#endif

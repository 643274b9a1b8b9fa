/* What `compare`, `report` and `plot` share: from their arguments to reports and outputs. */
#ifndef CLI_STORED_H
#define CLI_STORED_H

#include "cli/outputs.h"

/* Fills in `why` when it returns EXIT_USAGE. */
typedef exit_status stored_action(const invocation *call, const output_content *content,
                                  const outputs *to, failure *why);

exit_status with_stored_reports(const invocation *call, stored_action *act);

#endif

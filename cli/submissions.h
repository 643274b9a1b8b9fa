/* Finds the submissions among the files and folders that `tbench grade` is given. */
#ifndef CLI_SUBMISSIONS_H
#define CLI_SUBMISSIONS_H

#include "cli/commands.h"

/* Adds a --kernel value to `kernels` for each submission, and other files to `passed_over`. */
bool submissions_find(const invocation *call, text_list *kernels, text_list *passed_over,
                      failure *why);

#endif

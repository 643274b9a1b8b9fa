/* Finds the submissions among the files and folders that `tbench grade` is given. */
#ifndef CLI_SUBMISSIONS_H
#define CLI_SUBMISSIONS_H

#include "cli/commands.h"

/* Adds a text for --kernel for each, and to `passed_over` the files that are no one's work. */
bool submissions_find(const invocation *call, text_list *kernels, text_list *passed_over,
                      failure *why);

#endif

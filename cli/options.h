/* Turns the command line, or a run in a suite, into settings. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/option_table.h"

bool options_parse(const command *of, invocation *call, failure *why);

/* Checks a suite's run, and turns it into the options that a command line would give. `path` is the
 * suite's file. */
bool options_from_suite(const settings *run, const char *path, const op **kind, settings *options,
                        failure *why);

#endif

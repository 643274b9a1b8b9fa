/* The one table of options. Parsing, suites' keys, --help, the man page and the shell's completion
 * all come from it. */
#ifndef CLI_OPTION_TABLE_H
#define CLI_OPTION_TABLE_H

#include "cli/commands.h"

enum {
    OPTION_LIST = 1,     /* commas separate its values */
    OPTION_IN_SUITE = 2, /* a suite may use it: it names no code to load or file to write */
    OPTION_FILE = 4,     /* its value is a path */
};

typedef struct {
    const char *name;
    const char *value; /* for --help; NULL for a flag. "a|b" lists the choices */
    unsigned commands, traits;
    const char *summary;
    const op *op; /* the one that it belongs to, if any */
} option;

/* The table's rows, and then the ops' own. False past the last. */
bool option_at(size_t index, option *found);

bool option_named(const char *name, option *found); /* the first, of any command or op */

/* Whether the command takes the option. A non-NULL `kind` rules out other ops' options. */
bool option_applies(const option *self, const command *to, const op *kind);

/* Fails if an option was given that only other ops have. */
bool options_suit_op(const settings *given, const op *kind, failure *why);
/* Fails, saying that this op or command does not take the option, and which ops do. */
bool option_refuse(const option *self, const char *taker, failure *why);

#endif

/* The commands. This folder is the only place that picks an exit status. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "harness/base/settings.h"
#include "harness/measure/method.h"

typedef enum {
    EXIT_RIGHT = 0,
    EXIT_WRONG = 1,
    EXIT_USAGE = 2,
    EXIT_SLOWER = 3,
    EXIT_INTERRUPTED = 130,
} exit_status;

/* One bit for each command that takes options. */
enum {
    FOR_OP = 1,
    FOR_CHECK = 2,
    FOR_RUN = 4,
    FOR_LIST = 8,
    FOR_INFO = 16,
    FOR_COMPARE = 32,
    FOR_REPORT = 64,
    FOR_PLOT = 128,
    FOR_TUNE = 256,
    FOR_GRADE = 512,
    FOR_HISTORY = 1024,
};

typedef struct {
    int word_count;
    char **words;        /* the whole command line, as it came */
    const op *op;        /* of `tbench OP` */
    const char *op_file; /* of `tbench FILE.c` and `tbench check FILE.c` */
    run_purpose purpose;
    settings options;    /* by their long names; a flag's value is "" */
    text_list arguments; /* the words that are not options */
} invocation;

typedef struct {
    const char *name, *arguments, *summary;
    const char *examples; /* a line each */
    unsigned bit;
    exit_status (*carry_out)(const invocation *call);
} command;

extern const command op_command, check_command, run_command, tune_command, list_command,
    info_command;
extern const command grade_command, explain_command, template_command;
extern const command compare_command, history_command, report_command, plot_command;
extern const command header_command, manual_command, completion_command;

/* In the order of --help, `tbench OP` first; NULL past the last. */
const command *command_at(size_t index);

bool is_op_file(const char *word);

/* Sets the `op` or the `op_file` that the command's first argument names. */
bool take_op_argument(invocation *call, failure *why);

/* Prints the failure, and returns EXIT_USAGE. */
exit_status complain(const failure *why);

/* Fails unless the command has from `least` to `most` arguments. `what` names the missing ones, or
 * is a hint if `most` is 0. */
bool expect_arguments(const invocation *call, size_t least, size_t most, const char *what,
                      failure *why);

#endif

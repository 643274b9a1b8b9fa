#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/help.h"
#include "cli/options.h"
#include "cli/outputs.h"
#include "harness/base/memory.h"
#include "harness/machine/affinity.h"
#include "harness/worker/serve.h"
#include "version.inc"

static const command *const commands[] = {
    &op_command,    &check_command,   &run_command,      &tune_command,
    &grade_command, &explain_command, &template_command, &list_command,
    &info_command,  &compare_command, &history_command,  &report_command,
    &plot_command,  &header_command,  &manual_command,   &completion_command,
    NULL,
};

const command *command_at(size_t index)
{
    return commands[index];
}

exit_status complain(const failure *why)
{
    fprintf(stderr, "tbench: %s\n", why->text);
    return EXIT_USAGE;
}

bool expect_arguments(const invocation *call, size_t least, size_t most, const char *what,
                      failure *why)
{
    if (call->arguments.count < least)
        return fail(why, "%s needs %s; see tbench %s --help", call->words[1], what, call->words[1]);
    if (call->arguments.count > most)
        return fail(why, "unexpected argument '%.80s'%s%s", call->arguments.items[most],
                    most == 0 && what ? "; " : "", most == 0 && what ? what : "");
    return true;
}

bool is_op_file(const char *word)
{
    return text_ends_with(word, ".c");
}

bool take_op_argument(invocation *call, failure *why)
{
    const char *word = call->arguments.items[0];
    call->op_file = is_op_file(word) ? word : NULL;
    return call->op_file ||
           (op_find(word, &call->op, why) && options_suit_op(&call->options, call->op, why));
}

static bool find_command(const char *name, const command **found, invocation *call, failure *why)
{
    if (is_op_file(name)) {
        *found = &op_command;
        call->op_file = name;
        return true;
    }
    text_list names = {0};
    for (size_t i = 0; op_at(i); i++)
        text_list_add(&names, op_at(i)->name);
    size_t ops = names.count, index;
    for (size_t i = 1; commands[i]; i++)
        text_list_add(&names, commands[i]->name);
    bool ok =
        text_choose("command", name, (const char *const *)names.items, names.count, &index, why);
    if (ok) {
        *found = commands[index < ops ? 0 : index - ops + 1];
        call->op = index < ops ? op_at(index) : NULL;
    }
    text_list_free(&names);
    return ok;
}

static bool is_help(const char *word)
{
    return text_equal(word, "--help") || text_equal(word, "-h") || text_equal(word, "help");
}

static exit_status dispatch(int count, char **words)
{
    if (count < 2 || (count == 2 && is_help(words[1]))) {
        help_overview(count < 2 ? stderr : stdout);
        return count < 2 ? EXIT_USAGE : EXIT_RIGHT;
    }
    if (text_equal(words[1], "--version") || text_equal(words[1], "version")) {
        printf("tbench %s%s%s%s\n", BUILD_VERSION, *BUILD_COMMIT ? " (" : "", BUILD_COMMIT,
               *BUILD_COMMIT ? ")" : "");
        return EXIT_RIGHT;
    }

    invocation call = {.word_count = count, .words = words};
    const command *chosen;
    failure why;
    bool wants_help = is_help(words[1]);
    exit_status status = EXIT_RIGHT;
    if (!find_command(words[1 + wants_help], &chosen, &call, &why) ||
        (!wants_help && !options_parse(chosen, &call, &why)))
        status = complain(&why);
    else if (wants_help || settings_get(&call.options, "help"))
        help_command(stdout, chosen, call.op);
    else
        status = chosen->carry_out(&call);
    settings_free(&call.options);
    text_list_free(&call.arguments);
    return status;
}

/* After `2>&-`, the next socket to be opened would become standard error. A closed standard output
 * must still fail to be written. */
static void fill_standard_descriptors(void)
{
    int descriptor;
    while ((descriptor = open("/dev/null", O_RDONLY)) >= 0 && descriptor <= STDERR_FILENO)
        continue;
    close(descriptor);
}

int main(int count, char **words)
{
    /* So that a kernel's setlocale cannot change how this thread reads and writes numbers. */
    uselocale(allocated(newlocale(LC_ALL_MASK, "C", (locale_t)0)));
    affinity_restore();
    if (count == 2 && strcmp(words[1], WORKER_COMMAND) == 0 && serve_parent())
        return EXIT_RIGHT;

    /* A closed pipe or a file size limit is an error to handle, with reports still to be saved. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, every child would seem to succeed */
    fill_standard_descriptors();
    exit_status status = dispatch(count, words);
    failure why;
    return (int)(outputs_flush(&why) ? status : complain(&why));
}

#include "harness/run/reproduce.h"

#include <inttypes.h>
#include <stdlib.h>

#include "harness/machine/cpu.h"

static void add_option(char **command, const char *key, const char *value)
{
    char *quoted = text_for_shell(value);
    text_append(command, " --%s %s", key, quoted);
    free(quoted);
}

static void copy_option(char **command, const settings *options, const char *key)
{
    const text_list *values = settings_all(options, key);
    for (size_t i = 0; i < values->count; i++)
        add_option(command, key, values->items[i]);
}

static void name_problem(char **command, const heat *in)
{
    const settings *options = &in->job->options;
    if (!settings_get(options, "input")) {
        add_option(command, "problem", in->problem.text);
        return;
    }
    /* The files give the size, and the rest of the problem is spelled as options. */
    copy_option(command, options, "input");
    text_list words = text_split(in->problem.text, " ");
    for (size_t i = 2; i < words.count; i++)
        text_append(command, " --%s", words.items[i]);
    text_list_free(&words);
}

static void name_contestant(char **command, const heat *in, const contestant *who)
{
    const settings *options = &in->job->options;
    if (who->variant) {
        add_option(command, "variant", who->variant->name);
        copy_option(command, options, "library");
    } else {
        add_option(command, "kernel", who->file->text);
        copy_option(command, options, "cflags");
        copy_option(command, options, "packed");
        for (size_t i = 0; key_at(i); i++)
            copy_option(command, options, key_at(i));
    }
    text_list params = text_split(who->params, " ");
    for (size_t i = 0; i < params.count; i++) {
        const char *param = params.items[i];
        if (*param && strncmp(param, "isa=", 4) != 0 && strncmp(param, "cache=", 6) != 0)
            add_option(command, "param", param);
    }
    text_list_free(&params);
    text_append(command, " --threads %d", who->threads);
    if (who->isa != cpu_best_isa())
        add_option(command, "isa", isa_name(who->isa));
}

char *reproducing_command(const entrant *own)
{
    const heat *in = own->heat;
    bool on_the_clock = own->verified && in->plan->mode == MODE_TIME && !in->is_aside;
    char *command = text_for_shell(in->plan->program);
    text_append(&command, " %s%s", on_the_clock ? "" : "check ", in->job->op->name);
    if (own->needs_history) {
        copy_option(&command, &in->job->options, "dtype");
        copy_option(&command, &in->job->options, "layout");
    } else {
        name_problem(&command, in);
    }
    name_contestant(&command, in, own->who);
    text_append(&command, " --seed %" PRIu64, in->job->seed);
    copy_option(&command, &in->job->options, "device");
    copy_option(&command, &in->job->options, "timeout");
    if (own->who->variant && settings_get(in->plan->options, "strict"))
        text_append(&command, " --strict");
    if (on_the_clock)
        copy_option(&command, &in->job->options, "time");
    if (on_the_clock && own->who->cold)
        add_option(&command, "cache", "cold");
    return command;
}

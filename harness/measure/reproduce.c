#include "harness/measure/reproduce.h"

#include <inttypes.h>
#include <stdlib.h>

#include "harness/machine/cpu.h"

static void add_number(char **command, const char *key, double value)
{
    char *text = text_of_number(value);
    text_add_option(command, key, text);
    free(text);
}

static void name_problem(char **command, const problem_run *in)
{
    const text_list *inputs = &in->method->inputs;
    if (inputs->count == 0) {
        text_add_option(command, "problem", in->problem.text);
        return;
    }
    /* The files give the size, and the rest of the problem is spelled as options. */
    for (size_t i = 0; i < inputs->count; i++)
        text_add_option(command, "input", inputs->items[i]);
    text_list words = text_split(in->problem.text, " ");
    const op *kind = in->problem.op;
    if (kind->file)
        text_add_option(command, "size", in->problem.size);
    for (size_t i = 2; i < words.count; i++) {
        bool is_scalar = kind->file && strncmp(words.items[i], "dtype=", 6) != 0 &&
                         strncmp(words.items[i], "layout=", 7) != 0;
        text_append(command, " --%s%s", is_scalar ? "set " : "", words.items[i]);
    }
    text_list_free(&words);
}

static void name_candidate(char **command, const candidate *who)
{
    const variant_traits *has = &who->variant->traits;
    text_append(command, "%s", who->variant->arguments);
    for (size_t i = 0; i < TB_MAX_PARAMS && *has->params[i].name; i++) {
        char *param = text_format("%s=%ld", has->params[i].name, who->values[i]);
        if (who->values[i] != 0 || has->params[i].preset != 0)
            text_add_option(command, "param", param);
        free(param);
    }
    text_append(command, " --threads %d", who->threads);
    if (who->isa != cpu_best_isa())
        text_add_option(command, "isa", isa_name(who->isa));
}

char *reproducing_command(const measurement *own)
{
    const problem_run *in = own->run;
    const method *how = in->method;
    bool on_the_clock = own->verified && how->mode == MODE_TIME && !in->is_aside;
    char *command = text_for_shell(how->program);
    const op *kind = in->problem.op;
    char *named = text_for_shell(kind->file ? kind->file : kind->name);
    text_append(&command, " %s%s", on_the_clock ? "" : "check ", named);
    free(named);
    if (own->needs_history)
        text_append(&command, "%s", how->battery_arguments);
    else
        name_problem(&command, in);
    name_candidate(&command, own->who);
    text_append(&command, " --seed %" PRIu64, how->seed);
    if (how->device >= 0)
        add_number(&command, "device", how->device);
    if (how->timeout > 0)
        add_number(&command, "timeout", how->timeout);
    if (!own->who->variant->file && how->is_strict)
        text_append(&command, " --strict");
    if (on_the_clock)
        add_number(&command, "time", how->seconds);
    if (on_the_clock && own->who->cold)
        text_add_option(&command, "cache", "cold");
    return command;
}

/* tbench explain OP [VARIANT] */
#include <stdlib.h>

#include "cli/outputs.h"
#include "harness/base/memory.h"
#include "harness/load/registry.h"
#include "harness/report/grid.h"

enum { LAST_STEP = 50 }; /* in a variant's `order` */

/* The files that register the variants on the CPU. */
static const struct {
    const char *path, *text;
} sources[] = {
#include "steps.inc"
};

static tb_step step_of(const tb_variant *variant)
{
    return variant->features & TB_STEP ? variant->step : (tb_step){0};
}

static void explain_ladder(page *out, const op *kind)
{
    grid table = grid_start("llll", "step|builds on|changes|wins at --size");
    const tb_variant *variant;
    for (size_t i = 0; (variant = registry_at(kind->name, i)) && variant->order <= LAST_STEP; i++) {
        grid_add(&table, TONE_STRONG, variant->name);
        grid_add(&table, TONE_PLAIN, step_of(variant).builds_on);
        grid_add(&table, TONE_PLAIN, variant->summary);
        grid_add(&table, TONE_PLAIN, step_of(variant).wins_at);
    }
    page_heading(out, "%s: %s", kind->name, kind->summary);
    page_grid(out, &table);
    page_heading(out, "Time them all, read one, or start your own:");
    text_list commands = {0};
    text_list_take(&commands, text_format("tbench %s", kind->name));
    text_list_take(&commands, text_format("tbench explain %s %s", kind->name,
                                          registry_at(kind->name, 0)->name));
    text_list_take(&commands, text_format("tbench template %s > mine.c", kind->name));
    for (size_t i = 0; i < commands.count; i++)
        page_command(out, commands.items[i]);
    text_list_free(&commands);
}

/* The index of the variant's file in `sources`, or COUNT_OF(sources) if it has none. */
static size_t source_of(const tb_variant *variant)
{
    char *folder = text_format("/%s/", variant->op),
         *name = text_format(".name = \"%s\"", variant->name);
    size_t i = 0;
    while (i < COUNT_OF(sources) &&
           !(strstr(sources[i].path, folder) && strstr(sources[i].text, name)))
        i++;
    free(name);
    free(folder);
    return i;
}

/* Prints the file's opening comment, which explains the step. Returns where the code starts. */
static const char *write_idea(page *out, const char *source)
{
    const char *end = strncmp(source, "/* ", 3) == 0 ? strstr(source, " */\n") : NULL;
    if (!end)
        return source;
    char *comment = text_format("%.*s", (int)(end - source - 3), source + 3),
         *idea = text_replace(comment, "\n * ", " ");
    page_note(out, TONE_PLAIN, "%s", idea);
    free(idea);
    free(comment);
    return end + strlen(" */\n");
}

static void write_experiments(page *out, const tb_variant *variant)
{
    tb_step step = step_of(variant);
    const char *rival = step.builds_on                       ? step.builds_on
                        : strcmp(variant->name, "fast") == 0 ? "naive"
                                                             : "fast";
    char *race = text_format("tbench %s --variant %s,%s", variant->op, rival, variant->name);
    if (step.wins_at)
        text_add_option(&race, "size", step.wins_at);
    page_heading(out, "Try it against %s:", rival);
    page_command(out, race);
    free(race);
    if (!step.experiment)
        return;
    text_list lines = text_split(step.experiment, "\n");
    page_heading(out, "%s", lines.items[0]);
    for (size_t i = 1; i < lines.count; i++)
        page_command(out, lines.items[i]);
    text_list_free(&lines);
}

static void explain_step(page *out, const tb_variant *variant)
{
    page_heading(out, "%s: %s", variant->name, variant->summary);
    if (step_of(variant).builds_on)
        page_note(out, TONE_PLAIN, "It builds on %s.", step_of(variant).builds_on);
    size_t place = source_of(variant);
    if (place < COUNT_OF(sources)) {
        page_gap(out);
        const char *code = write_idea(out, sources[place].text);
        page_heading(out, "%s", sources[place].path);
        printf("\n%s", code);
    }
    write_experiments(out, variant);
}

static bool find_variant(const op *kind, const char *name, const tb_variant **found, failure *why)
{
    text_list names = {0};
    for (size_t i = 0; registry_at(kind->name, i); i++)
        text_list_add(&names, registry_at(kind->name, i)->name);
    *found = registry_find(kind->name, name);
    if (!*found)
        text_list_choose("variant", &names, &name, why);
    text_list_free(&names);
    return *found;
}

static exit_status carry_out(const invocation *call)
{
    const text_list *words = &call->arguments;
    const op *kind;
    const tb_variant *variant = NULL;
    failure why;
    if (!expect_arguments(call, 1, 2, "an op, such as matmul", &why) ||
        !op_find(words->items[0], &kind, &why) ||
        (words->count > 1 && !find_variant(kind, words->items[1], &variant, &why)))
        return complain(&why);
    page out = page_for(stdout, FORMAT_TABLE, outputs_terminal());
    if (variant)
        explain_step(&out, variant);
    else
        explain_ladder(&out, kind);
    return EXIT_RIGHT;
}

const command explain_command = {
    .name = "explain",
    .arguments = "OP [VARIANT]",
    .summary =
        "show an op's steps and what each builds on; or one step's idea, source and experiments",
    .examples = "tbench explain matmul\n"
                "tbench explain matmul tiled\n",
    .carry_out = carry_out,
};

/* tbench manual: the man page, from the tables of commands, ops and options. */
#include "cli/help.h"
#include "cli/option_table.h"
#include "version.inc"

static void put(const char *text)
{
    fputs("\\&", stdout); /* so that no line starts with a dot or a quote */
    for (; *text; text++)
        if (*text == '\'')
            fputs("\\(aq", stdout);
        else if (*text == '|') /* a long list of choices may break here */
            fputs("|\\:", stdout);
        else
            printf(*text == '-' || *text == '\\' ? "\\%c" : "%c", *text);
}

static void put_item(const char *bold, const char *name, const char *rest, const char *text)
{
    fputs(".TP\n\\fB", stdout);
    put(bold);
    put(name);
    fputs("\\fR ", stdout);
    put(rest ? rest : "");
    putchar('\n');
    put(text);
    putchar('\n');
}

static void put_options(void)
{
    option row;
    for (size_t i = 0; option_at(i, &row); i++) {
        put_item(strcmp(row.name, "output") == 0 ? "-o, --" : "--", row.name, row.value,
                 row.summary);
        const char *separator = "(";
        for (size_t j = 0; command_at(j); j++)
            if (option_applies(&row, command_at(j), NULL)) {
                printf("%s%s", separator, j == 0 && row.op ? row.op->name : command_at(j)->name);
                separator = ", ";
            }
        puts(")");
    }
}

static exit_status carry_out(const invocation *call)
{
    (void)call;
    puts(".TH TBENCH 1 \"\" \"tbench " BUILD_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
         ".SH NAME\ntbench \\- " HELP_TAGLINE "\n"
         ".SH SYNOPSIS\n.B tbench\n.I command\n.RI [ options ]\n"
         ".SH DESCRIPTION\ntbench runs many implementations of a tensor kernel, proves each one "
         "right,\ntimes them against each other in short turns, and writes reports.\n"
         "Comma lists and repeated options combine as a cross product.\n.SH COMMANDS");
    for (size_t i = 0; command_at(i); i++)
        put_item("tbench ", command_at(i)->name, command_at(i)->arguments, command_at(i)->summary);
    puts(".SH OPS");
    for (size_t i = 0; op_at(i); i++) {
        put_item("", op_at(i)->name, NULL, op_at(i)->summary);
        printf(".br\nSizes: %s.\n", op_at(i)->sizes);
    }
    puts(".SH OPTIONS");
    put_options();
    puts(".SH EXIT STATUS");
    for (const exit_meaning *each = exit_meanings; each->meaning; each++) {
        char number[8];
        snprintf(number, sizeof number, "%d", each->status);
        put_item("", number, NULL, each->meaning);
    }
    puts(".SH ENVIRONMENT");
    put_item("", "CC", NULL, "the compiler for --kernel FILE.c (default cc)");
    put_item("", "NO_COLOR", NULL, "turns colour off");
    puts(".SH EXAMPLES\n.nf");
    for (size_t i = 0; command_at(i); i++)
        put(command_at(i)->examples);
    puts(".fi");
    return EXIT_RIGHT;
}

const command manual_command = {
    .name = "manual",
    .arguments = "",
    .summary = "print the man page",
    .examples = "tbench manual | man -l -\n",
    .carry_out = carry_out,
};

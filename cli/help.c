#include "cli/help.h"

#include <ctype.h>
#include <stdlib.h>

#include "cli/option_table.h"
#include "cli/outputs.h"
#include "harness/report/page.h"

enum { WIDEST = 100 };

const exit_meaning exit_meanings[] = {
    {EXIT_RIGHT, "every variant that ran was correct"},
    {EXIT_WRONG, "a variant was wrong, crashed, timed out or failed"},
    {EXIT_USAGE,
     "the usage or input was invalid, an output could not be written, or a variant that you named "
     "could run none of the problems"},
    {EXIT_SLOWER, "--fail-slower found a slowdown"},
    {EXIT_INTERRUPTED, "interrupted; the report holds what was finished"},
    {EXIT_RIGHT, NULL},
};

void help_explain(FILE *stream, int column, const char *term, const char *text)
{
    size_t columns = page_for(stdout, FORMAT_TABLE, outputs_terminal()).width;
    int width = columns < WIDEST ? (int)columns : WIDEST;
    int at = fprintf(stream, "  %s", term);
    for (const char *word = text; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (word == text ? *term && at >= column - 1 : at + 1 + length > width) {
            fputc('\n', stream);
            at = 0;
        }
        at += fprintf(stream, "%*s%.*s", at < column || (word == text && !*term) ? column - at : 1,
                      "", length, word);
        word += length;
    }
    fputc('\n', stream);
}

static void print_examples(FILE *stream, const char *examples, const op *kind)
{
    char *named = text_replace(examples, "OP", kind ? kind->name : "OP");
    for (char *rest = named, *line; (line = strsep(&rest, "\n")) && *line;)
        fprintf(stream, "  %s\n", line);
    free(named);
}

void help_overview(FILE *stream)
{
    fputs("tbench: " HELP_TAGLINE "\n\nUsage: tbench COMMAND [options]\n\nCommands:\n", stream);
    for (size_t i = 0; command_at(i); i++)
        help_explain(stream, 14, command_at(i)->name, command_at(i)->summary);
    fputs("\nOps:\n", stream);
    for (size_t i = 0; op_at(i); i++)
        help_explain(stream, 14, op_at(i)->name, op_at(i)->summary);
    help_explain(stream, 14, "FILE.c",
                 "your own op, defined by one plain C function; see docs/op-files.md");
    fputs("\nExamples:\n", stream);
    print_examples(stream, op_command.examples, op_at(0));
    fputs("\nExit status:\n", stream);
    for (const exit_meaning *each = exit_meanings; each->meaning; each++) {
        char number[8];
        snprintf(number, sizeof number, "%d", each->status);
        help_explain(stream, 14, number, each->meaning);
    }
    fputs("\nEach command has its own --help. --version prints the version.\n", stream);
}

static void explain_option(FILE *stream, const option *row, const op *kind)
{
    const char *letter = strcmp(row->name, "output") == 0 ? "-o, " : "";
    char *term = text_format("%s--%s%s%s", letter, row->name, row->value ? " " : "",
                             row->value ? row->value : "");
    char *text = row->op && !kind ? text_format("%s: %s", row->op->name, row->summary)
                                  : text_copy(row->summary);
    help_explain(stream, 26, term, text);
    free(text);
    free(term);
}

void help_command(FILE *stream, const command *of, const op *kind)
{
    fprintf(stream, "Usage: tbench %s %s\n", kind ? kind->name : of->name, of->arguments);
    char *sentence = text_format("%c%s.", toupper((unsigned char)*of->summary), of->summary + 1);
    fputc('\n', stream);
    help_explain(stream, 2, "", sentence);
    free(sentence);
    if (kind) {
        char *dtypes = dtype_list(kind->dtypes);
        fprintf(stream, "\nComputes: %s\nSizes:    %s (default %s)\nTypes:    %s\n", kind->summary,
                kind->sizes, kind->preset_size, dtypes);
        if (kind->signature)
            fprintf(stream, "Kernel:   %s\n", kind->signature);
        free(dtypes);
    }

    fputs("\nOptions:\n", stream);
    option row;
    for (int own = 1; own >= 0; own--) /* the op's own come first */
        for (size_t i = 0; option_at(i, &row); i++)
            if (option_applies(&row, of, kind) && (kind && row.op) == own)
                explain_option(stream, &row, kind);
    fputs("\nExamples:\n", stream);
    print_examples(stream, of->examples, kind);
}

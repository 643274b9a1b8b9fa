/* A tuning's winners, as a C header. */
#include <stdlib.h>

#include "harness/report/conclusions.h"
#include "harness/report/params.h"
#include "harness/report/writers.h"

/* A macro can have only one value, so the winners after the first go inside `#if 0`. */
static void write_winner(FILE *stream, const report_tuning *winner, bool is_first)
{
    char *said = conclusion_of_tuning(winner), *comment = text_replace(said, "*/", "* /");
    fprintf(stream, "%s/* %s */\n%s", is_first ? "" : "\n", comment, is_first ? "" : "#if 0\n");
    settings all = params_of_variant(winner->params);
    for (size_t i = 0; i < all.count; i++)
        fprintf(stream, "#define %s %s\n", all.items[i].key, all.items[i].values.items[0]);
    fputs(is_first ? "" : "#endif\n", stream);
    settings_free(&all);
    free(comment);
    free(said);
}

void write_header(FILE *stream, const output_content *content)
{
    size_t written = 0;
    bool has_winner = false;
    for (const report *source = content->reports; source < content->reports + content->count;
         source++)
        for (size_t i = 0; i < source->tuning_count; i++, written++) {
            write_winner(stream, &source->tunings[i], !has_winner);
            has_winner |= source->tunings[i].params != NULL;
        }
    if (written == 0)
        fputs("/* The report has no tuning. */\n", stream);
}

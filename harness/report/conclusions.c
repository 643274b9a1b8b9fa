#include "harness/report/conclusions.h"

#include <stdlib.h>
#include <string.h>

#include "harness/report/figures.h"
#include "harness/report/groups.h"
#include "harness/report/summary.h"
#include "harness/report/throughput.h"

static void write_precision(page *out, const report *source)
{
    size_t asked = 0, short_of_it = 0;
    for (size_t i = 0; i < source->result_count; i++) {
        asked += source->results[i].stopped_by != NULL;
        short_of_it += strcmp(or_empty(source->results[i].stopped_by), "budget") == 0;
    }
    if (short_of_it > 0)
        page_note(out, TONE_WARNING,
                  "The budget was spent before %zu of %s reached the precision (see --budget).",
                  short_of_it, figure_of_count(asked, "result").text);
    else if (asked > 0)
        page_note(out, TONE_PLAIN, "Every result reached the precision.");
}

char *conclusion_of_tuning(const report_tuning *self)
{
    char *text = text_format("%s on %s, %s: ", self->variant, self->problem,
                             figure_of_count((size_t)self->threads, "thread").text);
    const char *winner = *or_empty(self->params) ? self->params : "the defaults";
    if (strcmp(self->outcome, "better") == 0)
        text_append(&text, "%s is %s as fast as the defaults (%s).", winner,
                    figure_of_ratio(self->speedup.value).text,
                    figure_of_interval(self->speedup).text);
    else if (strcmp(self->outcome, "unconfirmed") == 0)
        text_append(&text, "the best so far is %s, which no final race has confirmed.", winner);
    else if (strcmp(self->outcome, "none") == 0)
        text_append(&text, "no candidate was correct.");
    else
        text_append(&text, "nothing beats the defaults%s%s.", *or_empty(self->params) ? ", " : "",
                    or_empty(self->params));
    text_append(&text, " Points tried: %.0f of %.0f, of which %.0f failed.", self->tried,
                self->space, self->failed);
    return text;
}

static void write_gate(page *out, const report *source)
{
    const char *verdict = source->gate.verdict;
    page_tone tone = strcmp(verdict, "pass") == 0             ? TONE_GOOD
                     : strcmp(verdict, "could not tell") == 0 ? TONE_WARNING
                                                              : TONE_BAD;
    page_gap(out);
    page_note(out, tone, "The gate at %g%%: %s.", 100 * source->gate.limit, verdict);
    for (size_t i = 0; i < source->gate.notes.count; i++)
        page_note(out, tone, "%s", source->gate.notes.items[i]);
}

void conclusions_write(page *out, const report *source)
{
    if (source->tuning_count == 0) {
        char *summary = summary_of(source);
        write_precision(out, source);
        page_gap(out);
        if (summary)
            page_note(out, TONE_STRONG, "%s", summary);
        free(summary);
        throughput_write(out, source);
    }
    for (const report_tuning *each = source->tunings;
         each && each < source->tunings + source->tuning_count; each++) {
        char *text = conclusion_of_tuning(each);
        page_gap(out);
        page_note(out, TONE_STRONG, "%s", text);
        if (each->first_failure)
            page_note(out, TONE_QUIET, "The first failure: %s", each->first_failure);
        free(text);
    }
    if (source->gate.verdict)
        write_gate(out, source);
}

void write_warnings(page *out, const run_list *runs)
{
    text_list warnings = runs_warnings(runs);
    for (size_t i = 0; i < warnings.count; i++)
        page_note(out, TONE_WARNING, "%s", warnings.items[i]);
    text_list_free(&warnings);
}

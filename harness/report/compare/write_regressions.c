/* The gate's verdict on a comparison, and the rows behind it. */
#include <stdlib.h>

#include "harness/report/compare/steps.h"
#include "harness/report/figures.h"

static char *place_of(const comparison *self, const comparison_row *row)
{
    char *variant = key_variant(&row->later);
    char *place =
        text_format("%s: %s, %s, %s", self->runs.items[row->run].name, row->later.result->problem,
                    variant, figure_of_count((size_t)row->later.result->threads, "thread").text);
    free(variant);
    return place;
}

static void write_alarm(page *out, const comparison *self, const comparison_row *row)
{
    const result *now = row->later.result;
    char *place = place_of(self, row);
    if (row->too_slow)
        page_note(out, TONE_BAD, "%s: at least %s slower, and the limit is %s", place,
                  figure_of_share(1 / row->speedup.high - 1).text,
                  figure_of_share(self->settings.fail_slower).text);
    else
        page_note(out, TONE_BAD, "%s: now %s%s%s", place, status_name(now->status),
                  now->reason ? ": " : "", or_empty(now->reason));
    if (now->reproduce)
        page_command(out, now->reproduce);
    free(place);
}

static void write_doubt(page *out, const comparison *self, const comparison_row *worst)
{
    char *place = place_of(self, worst);
    page_note(out, TONE_WARNING,
              "The runs vary too much to rule out a slowdown in %zu of %s. The lowest speed-up "
              "among those is %s (%s), in %s. Measure both runs again on a quieter machine, or "
              "time both kernels in one run.",
              self->may_be_too_slow, figure_of_count(self->matched, "result").text,
              figure_of_ratio(worst->speedup.value).text, figure_of_interval(worst->speedup).text,
              place);
    free(place);
}

void write_regressions(page *out, const comparison *self)
{
    const char *verdict = comparison_gate(self);
    bool has_failed = self->broken + self->too_slow > 0;
    page_gap(out);
    if (verdict)
        page_note(out,
                  has_failed              ? TONE_BAD
                  : self->may_be_too_slow ? TONE_WARNING
                                          : TONE_GOOD,
                  "The gate at %g%%: %s.", 100 * self->settings.fail_slower, verdict);

    const comparison_row *doubtful = NULL;
    for (size_t i = 0; i < self->main.rows.count; i++) {
        const comparison_row *row = &self->main.rows.items[i];
        if (row->verdict == VERDICT_BROKEN || row->too_slow)
            write_alarm(out, self, row);
        if (row->may_be_too_slow && (!doubtful || row->speedup.value < doubtful->speedup.value))
            doubtful = row;
    }
    if (doubtful && !has_failed)
        write_doubt(out, self, doubtful);
}

/* What else changed between the runs: the machine, the build, a library's version. */

#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/report/compare/steps.h"
#include "harness/report/figures.h"

/* Keeps one value for each subject and run. A variant's description may differ from problem to
 * problem, and one example is enough. */
static void add(comparison *self, group_list *seen, const char *what, const char *value, size_t run)
{
    if (groups_tally(seen, text_format("%s\n%zu", what, run)) > 0)
        return;
    self->differences = grow(self->differences, self->difference_count, sizeof *self->differences);
    self->differences[self->difference_count++] =
        (comparison_difference){text_copy(what), text_copy(value), run};
}

static void contrast(comparison *self, group_list *seen, const char *what, const char *baseline,
                     const char *later, size_t run)
{
    if (strcmp(or_empty(baseline), or_empty(later)) != 0) {
        add(self, seen, what, or_empty(baseline), 0);
        add(self, seen, what, or_empty(later), run);
    }
}

static void contrast_reports(comparison *self, group_list *seen, size_t run)
{
    const report *a = self->runs.items[0].first, *b = self->runs.items[run].first;
    contrast(self, seen, "host", a->machine.host, b->machine.host, run);
    contrast(self, seen, "CPU", a->machine.cpu, b->machine.cpu, run);
    contrast(self, seen, "cores", figure_of_count((size_t)a->machine.cores, "core").text,
             figure_of_count((size_t)b->machine.cores, "core").text, run);
    contrast(self, seen, "instruction set", a->machine.isa, b->machine.isa, run);
    contrast(self, seen, "system", a->machine.os, b->machine.os, run);
    contrast(self, seen, "tbench", a->tbench.version, b->tbench.version, run);
    contrast(self, seen, "commit", a->tbench.commit, b->tbench.commit, run);
    contrast(self, seen, "source commit", a->run.source_commit, b->run.source_commit, run);
    contrast(self, seen, "compiler", a->tbench.compiler, b->tbench.compiler, run);
    contrast(self, seen, "flags", a->tbench.cflags, b->tbench.cflags, run);
    contrast(self, seen, "seed", a->run.seed, b->run.seed, run);
}

static char *name_definition(const result *of)
{
    return of->definition_digest
               ? text_format("%s (%s)", or_empty(of->definition), of->definition_digest)
               : text_copy("built in");
}

/* Compares digests and not paths, since the same op file may be at another path. */
static void contrast_definitions(comparison *self, group_list *seen, const result *old,
                                 const result *now, size_t run)
{
    if (strcmp(or_empty(old->definition_digest), or_empty(now->definition_digest)) == 0)
        return;
    char *what = text_format("definition of %s", now->op);
    char *before = name_definition(old), *after = name_definition(now);
    contrast(self, seen, what, before, after, run);
    free(after);
    free(before);
    free(what);
}

static int by_subject(const void *first, const void *second)
{
    const comparison_difference *a = first, *b = second;
    int order = strcasecmp(a->what, b->what);
    if (order != 0)
        return order;
    return (a->run > b->run) - (a->run < b->run);
}

void find_differences(comparison *self)
{
    group_list seen = {0};
    for (size_t run = 1; run < self->runs.count; run++)
        contrast_reports(self, &seen, run);
    for (size_t i = 0; i < self->main.rows.count; i++) {
        const result *old = self->main.rows.items[i].baseline.result,
                     *now = self->main.rows.items[i].later.result;
        if (result_is_timed(old) && result_is_timed(now) && old->cache && now->cache)
            contrast(self, &seen, "cache", old->cache, now->cache, self->main.rows.items[i].run);
        if (old && now)
            contrast_definitions(self, &seen, old, now, self->main.rows.items[i].run);
        if (result_has_run(old) && result_has_run(now) && old->impl && now->impl)
            contrast(self, &seen, now->variant, old->impl, now->impl, self->main.rows.items[i].run);
    }
    if (self->difference_count > 0)
        qsort(self->differences, self->difference_count, sizeof *self->differences, by_subject);
    groups_free(&seen);
}

#include "harness/plan/candidates.h"

#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/machine/cpu.h"
#include "harness/plan/choice.h"

static bool too_many(failure *why)
{
    return fail(why, "more than the limit of %d combinations of variants, parameters and threads",
                MAX_CANDIDATES);
}

static bool add_thread_count(const char *word, text_list *counts, failure *why)
{
    uint64_t count;
    if (!text_to_whole(word, 1, MAX_THREADS, &count, why))
        return false;
    char text[8];
    snprintf(text, sizeof text, "%d", (int)count);
    if (!text_list_has(counts, text))
        text_list_add(counts, text);
    return true;
}

bool thread_counts(const method *how, const settings *options, int preset, text_list *counts,
                   failure *why)
{
    const text_list *given = settings_all(options, "threads");
    char *cores = text_format("%d", how->machine.cores);
    text_list words = {0};
    bool ok = true;
    if (given->count == 0)
        text_list_take(&words, text_format("%d", preset));
    for (size_t i = 0; ok && i < given->count; i++) {
        const char *item = given->items[i];
        bool ends_at_max = text_ends_with(item, "max");
        char *word = ends_at_max ? text_format("%.*s%s", (int)strlen(item) - 3, item, cores)
                                 : text_copy(item);
        ok = range_expand(word, (size_t)8 * MAX_THREADS, &words, why);
        if (ends_at_max) /* even where doubling steps over it */
            text_list_add(&words, cores);
        free(word);
    }
    for (size_t i = 0; ok && i < words.count; i++)
        ok = add_thread_count(words.items[i], counts, why);
    text_list_free(&words);
    free(cores);
    return ok || fail_at(why, "--threads");
}

typedef struct {
    job *job;
    const sweeps *shared;
    kernel_files *kernels;
} chooser;

/* ---- How it runs ---- */

static settings ways_to_run(const variant_traits *has, const settings *options,
                            const text_list *threads)
{
    settings ways = {0};
    settings_copy_key(&ways, options, "isa");
    settings_copy_key(&ways, options, "cache");
    for (size_t i = 0; i < (has->threaded ? threads->count : 1); i++)
        settings_add(&ways, "threads", has->threaded ? threads->items[i] : "1");
    return ways;
}

static bool has_several(const settings *ways, const char *key)
{
    const text_list *values = settings_all(ways, key);
    for (size_t i = 1; i < values->count; i++)
        if (strcmp(values->items[i], values->items[0]) != 0)
            return true;
    return false;
}

static bool read_way(const settings *ways, size_t index, candidate *base, failure *why)
{
    static const char *const caches[] = {"warm", "cold"};
    settings way = settings_combination(ways, index);
    const char *isa = settings_get(&way, "isa"), *cache = settings_get(&way, "cache");
    size_t cold = 0;
    base->isa = cpu_best_isa();
    bool ok = (!isa || isa_parse(isa, &base->isa, why) || fail_at(why, "--isa")) &&
              (!cache || text_choose("value", cache, caches, COUNT_OF(caches), &cold, why) ||
               fail_at(why, "--cache"));
    base->cold = cold;
    base->threads = (int)strtol(settings_get(&way, "threads"), NULL, 10);
    settings_free(&way);

    /* If --isa or --cache has several values, the label includes them to tell the results apart. */
    if (has_several(ways, "isa"))
        text_append(&base->setting, "isa=%s", isa_name(base->isa));
    if (has_several(ways, "cache"))
        text_append(&base->setting, "%scache=%s", base->setting ? " " : "", caches[cold]);
    return ok;
}

/* ---- One candidate ---- */

/* Values that are spelled differently, as 8 and 08, may be the same. */
static bool is_repeated(const job *in, size_t first, const candidate *who)
{
    for (size_t i = first; i < in->candidate_count; i++) {
        const candidate *each = &in->candidates[i];
        if (each->threads == who->threads && each->tuned_for == who->tuned_for &&
            strcmp(each->params, who->params) == 0)
            return true;
    }
    return false;
}

/* `first` is the place of the variant's first candidate. */
static bool add(const chooser *self, size_t first, const candidate *base, const choice *chosen,
                failure *why)
{
    job *in = self->job;
    candidate who;
    if (in->candidate_count == MAX_CANDIDATES)
        return too_many(why);
    bool ok =
        choice_make_candidate(chosen, base, in->candidate_count == first, self->kernels, &who, why);
    who.tuned_for = base->tuned_for;
    if (!ok || is_repeated(in, first, &who)) {
        candidate_free(&who);
        return ok;
    }
    in->candidates = grow(in->candidates, in->candidate_count, sizeof who);
    in->candidates[in->candidate_count++] = who;
    return true;
}

/* ---- A variant's candidates ---- */

static bool add_winners(const chooser *self, size_t first, candidate base, failure *why)
{
    const report_list *tuned = &self->shared->tuned;
    bool ok = true;
    for (const report *source = tuned->items; source && source < tuned->items + tuned->count;
         source++)
        for (size_t i = 0; ok && i < source->tuning_count; i++) {
            const report_tuning *each = &source->tunings[i];
            if (!each->params || each->threads != base.threads ||
                strcmp(each->op, self->job->op->name) != 0 ||
                strcmp(each->variant, base.variant->name) != 0)
                continue;
            choice winner = choice_from_label(base.variant, each->params);
            base.tuned_for = each->problem;
            ok = add(self, first, &base, &winner, why) || fail_at(why, "--tuned %s", source->path);
            choice_free(&winner);
        }
    return ok;
}

static bool add_choice(const chooser *self, size_t first, const variant_info *variant,
                       const choice *chosen, const settings *ways, failure *why)
{
    bool ok = true;
    for (size_t i = 0; ok && i < (size_t)settings_combinations(ways); i++) {
        candidate base = {.variant = variant};
        ok = read_way(ways, i, &base, why);
        settings values = choice_values(chosen, &base);
        if (ok && (self->job->method.is_tuning || where_keeps(&self->shared->where, &values)))
            ok = add(self, first, &base, chosen, why) && add_winners(self, first, base, why);
        settings_free(&values);
        free(base.setting);
    }
    return ok;
}

static bool add_variant(const chooser *self, const variant_info *variant, const settings *ways,
                        failure *why)
{
    enum { MOST_TO_FILTER = 100 * MAX_CANDIDATES };
    bool sweeps_here = !self->job->method.is_tuning;
    settings params = {0}, none = {0};
    const settings *defines =
        sweeps_here && variant_is_kernel(variant) ? &self->shared->defines : &none;
    if (sweeps_here)
        sweeps_add_params(&params, &self->job->params, &variant->traits);
    size_t first = self->job->candidate_count;
    double each = settings_combinations(&params), count = each * settings_combinations(defines);
    bool ok = (double)first + count * settings_combinations(ways) <=
                  (self->shared->where.count ? MOST_TO_FILTER : MAX_CANDIDATES) ||
              too_many(why);
    for (size_t i = 0; ok && i < (size_t)count; i++) {
        choice chosen = {settings_combination(defines, i / (size_t)each),
                         settings_combination(&params, i % (size_t)each)};
        ok = add_choice(self, first, variant, &chosen, ways, why);
        choice_free(&chosen);
    }
    settings_free(&params);
    return ok &&
           (self->job->candidate_count > first ||
            fail(why, "--where keeps nothing: it rules out all of %s's values", variant->name));
}

/* Shows the compiler's output once for each kernel, since a sweep's builds mostly print the same.
 * It shows none for graded submissions, whose first errors are in the table. */
static void show_what_compilers_printed(const job *in)
{
    const kernel_source *shown = NULL;
    for (size_t i = 0; i < in->candidate_count; i++) {
        const kernel_file *file = in->candidates[i].variant->file;
        if (file && file->source != shown && file->printed && *file->printed &&
            !file->source->is_submission) {
            fputs(file->printed, stderr);
            shown = file->source;
        }
    }
}

bool candidates_choose(job *self, const settings *options, sweeps *shared, kernel_files *kernels,
                       failure *why)
{
    const chooser choosing = {self, shared, kernels};
    text_list threads = {0};
    int preset = self->method.has_kernels ? 1 : self->method.machine.cores;
    bool ok = thread_counts(&self->method, options, preset, &threads, why) &&
              sweeps_expand(options, "param", &self->params, why);
    for (size_t i = 0; i < self->params.count; i++)
        text_list_add(&shared->given, self->params.items[i].key);
    for (size_t i = 0; ok && i < self->variant_count; i++) {
        settings ways = ways_to_run(&self->variants[i].traits, options, &threads);
        ok = add_variant(&choosing, &self->variants[i], &ways, why);
        sweeps_note_variant(shared, &self->variants[i]);
        settings_free(&ways);
    }
    text_list_free(&threads);
    ok = ok && kernel_files_build(kernels, self->method.machine.cores, why);
    if (ok)
        show_what_compilers_printed(self);
    return ok;
}

static bool is_replaced(const job *self, const candidate *who, const char *problem_text)
{
    for (const candidate *each = self->candidates; each < self->candidates + self->candidate_count;
         each++)
        if (each->tuned_for && strcmp(each->tuned_for, problem_text) == 0 &&
            each->threads == who->threads && strcmp(each->variant->name, who->variant->name) == 0)
            return true;
    return false;
}

candidate *candidates_for(const job *self, const char *problem_text, size_t *count)
{
    candidate *chosen = allocate(self->candidate_count, sizeof *chosen);
    *count = 0;
    for (const candidate *who = self->candidates; who < self->candidates + self->candidate_count;
         who++)
        if (who->tuned_for ? strcmp(who->tuned_for, problem_text) == 0
                           : !is_replaced(self, who, problem_text))
            chosen[(*count)++] = *who;
    return chosen;
}

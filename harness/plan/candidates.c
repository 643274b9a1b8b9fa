#include "harness/plan/candidates.h"

#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/machine/cpu.h"

enum { MAX_CANDIDATES = 10000 };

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

static bool read_params(const settings *options, settings *params, failure *why)
{
    settings named = {0};
    bool ok = settings_gather(options, "param", &named, why);
    for (const setting *each = named.items; ok && each && each < named.items + named.count;
         each++) {
        text_list values = {0};
        for (size_t i = 0; ok && i < each->values.count; i++)
            ok = range_expand(each->values.items[i], MAX_CANDIDATES, &values, why) ||
                 fail_at(why, "--param");
        for (size_t i = 0; i < values.count; i++)
            settings_add(params, each->key, values.items[i]);
        text_list_free(&values);
    }
    settings_free(&named);
    return ok;
}

static bool set_param(candidate *who, const variant_traits *has, size_t index, const char *text,
                      failure *why)
{
    long least = has->params[index].least, most = has->params[index].most,
         value = has->params[index].preset;
    char *end = NULL;
    if (text)
        value = strtol(text, &end, 10);
    if (text && (end == text || *end || value < least || value > most))
        return fail(why, "--param: %s of %s is a whole number from %ld to %ld, not '%.80s'",
                    has->params[index].name, who->variant->name, least, most, text);
    who->values[index] = value;
    /* A preset of 0 leaves the choice to the variant, and is not worth a place in every label. */
    if (value != 0 || has->params[index].preset != 0)
        text_append(&who->params, "%s%s=%ld", *who->params ? " " : "", has->params[index].name,
                    value);
    return true;
}

/* The keys of a sweep that are no parameters begin with dashes. */
static bool apply_choice(candidate *who, const variant_traits *has, const settings *sweep,
                         const settings *choice, failure *why)
{
    static const char *const caches[] = {"warm", "cold"};
    for (size_t i = 0; i < TB_MAX_PARAMS && *has->params[i].name; i++)
        if (!set_param(who, has, i, settings_get(choice, has->params[i].name), why))
            return false;

    const char *isa = settings_get(choice, "--isa"), *cache = settings_get(choice, "--cache");
    size_t cold = 0;
    if (isa && !isa_parse(isa, &who->isa, why))
        return fail_at(why, "--isa");
    if (cache && !text_choose("value", cache, caches, COUNT_OF(caches), &cold, why))
        return fail_at(why, "--cache");
    who->cold = cold;
    who->threads = (int)strtol(settings_get(choice, "--threads"), NULL, 10);

    /* When these are swept too, they have to tell the results apart. */
    if (settings_all(sweep, "--isa")->count > 1)
        text_append(&who->params, "%sisa=%s", *who->params ? " " : "", isa_name(who->isa));
    if (settings_all(sweep, "--cache")->count > 1)
        text_append(&who->params, "%scache=%s", *who->params ? " " : "", caches[cold]);
    return true;
}

static void add_values(settings *sweep, const char *key, const text_list *values)
{
    for (size_t i = 0; i < values->count; i++)
        if (!text_list_has(settings_all(sweep, key), values->items[i]))
            settings_add(sweep, key, values->items[i]);
}

/* Values that are spelled differently, as 8 and 08, may be the same. */
static void drop_if_repeated(job *self, size_t first)
{
    candidate *last = &self->candidates[self->candidate_count - 1];
    for (const candidate *each = &self->candidates[first]; each < last; each++)
        if (each->threads == last->threads && strcmp(each->params, last->params) == 0) {
            free(last->params);
            self->candidate_count--;
            return;
        }
}

/* Letter case counts only between two parameters that differ in nothing else. */
static bool means(const char *name, const variant_traits *has, size_t index)
{
    for (size_t i = 0; i < TB_MAX_PARAMS; i++)
        if (strcmp(name, has->params[i].name) == 0)
            return i == index;
    return text_equal(name, has->params[index].name);
}

static settings sweep_of(const variant_traits *has, const settings *options, const settings *params,
                         const text_list *threads)
{
    settings sweep = {0};
    for (size_t i = 0; i < TB_MAX_PARAMS && *has->params[i].name; i++)
        for (size_t j = 0; j < params->count; j++)
            if (means(params->items[j].key, has, i))
                add_values(&sweep, has->params[i].name, &params->items[j].values);
    add_values(&sweep, "--isa", settings_all(options, "isa"));
    add_values(&sweep, "--cache", settings_all(options, "cache"));
    if (has->threaded)
        add_values(&sweep, "--threads", threads);
    else
        settings_add(&sweep, "--threads", "1");
    return sweep;
}

/* A name that is a path, or that of another file of the dump, cannot serve as it is. */
static char *dump_name(const candidate *who, bool is_first)
{
    const char *name = who->variant->name;
    bool is_taken =
        !is_first || strcmp(name, "expected") == 0 || strcmp(name, "initial") == 0 ||
        (strncmp(name, "in", 2) == 0 && name[2] && !name[2 + strspn(name + 2, "0123456789")]);
    char *full = !is_taken ? text_copy(name)
                           : text_format("%s %s%sthreads=%d", name, who->params,
                                         *who->params ? " " : "", who->threads);
    for (char *letter = full; *letter; letter++)
        if (*letter == '/' || (*letter == ' ' && is_taken))
            *letter = '_';
    return full;
}

static bool add_candidates(job *self, const variant_info *variant, const settings *sweep,
                           failure *why)
{
    double count = settings_combinations(sweep);
    size_t first = self->candidate_count;
    bool ok = (double)self->candidate_count + count <= MAX_CANDIDATES || too_many(why);
    for (size_t i = 0; ok && i < (size_t)count; i++) {
        self->candidates = grow(self->candidates, self->candidate_count, sizeof(candidate));
        candidate *who = &self->candidates[self->candidate_count++];
        *who = (candidate){.variant = variant, .params = text_copy(""), .isa = cpu_best_isa()};
        settings choice = settings_combination(sweep, i);
        ok = apply_choice(who, &variant->traits, sweep, &choice, why);
        settings_free(&choice);
        drop_if_repeated(self, first);
    }
    for (size_t i = first; i < self->candidate_count; i++)
        self->candidates[i].dump_name = dump_name(&self->candidates[i], i == first);
    return ok;
}

static void note_params(param_use *use, const variant_info *variant)
{
    const variant_traits *has = &variant->traits;
    use->has_broken_kernel |= variant->is_broken;
    for (size_t i = 0; i < TB_MAX_PARAMS && *has->params[i].name; i++)
        if (!text_list_has(&use->taken, has->params[i].name))
            text_list_add(&use->taken, has->params[i].name);
}

bool candidates_choose(job *self, const settings *options, param_use *use, failure *why)
{
    settings params = {0};
    text_list threads = {0};
    int preset = self->method.has_kernels ? 1 : self->method.machine.cores;
    bool ok = thread_counts(&self->method, options, preset, &threads, why) &&
              read_params(options, &params, why);
    for (size_t i = 0; i < params.count; i++)
        text_list_add(&use->given, params.items[i].key);
    for (size_t i = 0; ok && i < self->variant_count; i++) {
        settings sweep = sweep_of(&self->variants[i].traits, options, &params, &threads);
        ok = add_candidates(self, &self->variants[i], &sweep, why);
        note_params(use, &self->variants[i]);
        settings_free(&sweep);
    }
    text_list_free(&threads);
    settings_free(&params);
    return ok;
}

bool param_use_check(const param_use *self, failure *why)
{
    for (size_t i = 0; !self->has_broken_kernel && i < self->given.count; i++) {
        const char *name = self->given.items[i];
        if (!text_list_choose("parameter", &self->taken, &name, why))
            return fail_at(why, "--param, for the chosen variants");
    }
    return true;
}

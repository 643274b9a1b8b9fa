#include "harness/run/lineup.h"

#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/machine/cpu.h"
#include "harness/run/roster.h"

enum { MAX_CONTESTANTS = 10000 };

static bool too_many(failure *why)
{
    return fail(why, "more than the limit of %d combinations of variants, parameters and threads",
                MAX_CONTESTANTS);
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

bool lineup_thread_counts(const plan *in, const settings *options, int preset, text_list *counts,
                          failure *why)
{
    const text_list *given = settings_all(options, "threads");
    char *cores = text_format("%d", in->machine.cores);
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

/* Gathers "tile=16", "32", "depth=4", as the commas have split them, by name. */
static bool read_params(const settings *options, settings *params, failure *why)
{
    const text_list *items = settings_all(options, "param");
    char *name = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < items->count; i++) {
        text_list parts = text_split(items->items[i], "="), values = {0};
        if (parts.count == 2) {
            free(name);
            name = text_copy(parts.items[0]);
        }
        ok = ((name && parts.count <= 2) ||
              fail(why, "'%.80s' is not NAME=V1,V2", items->items[i])) &&
             range_expand(parts.items[parts.count - 1], MAX_CONTESTANTS, &values, why);
        for (size_t j = 0; ok && j < values.count; j++)
            settings_add(params, name, values.items[j]);
        ok = ok && (settings_all(params, name)->count <= MAX_CONTESTANTS || too_many(why));
        text_list_free(&values);
        text_list_free(&parts);
    }
    free(name);
    return ok || fail_at(why, "--param");
}

static bool set_param(contestant *who, const traits *has, size_t index, const char *text,
                      failure *why)
{
    long least = has->params[index].least, most = has->params[index].most,
         value = has->params[index].preset;
    char *end = NULL;
    if (text)
        value = strtol(text, &end, 10);
    if (text && (end == text || *end || value < least || value > most))
        return fail(why, "--param: %s of %s is a whole number from %ld to %ld, not '%.80s'",
                    has->params[index].name, who->name, least, most, text);
    who->values[index] = value;
    /* A preset of 0 leaves the choice to the variant, and is not worth a place in every label. */
    if (value != 0 || has->params[index].preset != 0)
        text_append(&who->params, "%s%s=%ld", *who->params ? " " : "", has->params[index].name,
                    value);
    return true;
}

/* The keys of a sweep that are no parameters begin with dashes. */
static bool apply_choice(contestant *who, const traits *has, const settings *sweep,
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
    contestant *last = &self->contestants[self->contestant_count - 1];
    for (const contestant *each = &self->contestants[first]; each < last; each++)
        if (each->threads == last->threads && strcmp(each->params, last->params) == 0) {
            free(last->name);
            free(last->params);
            self->contestant_count--;
            return;
        }
}

/* Letter case counts only between two parameters that differ in nothing else. */
static bool means(const char *name, const traits *has, size_t index)
{
    for (size_t i = 0; i < TB_MAX_PARAMS; i++)
        if (strcmp(name, has->params[i].name) == 0)
            return i == index;
    return text_equal(name, has->params[index].name);
}

static bool add_contestants(plan *in, job *self, const contestant *entry, const settings *params,
                            const text_list *threads, failure *why)
{
    traits has = entry->variant ? traits_of(entry->variant) : (traits){0};
    if (entry->file && !roster_load_kernel(in, self->op, entry->file, entry->registration, &has))
        in->has_broken_kernel = true; /* the run will say why */
    settings sweep = {0};
    for (size_t i = 0; i < TB_MAX_PARAMS && *has.params[i].name; i++) {
        for (size_t j = 0; j < params->count; j++)
            if (means(params->items[j].key, &has, i))
                add_values(&sweep, has.params[i].name, &params->items[j].values);
        if (!text_list_has(&in->params_taken, has.params[i].name))
            text_list_add(&in->params_taken, has.params[i].name);
    }
    add_values(&sweep, "--isa", settings_all(&self->options, "isa"));
    add_values(&sweep, "--cache", settings_all(&self->options, "cache"));
    if (has.threaded)
        add_values(&sweep, "--threads", threads);
    else
        settings_add(&sweep, "--threads", "1");

    double count = settings_combinations(&sweep);
    size_t first = self->contestant_count;
    bool ok = (double)self->contestant_count + count <= MAX_CONTESTANTS || too_many(why);
    for (size_t i = 0; ok && i < (size_t)count; i++) {
        self->contestants = grow(self->contestants, self->contestant_count, sizeof *entry);
        contestant *who = &self->contestants[self->contestant_count++];
        *who = *entry;
        who->name = text_copy(entry->name);
        who->params = text_copy("");
        who->is_short_form = has.is_short_form;
        settings choice = settings_combination(&sweep, i);
        ok = apply_choice(who, &has, &sweep, &choice, why);
        settings_free(&choice);
        drop_if_repeated(self, first);
    }
    settings_free(&sweep);
    return ok;
}

bool lineup_choose(plan *in, job *self, failure *why)
{
    roster entries = {0};
    settings params = {0};
    text_list threads = {0};
    int preset = in->kernels.count ? 1 : in->machine.cores;
    bool ok = lineup_thread_counts(in, &self->options, preset, &threads, why) &&
              read_params(&self->options, &params, why) && roster_choose(in, self, &entries, why);
    for (size_t i = 0; ok && i < entries.count; i++)
        ok = add_contestants(in, self, &entries.items[i], &params, &threads, why);
    text_list_free(&threads);
    settings_free(&params);
    roster_free(&entries);
    return ok;
}

bool lineup_check_params(const plan *in, failure *why)
{
    const text_list *taken = &in->params_taken;
    bool ok = true;
    for (size_t i = 0; ok && !in->has_broken_kernel && i < in->job_count; i++) {
        settings params = {0};
        size_t index;
        ok = read_params(&in->jobs[i].options, &params, why);
        for (size_t j = 0; ok && j < params.count; j++)
            ok = text_choose("parameter", params.items[j].key, (const char *const *)taken->items,
                             taken->count, &index, why) ||
                 fail_at(why, "--param, for the chosen variants");
        settings_free(&params);
    }
    return ok;
}

#include "harness/report/runs.h"

#include <ctype.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"

static size_t shard_count(const report *source)
{
    const char *slash = strchr(or_empty(source->run.shard), '/');
    size_t count = slash ? strtoul(slash + 1, NULL, 10) : 1;
    return count ? count : 1;
}

static char *folder_of(const report *source)
{
    char *path = text_copy(or_empty(source->path)), *folder = text_copy(dirname(path));
    free(path);
    return folder;
}

/* Shards form one run if they agree on shard count, label and tbench's commit. If a folder holds
 * several of the files, those join only each other. A repeated shard index starts a new run. */
static char *key_of_shard(const report *source, group_list *folders, group_list *seen)
{
    size_t folder = groups_place(folders, folder_of(source));
    char *key = text_format("%zu\n%s\n%s\n%s", shard_count(source), or_empty(source->run.label),
                            or_empty(source->tbench.commit),
                            folders->items[folder].count > 1 ? folders->items[folder].key : "");
    text_append(&key, "\n%zu", groups_tally(seen, text_format("%s\n%s", key, source->run.shard)));
    return key;
}

typedef enum { BY_HOST, BY_FILE, BY_PATH, BY_PLACE } naming;

static char *name_of(const named_run *run, size_t place, naming way)
{
    const report *first = run->first;
    if (way <= BY_FILE && *or_empty(first->run.label))
        return text_copy(first->run.label);
    if (way == BY_HOST)
        return text_copy(run->report_count > 1 ? "" : or_empty(first->machine.host));

    char *name = run->report_count > 1 ? folder_of(first) : text_copy(or_empty(first->path));
    if (strcmp(name, ".") == 0) {
        free(name);
        name = text_copy("shards");
    }
    if (way == BY_PLACE)
        text_append(&name, "%s#%zu", *name ? " " : "run ", place + 1);
    if (way != BY_FILE)
        return name;
    if (text_ends_with(name, ".json"))
        name[strlen(name) - strlen(".json")] = '\0';
    char *slash = strrchr(name, '/');
    return slash ? memmove(name, slash + 1, strlen(slash)) : name;
}

/* Names the runs in this way, and returns whether the names are all different. */
static bool name_runs(run_list *self, naming way)
{
    group_list names = {0};
    bool distinct = true;
    for (size_t i = 0; i < self->count; i++) {
        free(self->items[i].name);
        char *name = self->items[i].name = name_of(&self->items[i], i, way);
        distinct &= *name && groups_tally(&names, text_copy(name)) == 0;
    }
    groups_free(&names);
    return distinct;
}

run_list runs_of(const report *reports, size_t count)
{
    run_list self = {.items = allocate(count, sizeof *self.items)};
    group_list folders = {0}, seen = {0}, keys = {0};
    for (size_t i = 0; i < count; i++)
        groups_tally(&folders, folder_of(&reports[i]));

    for (size_t i = 0; i < count; i++) {
        const report *source = &reports[i];
        size_t shards = shard_count(source);
        size_t place = groups_place(&keys, shards > 1 ? key_of_shard(source, &folders, &seen)
                                                      : text_format("%zu", i));
        named_run *run = &self.items[place];
        if (run->report_count++ == 0)
            *run = (named_run){NULL, source, 1, shards, true};
        run->complete &= source->run.complete;
        group_add(&self.reports, (entry){.report = source, .run = place});
        group_add_report(&self.all, source, place);
    }
    self.count = keys.count;
    for (size_t i = 0; i < self.count; i++)
        self.items[i].complete &= self.items[i].report_count >= self.items[i].shard_count;
    for (naming way = BY_HOST; !name_runs(&self, way) && way < BY_PLACE;)
        way++;

    groups_free(&folders);
    groups_free(&seen);
    groups_free(&keys);
    return self;
}

void runs_free(run_list *self)
{
    for (size_t i = 0; i < self->count; i++)
        free(self->items[i].name);
    free(self->items);
    group_free(&self->reports);
    group_free(&self->all);
    *self = (run_list){0};
}

/* The warning without its numbers, so that the same warning from two runs is shown once. */
static char *kind_of_warning(const char *warning)
{
    char *kind = text_copy(warning), *end = kind;
    for (; *warning; warning++) {
        bool in_name = end > kind && !isspace((unsigned char)end[-1]); /* such as k1.c */
        if (in_name || !strchr("0123456789.", *warning))
            *end++ = *warning;
    }
    *end = '\0';
    return kind;
}

static void sort_warnings(group_list *kinds, text_list *texts, entry from)
{
    group_list seen = {0};
    for (size_t i = 0; i < from.report->warnings.count; i++) {
        char *kind = kind_of_warning(from.report->warnings.items[i]);
        text_append(&kind, "\n%zu", groups_tally(&seen, text_copy(kind)));
        size_t place = groups_place(kinds, kind);
        group *runs = &kinds->items[place];
        if (runs->count == 0)
            text_list_add(texts, from.report->warnings.items[i]);
        if (runs->count == 0 || runs->entries[runs->count - 1].run != from.run)
            group_add(runs, from);
    }
    groups_free(&seen);
}

static void add_warnings(text_list *into, const run_list *self)
{
    group_list kinds = {0};
    text_list texts = {0};
    for (size_t i = 0; i < self->reports.count; i++)
        sort_warnings(&kinds, &texts, self->reports.entries[i]);
    for (size_t i = 0; i < texts.count; i++) {
        const group *runs = &kinds.items[i];
        char *text = text_copy("warning");
        for (size_t j = 0; self->count > 1 && j < runs->count && j < FEW_RUNS; j++)
            text_append(&text, "%s%s", j ? ", " : " in ", self->items[runs->entries[j].run].name);
        if (runs->count > FEW_RUNS)
            text_append(&text, " and %zu more", runs->count - FEW_RUNS);
        text_append(&text, ": %s", texts.items[i]);
        text_list_take(into, text);
    }
    text_list_free(&texts);
    groups_free(&kinds);
}

text_list runs_warnings(const run_list *self)
{
    text_list warnings = {0};
    add_warnings(&warnings, self);
    for (const named_run *run = self->items; run < self->items + self->count; run++)
        if (run->report_count < run->shard_count)
            text_list_take(&warnings, text_format("%s is incomplete: it has %zu of its %zu shards.",
                                                  run->name, run->report_count, run->shard_count));
        else if (!run->complete)
            text_list_take(&warnings,
                           text_format("%s is incomplete: it did not finish.", run->name));
    return warnings;
}

bool runs_may_be_history(const run_list *self)
{
    group_list cpus = {0};
    bool repeats = false;
    for (size_t i = 0; i < self->count; i++)
        repeats |= groups_tally(&cpus, text_copy(or_empty(self->items[i].first->machine.cpu))) >= 2;
    groups_free(&cpus);
    return repeats;
}

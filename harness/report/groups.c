#include "harness/report/groups.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"

typedef struct {
    const char *key;
    size_t place;
} index_node;

void group_add(group *self, entry item)
{
    self->entries = grow(self->entries, self->count, sizeof *self->entries);
    self->entries[self->count++] = item;
}

void group_add_report(group *self, const report *source, size_t run)
{
    for (size_t i = 0; i < source->result_count; i++)
        group_add(self, (entry){&source->results[i], source, run});
}

void group_free(group *self)
{
    free(self->key);
    free(self->entries);
    *self = (group){0};
}

static int by_key(const void *a, const void *b)
{
    return strcmp(((const index_node *)a)->key, ((const index_node *)b)->key);
}

size_t groups_place(group_list *self, char *key)
{
    index_node **found = tfind(&(index_node){.key = key}, &self->index, by_key);
    if (found) {
        free(key);
        return (*found)->place;
    }
    index_node *node = allocate(1, sizeof *node);
    *node = (index_node){key, self->count};
    allocated(tsearch(node, &self->index, by_key));
    self->items = grow(self->items, self->count, sizeof *self->items);
    self->items[self->count].key = key;
    return self->count++;
}

size_t groups_tally(group_list *self, char *key)
{
    size_t place = groups_place(self, key);
    group_add(&self->items[place], (entry){0});
    return self->items[place].count - 1;
}

group_list groups_of(const group *all, group_key *key)
{
    group_list groups = {0};
    for (size_t i = 0; i < all->count; i++) {
        char *text = key(&all->entries[i]);
        if (text) {
            size_t place = groups_place(&groups, text);
            group_add(&groups.items[place], all->entries[i]);
        }
    }
    return groups;
}

void groups_free(group_list *self)
{
    tdestroy(self->index, free);
    for (size_t i = 0; i < self->count; i++)
        group_free(&self->items[i]);
    free(self->items);
    *self = (group_list){0};
}

char *key_work(const entry *item)
{
    return text_copy(item->result->problem);
}

char *key_problem(const entry *item)
{
    char *key = key_work(item);
    if (*or_empty(item->result->name))
        text_append(&key, " (%s)", item->result->name);
    return key;
}

char *key_timed_problem(const entry *item)
{
    return result_is_timed(item->result) ? key_problem(item) : NULL;
}

char *key_name(const entry *item)
{
    return text_copy(item->result->variant);
}

char *key_variant(const entry *item)
{
    const result *self = item->result;
    if (self->params && *self->params)
        return text_format("%s %s", self->variant, self->params);
    return text_copy(self->variant);
}

char *key_versioned_variant(const entry *item)
{
    char *key = key_variant(item), *version = result_version(item->result);
    if (version)
        text_append(&key, " (%s)", version);
    free(version);
    return key;
}

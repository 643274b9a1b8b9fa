#include "harness/base/settings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"

static setting *find(const settings *self, const char *key)
{
    for (size_t i = 0; i < self->count; i++)
        if (strcmp(self->items[i].key, key) == 0)
            return &self->items[i];
    return NULL;
}

void settings_add(settings *self, const char *key, const char *value)
{
    setting *item = find(self, key);
    if (!item) {
        self->items = grow(self->items, self->count, sizeof *self->items);
        item = &self->items[self->count++];
        item->key = text_copy(key);
    }
    text_list_add(&item->values, value);
}

void settings_set(settings *self, const char *key, const char *value)
{
    settings_remove(self, key);
    settings_add(self, key, value);
}

void settings_copy_key(settings *to, const settings *from, const char *key)
{
    const text_list *values = settings_all(from, key);
    for (size_t i = 0; i < values->count; i++)
        settings_add(to, key, values->items[i]);
}

void settings_remove(settings *self, const char *key)
{
    setting *item = find(self, key);
    if (!item)
        return;
    free(item->key);
    text_list_free(&item->values);
    self->count--;
    memmove(item, item + 1, (size_t)(self->items + self->count - item) * sizeof *item);
}

void settings_override(settings *self, const settings *other)
{
    for (size_t i = 0; i < other->count; i++) {
        const setting *item = &other->items[i];
        settings_remove(self, item->key);
        for (size_t j = 0; j < item->values.count; j++)
            settings_add(self, item->key, item->values.items[j]);
    }
}

const text_list *settings_all(const settings *self, const char *key)
{
    static const text_list none;
    const setting *item = find(self, key);
    return item ? &item->values : &none;
}

const char *settings_get(const settings *self, const char *key)
{
    const text_list *values = settings_all(self, key);
    return values->count ? values->items[values->count - 1] : NULL;
}

bool settings_whole(const settings *self, const char *key, uint64_t least, uint64_t most,
                    uint64_t *value, failure *why)
{
    const char *text = settings_get(self, key);
    return !text || text_to_whole(text, least, most, value, why) || fail_at(why, "--%s", key);
}

bool settings_real(const settings *self, const char *key, double *value, failure *why)
{
    const char *text = settings_get(self, key);
    return !text || text_to_real(text, value, why) || fail_at(why, "--%s", key);
}

bool settings_equal(const settings *a, const settings *b)
{
    for (size_t i = 0; i < a->count; i++) {
        const char *other = settings_get(b, a->items[i].key);
        if (!other || strcmp(other, settings_get(a, a->items[i].key)) != 0)
            return false;
    }
    return a->count == b->count;
}

void settings_spell(const settings *self, const char *key, char **command)
{
    const text_list *values = settings_all(self, key);
    for (size_t i = 0; i < values->count; i++)
        text_add_option(command, key, values->items[i]);
}

bool settings_percentage(const settings *self, const char *key, double *share, failure *why)
{
    const char *text = settings_get(self, key);
    *share = NAN;
    if (!text)
        return true;
    char *end;
    double value = strtod(text, &end);
    bool has_sign = strcmp(end + strspn(end, " "), "%") == 0;
    if (end == text || (*end && !has_sign) || !isfinite(value) || value < 0)
        return fail(why, "--%s: '%.80s' is not a percentage, such as 3%% or 2.5%%", key, text);
    if (!has_sign && value > 0 && value < 1)
        return fail(why, "--%s: '%s' could mean %g%% or %g%%; write the sign %% after it", key,
                    text, value, 100 * value);
    *share = value / 100;
    return true;
}

bool settings_gather(const settings *self, const char *key, settings *named, failure *why)
{
    const text_list *items = settings_all(self, key);
    char *name = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < items->count; i++) {
        text_list parts = text_split(items->items[i], "=");
        if (parts.count == 2) {
            free(name);
            name = text_copy(parts.items[0]);
        }
        ok = (name && parts.count <= 2) ||
             fail(why, "--%s: '%.80s' is not NAME=V1,V2", key, items->items[i]);
        if (ok)
            settings_add(named, name, parts.items[parts.count - 1]);
        text_list_free(&parts);
    }
    free(name);
    return ok;
}

double settings_combinations(const settings *self)
{
    double count = 1;
    for (size_t i = 0; i < self->count; i++)
        count *= (double)self->items[i].values.count;
    return count;
}

settings settings_combination(const settings *self, size_t index)
{
    settings chosen = {0};
    size_t period = (size_t)settings_combinations(self);
    for (size_t i = 0; i < self->count; i++) {
        const setting *item = &self->items[i];
        period /= item->values.count;
        settings_add(&chosen, item->key, item->values.items[index / period % item->values.count]);
    }
    return chosen;
}

void settings_free(settings *self)
{
    for (size_t i = 0; i < self->count; i++) {
        free(self->items[i].key);
        text_list_free(&self->items[i].values);
    }
    free(self->items);
    *self = (settings){0};
}

#include "cli/pick.h"

#include <stdlib.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/problem/shape.h"
#include "harness/report/groups.h"

static bool has_variant(const result *self, const char *name)
{
    return text_equal(self->variant, name) || text_equal(name, "all");
}

static bool has_words(const result *self, const char *text)
{
    text_list words = text_split(text, " ");
    bool has_all = true;
    for (size_t i = 0; i < words.count; i++)
        has_all &= strcasestr(self->problem, words.items[i]) ||
                   strcasestr(or_empty(self->name), words.items[i]);
    text_list_free(&words);
    return has_all;
}

/* One number stands for every length. */
static bool has_size(const result *self, const char *size)
{
    shape own, asked;
    failure is_a_pair;
    if (!shape_parse(or_empty(self->size), &own, &is_a_pair) ||
        !shape_parse(size, &asked, &is_a_pair))
        return text_equal(or_empty(self->size), size);
    bool is_one = asked.axes == 1;
    while (is_one && asked.axes < own.axes)
        asked.length[asked.axes++] = asked.length[0];
    return shape_equal(&own, &asked);
}

typedef struct {
    const char *option;
    bool (*matches)(const result *self, const char *value);
    const text_list *values;
} criterion;

static bool is_picked(const result *self, const void *context)
{
    const criterion *by = context;
    for (size_t i = 0; i < by->values->count; i++)
        if (by->matches(self, by->values->items[i]))
            return true;
    return by->values->count == 0;
}

static bool check_value(const report_list *reports, const criterion *by, const char *value,
                        failure *why)
{
    text_list names = {0};
    bool is_met = false;
    for (size_t i = 0; i < reports->count && !is_met; i++)
        for (size_t j = 0; j < reports->items[i].result_count && !is_met; j++) {
            const result *each = &reports->items[i].results[j];
            is_met = by->matches(each, value);
            if (by->matches == has_variant && !text_list_has(&names, each->variant))
                text_list_add(&names, each->variant);
        }
    bool ok = is_met ||
              (names.count > 0 ? text_list_choose("variant", &names, &value, why)
                               : fail(why, "--%s %s picks none of the results", by->option, value));
    text_list_free(&names);
    return ok;
}

bool pick_results(report_list *reports, const settings *options, failure *why)
{
    criterion criteria[] = {
        {"variant", has_variant, NULL}, {"problem", has_words, NULL}, {"size", has_size, NULL}};
    for (criterion *by = criteria; by < criteria + COUNT_OF(criteria); by++) {
        by->values = settings_all(options, by->option);
        for (size_t i = 0; i < by->values->count; i++)
            if (!check_value(reports, by, by->values->items[i], why))
                return false;
        for (size_t i = 0; i < reports->count; i++)
            report_keep_results(&reports->items[i], is_picked, by);
    }
    return true;
}

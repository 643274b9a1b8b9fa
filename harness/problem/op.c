#include "harness/problem/op.h"

#include <assert.h>
#include <stdlib.h>

enum { MAX_OPS = 64 };

static const op *ops[MAX_OPS + 1];
static size_t op_count;

void op_register(const op *kind)
{
    assert(op_count < MAX_OPS);
    size_t place = op_count++;
    for (; place > 0 && ops[place - 1]->order > kind->order; place--)
        ops[place] = ops[place - 1];
    ops[place] = kind;
}

void op_register_alone(const op *kind)
{
    while (op_count > 0)
        ops[--op_count] = NULL;
    op_register(kind);
}

const op *op_at(size_t index)
{
    return ops[index];
}

bool op_find(const char *name, const op **kind, failure *why)
{
    const char *names[MAX_OPS];
    for (size_t i = 0; i < op_count; i++)
        names[i] = ops[i]->name;
    size_t index;
    if (!text_choose("op", name, names, op_count, &index, why))
        return false;
    *kind = ops[index];
    return true;
}

const op_option *op_find_option(const op *kind, const char *name)
{
    for (const op_option *option = kind->options; option && option->name; option++)
        if (strcmp(option->name, name) == 0)
            return option;
    return NULL;
}

bool op_choose(const settings *chosen, const char *key, const char *const *names, size_t count,
               size_t *index, failure *why)
{
    const char *word = settings_get(chosen, key);
    *index = 0;
    return !word || text_choose("value", word, names, count, index, why) ||
           fail_at(why, "--%s", key);
}

void op_set_number(problem *self, const char *name, double value, double preset)
{
    char *text = text_of_number(value);
    problem_set(self, name, value);
    if (value != preset)
        text_append(&self->options, " %s=%s", name, text);
    free(text);
}

void op_add_cases(text_list *cases, const char *sizes, const char *options, ...)
{
    char tail[256];
    va_list arguments;
    va_start(arguments, options);
    vsnprintf(tail, sizeof tail, options, arguments);
    va_end(arguments);

    text_list each = text_split(sizes, " ");
    for (size_t i = 0; i < each.count; i++)
        text_list_take(cases, text_format("%s %s", each.items[i], tail));
    text_list_free(&each);
}

#include "harness/problem/selection.h"

#include <inttypes.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/problem/gguf.h"
#include "harness/problem/input_files.h"
#include "harness/problem/model.h"
#include "harness/problem/npy.h"
#include "harness/problem/shape_file.h"
#include "harness/problem/spelling.h"

typedef struct {
    const op *op;
    settings sweep; /* the options that describe a problem, except its size */
    double memory;
    problem_list *list;
    void *seen;      /* a search tree of the list's texts and names */
    double attempts; /* problems built so far; repeats count towards the limit too */
    model_part part; /* of the problems being added */
} selector;

/* --set NAME=V1,V2 is another way to give an op's option, and the only way for an op file's. */
static bool copy_set_values(selector *self, const settings *options, failure *why)
{
    settings named = {0}, own = {0};
    text_list names = {0};
    for (const op_option *option = self->op->options; option && option->name; option++)
        if (option->value && option->kind != VALUE_LIST)
            text_list_add(&names, option->name);
    bool ok = settings_gather(options, "set", &named, why);
    for (size_t i = 0; ok && i < named.count; i++) {
        const char *name = named.items[i].key;
        ok = text_list_choose("setting", &names, &name, why) ||
             fail_at(why, "--set, for %s", self->op->name);
        for (size_t j = 0; ok && j < named.items[i].values.count; j++)
            settings_add(&own, name, named.items[i].values.items[j]);
    }
    settings_override(&self->sweep, &own);
    settings_free(&own);
    settings_free(&named);
    text_list_free(&names);
    return ok;
}

static bool read_sweep(selector *self, const settings *options, failure *why)
{
    const text_list *doubts = settings_all(options, DOUBTS_KEY);
    for (size_t i = 0; i < doubts->count; i++)
        text_list_add(&self->list->notes, doubts->items[i]);
    settings_copy_key(&self->sweep, options, "dtype");
    settings_copy_key(&self->sweep, options, "layout");
    for (const op_option *option = self->op->options; !self->op->file && option && option->name;
         option++)
        settings_copy_key(&self->sweep, options, option->name);
    return copy_set_values(self, options, why);
}

static void selector_end(selector *self)
{
    settings_free(&self->sweep);
    tdestroy(self->seen, free);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

static bool check_memory(const selector *self, const problem *built, failure *why)
{
    double bytes = problem_memory(built);
    for (size_t i = built->input_count; i < built->operand_count; i++)
        if (built->operands[i].role == ROLE_UPDATED)
            bytes += (double)operand_span(&built->operands[i]);
    if (bytes <= self->memory)
        return true;
    char *needed = text_of_bytes(bytes), *available = text_of_bytes(self->memory);
    failure_set(why, "%s %.200s is too large: it needs %s of memory, and %s is available",
                built->op->name, built->size, needed, available);
    free(available);
    free(needed);
    return false;
}

static bool keep(selector *self, const problem *built, const char *name, failure *why)
{
    if (!check_memory(self, built, why))
        return false;
    char *key = text_format("%s\n%s\n%s", built->text, name ? name : "",
                            self->part.model ? self->part.model : "");
    if (*(char **)allocated(tsearch(key, &self->seen, compare_texts)) != key) {
        free(key);
        return true;
    }
    problem_list *list = self->list;
    list->items = grow(list->items, list->count, sizeof *list->items);
    list->items[list->count] =
        (listed_problem){text_copy(built->text),
                         text_copy(name),
                         problem_cost(built),
                         list->count,
                         {text_copy(self->part.model), self->part.uses, self->part.share}};
    list->count++;
    return true;
}

static bool check_count(double count, failure *why)
{
    return count <= MAX_PROBLEMS || fail(why, "more than the limit of %d problems", MAX_PROBLEMS);
}

/* Every combination of the sweep, on top of `base`. */
static bool add_sweep(selector *self, const settings *base, const char *name, failure *why)
{
    double count = settings_combinations(&self->sweep);
    bool ok = check_count(self->attempts += count, why);
    for (size_t i = 0; ok && i < (size_t)count; i++) {
        settings swept = settings_combination(&self->sweep, i), chosen = {0};
        settings_override(&chosen, base);
        settings_override(&chosen, &swept);
        problem built;
        ok = problem_build(self->op, &chosen, &built, why) && keep(self, &built, name, why);
        problem_free(&built);
        settings_free(&chosen);
        settings_free(&swept);
    }
    return ok;
}

static bool add_sizes(selector *self, const text_list *sizes, const char *name, failure *why)
{
    bool ok = check_count((double)sizes->count * settings_combinations(&self->sweep), why);
    settings base = {0};
    for (size_t i = 0; ok && i < sizes->count; i++) {
        settings_set(&base, "size", sizes->items[i]);
        ok = add_sweep(self, &base, name, why);
    }
    settings_free(&base);
    return ok;
}

static bool add_size(void *context, const char *size, const char *name, failure *why)
{
    text_list sizes = {0};
    bool ok = (range_expand(size, MAX_PROBLEMS, &sizes, why) || fail_at(why, "size")) &&
              add_sizes(context, &sizes, name, why);
    text_list_free(&sizes);
    return ok;
}

static bool add_text(selector *self, const char *text, failure *why)
{
    const op *kind = self->op;
    settings base = {0};
    bool ok = problem_split(text, &kind, &base, why) &&
              (kind == self->op || fail(why, "it is not a problem of %s", self->op->name)) &&
              add_sweep(self, &base, NULL, why);
    settings_free(&base);
    return ok;
}

/* ---- Models ---- */

static bool add_products(selector *self, const model *of, const char *tokens, failure *why)
{
    bool ok = true;
    for (size_t i = 0; ok && i < of->count; i++) {
        const model_product *each = &of->products[i];
        char *size = text_format("%sx%" PRIu64 "x%" PRIu64, tokens, each->n, each->k);
        char *name = text_join((const char *const *)each->names.items, each->names.count, ", ");
        settings base = {0};
        settings_add(&base, "size", size);
        settings_add(&base, "dtype", each->dtype);
        self->part = (model_part){of->name, each->uses,
                                  each->uses * (double)each->n * (double)each->k / of->weights};
        ok = add_sweep(self, &base, name, why) || fail_at(why, "%s: %s", of->name, name);
        self->part = (model_part){0};
        settings_free(&base);
        free(name);
        free(size);
    }
    return ok;
}

static bool read_tokens(const settings *options, text_list *counts, failure *why)
{
    text_list preset = text_split(PRESET_TOKENS, ",");
    const text_list *given =
        settings_get(options, "tokens") ? settings_all(options, "tokens") : &preset;
    bool ok = true;
    for (size_t i = 0; ok && i < given->count; i++)
        ok = range_expand(given->items[i], MAX_PROBLEMS, counts, why);
    uint64_t count;
    for (size_t i = 0; ok && i < counts->count; i++)
        ok = length_parse(counts->items[i], 1, &count, why);
    text_list_free(&preset);
    return ok || fail_at(why, "--tokens");
}

/* Each --dtype value gives a separate model, whose matrices of one shape form one product. */
static bool add_model(selector *self, const settings *options, const char *name, failure *why)
{
    if (!op_is_quantised(self->op))
        return fail(why, "%s is a model, which is for qmatmul and not for %s", name,
                    self->op->name);
    const text_list *dtypes = settings_all(options, "dtype");
    text_list tokens = {0};
    bool ok = read_tokens(options, &tokens, why);
    settings_remove(&self->sweep, "dtype");
    for (size_t i = 0; ok && (i == 0 || i < dtypes->count); i++) {
        model opened;
        ok = (gguf_is_meant(name) ? model_from_file : model_built_in)(
            &opened, name, dtypes->count ? dtypes->items[i] : NULL, why);
        for (size_t j = 0; ok && j < tokens.count; j++)
            ok = add_products(self, &opened, tokens.items[j], why);
        for (size_t j = 0; j < opened.notes.count; j++)
            text_list_add(&self->list->notes, opened.notes.items[j]);
        model_free(&opened);
    }
    settings_copy_key(&self->sweep, options, "dtype");
    text_list_free(&tokens);
    return ok;
}

static bool names_model(const settings *options)
{
    const text_list *files = settings_all(options, "shapes");
    bool any = settings_get(options, "model");
    for (size_t i = 0; i < files->count; i++)
        any |= gguf_is_meant(files->items[i]);
    return any;
}

/* ---- --input ---- */

static bool add_described(selector *self, const text_list *paths, const tb_tensor *files,
                          const char *size, failure *why)
{
    settings base = {0};
    if (op_is_quantised(self->op))
        settings_copy_key(&base, &self->sweep, "dtype");
    if (size)
        settings_add(&base, "size", size);
    bool ok = input_files_imply(self->op, files, paths->count, &base, why) &&
              add_sweep(self, &base, NULL, why);
    for (size_t i = 0; ok && i < self->list->count; i++)
        ok = input_files_match(self->list->items[i].text, paths, files,
                               settings_get(&self->sweep, "dtype"), why);
    settings_free(&base);
    return ok;
}

static bool add_inputs(selector *self, const text_list *paths, const char *size, failure *why)
{
    if (paths->count > TB_MAX_INPUTS)
        return fail(why, "--input: more than the limit of %d files", TB_MAX_INPUTS);
    tb_tensor *files = allocate(paths->count, sizeof *files);
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++)
        ok = npy_describe(paths->items[i], &files[i], why);
    if (ok && !add_described(self, paths, files, size, why))
        ok = fail_at(why, "--input %s%s%s", paths->items[0], paths->count > 1 ? " ... " : "",
                     paths->count > 1 ? paths->items[paths->count - 1] : "");
    free(files);
    return ok;
}

/* ---- The whole selection ---- */

static bool names_sizes(const settings *options)
{
    return settings_get(options, "size") || settings_get(options, "shapes") ||
           settings_get(options, "model") || settings_get(options, "problem");
}

bool selection_is_explicit(const settings *options)
{
    return names_sizes(options) || settings_get(options, "input");
}

static bool add_all(selector *self, const settings *options, failure *why)
{
    const text_list *inputs = settings_all(options, "input");
    const text_list *sizes = settings_all(options, "size");
    if (settings_get(options, "tokens") && !names_model(options))
        return fail(why, "--tokens is for a model, from --shapes MODEL.gguf or --model");
    /* An op file may have sizes that its arrays' shapes do not show, so it may take a --size
     * too. */
    bool may_have_size = self->op->file && sizes->count == 1;
    if (inputs->count > 0)
        return names_sizes(options) && !may_have_size
                   ? fail(why,
                          "--input gives the size, so leave out --size, --shapes and --problem")
                   : add_inputs(self, inputs, settings_get(options, "size"), why);
    if (!names_sizes(options))
        return add_size(self, self->op->preset_size, NULL, why);

    const text_list *files = settings_all(options, "shapes");
    const text_list *texts = settings_all(options, "problem");
    size_receiver receiver = {self->op->size_names, add_size, self, &self->list->notes};
    bool ok = true;
    for (size_t i = 0; ok && i < sizes->count; i++)
        ok = add_size(self, sizes->items[i], NULL, why);
    for (size_t i = 0; ok && i < files->count; i++)
        ok = gguf_is_meant(files->items[i]) ? add_model(self, options, files->items[i], why)
                                            : shape_file_read(files->items[i], &receiver, why);
    if (ok && settings_get(options, "model"))
        ok = add_model(self, options, settings_get(options, "model"), why);
    for (size_t i = 0; ok && i < texts->count; i++)
        ok = add_text(self, texts->items[i], why) ||
             fail_at(why, "problem '%.80s'", texts->items[i]);
    return ok;
}

bool selection_expand(const op *kind, const settings *options, double memory, problem_list *list,
                      failure *why)
{
    selector self = {.op = kind, .memory = memory, .list = list};
    bool ok = read_sweep(&self, options, why) && add_all(&self, options, why);
    selector_end(&self);
    return ok;
}

static int by_cost(const void *a, const void *b)
{
    const listed_problem *first = a, *second = b;
    if (first->cost != second->cost)
        return first->cost < second->cost ? -1 : 1;
    return first->place < second->place ? -1 : 1;
}

bool selection_edge_cases(const op *kind, const settings *options, problem_list *list, failure *why)
{
    selector self = {.op = kind, .memory = INFINITY, .list = list};
    text_list cases = {0};
    if (read_sweep(&self, options, why))
        kind->edge_cases(&cases);
    /* Cases that clash with an option are skipped, as when --layout lists too few inputs. */
    bool any = false;
    for (size_t i = 0; i < cases.count; i++) {
        if (settings_get(options, "packed"))
            *strchrnul(cases.items[i], ' ') = '\0';
        any |= add_text(&self, cases.items[i], why);
    }
    if (any)
        qsort(list->items, list->count, sizeof *list->items, by_cost);
    text_list_free(&cases);
    selector_end(&self);
    return any;
}

void problem_list_free(problem_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].text);
        free(list->items[i].name);
        free(list->items[i].part.model);
    }
    text_list_free(&list->notes);
    free(list->items);
    *list = (problem_list){0};
}

/* tbench list [OP]. The listing is gathered as JSON, and the text is printed from that. */
#include <stdlib.h>

#include "cli/help.h"
#include "cli/outputs.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/load/registry.h"
#include "harness/plan/plan.h"
#include "harness/problem/suite.h"
#include "harness/report/page.h"

enum { SUMMARY_COLUMN = 18, DETAIL_COLUMN = 20 };

/* Caches each `load` hook's answer, since variants share hooks and a driver is slow to load. */
typedef struct {
    const plan *plan;
    struct attempt {
        tb_hook *load;
        reply answer;
    } * attempts;
    size_t count;
} prober;

static const reply *try_loading(prober *self, const op *kind, const tb_variant *variant)
{
    for (size_t i = 0; i < self->count; i++)
        if (self->attempts[i].load == variant->load)
            return &self->attempts[i].answer;
    variant_info info = variant_built_in(kind, variant, self->plan->options);
    self->attempts = grow(self->attempts, self->count, sizeof *self->attempts);
    struct attempt *made = &self->attempts[self->count++];
    *made = (struct attempt){variant->load, method_load(&self->plan->method, &info)};
    variant_free(&info);
    return &made->answer;
}

static void add_dtypes(cJSON *object, unsigned set)
{
    char *list = dtype_list(set);
    json_add_text(object, "dtypes", list);
    free(list);
}

static void describe_variant(cJSON *object, prober *probe, const op *kind, const tb_variant *of)
{
    const reply *loaded = of->load ? try_loading(probe, kind, of) : NULL;
    bool is_available = !loaded || loaded->status == STATUS_OK;
    json_add_text(object, "name", of->name);
    json_add_text(object, "summary", of->summary ? of->summary : "");
    json_add_text(object, "builds_on", of->features & TB_STEP ? of->step.builds_on : NULL);
    json_add_text(object, "wins_at", of->features & TB_STEP ? of->step.wins_at : NULL);
    add_dtypes(object, of->dtypes ? of->dtypes & kind->dtypes : TB_TYPE(TB_F32));
    json_add(object, "threaded", cJSON_CreateBool((of->features & TB_THREADED) != 0));
    json_add(object, "strided", cJSON_CreateBool((of->features & TB_STRIDED) != 0));
    json_add(object, "available", cJSON_CreateBool(is_available));
    json_add_text(object, "reason", is_available ? NULL : loaded->reason);
    json_add_text(object, "impl", loaded && is_available && *loaded->impl ? loaded->impl : NULL);
    cJSON *params = json_add(object, "params", cJSON_CreateArray());
    for (const tb_param *each = of->params; each < of->params + TB_MAX_PARAMS && each->name;
         each++) {
        cJSON *param = json_add(params, NULL, cJSON_CreateObject());
        json_add_text(param, "name", each->name);
        json_add_text(param, "summary", each->summary ? each->summary : "");
        json_add(param, "default", cJSON_CreateNumber((double)each->preset));
        json_add(param, "least", cJSON_CreateNumber((double)each->least));
        json_add(param, "most", cJSON_CreateNumber((double)each->most));
    }
}

static void describe_suites(cJSON *suites)
{
    char *name;
    for (size_t i = 0; (name = suite_name_at(i)); i++) {
        suite opened = {0};
        failure why;
        cJSON *object = json_add(suites, NULL, cJSON_CreateObject());
        json_add_text(object, "name", name);
        json_add_text(object, "summary",
                      suite_open(name, &opened, &why) ? opened.description : why.text);
        suite_free(&opened);
        free(name);
    }
}

static cJSON *describe(prober *probe, const op *only)
{
    cJSON *root = allocated(cJSON_CreateObject()),
          *ops = json_add(root, "ops", cJSON_CreateArray());
    const op *kind;
    for (size_t i = 0; (kind = op_at(i)); i++) {
        if (only && kind != only)
            continue;
        cJSON *object = json_add(ops, NULL, cJSON_CreateObject());
        json_add_text(object, "name", kind->name);
        json_add_text(object, "summary", kind->summary);
        add_dtypes(object, kind->dtypes);
        cJSON *variants = json_add(object, "variants", cJSON_CreateArray());
        const tb_variant *variant;
        for (size_t j = 0; (variant = registry_at(kind->name, j)); j++)
            describe_variant(json_add(variants, NULL, cJSON_CreateObject()), probe, kind, variant);
    }
    if (!only)
        describe_suites(json_add(root, "suites", cJSON_CreateArray()));
    return root;
}

static const char *text_at(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
}

static double number_at(const cJSON *object, const char *key)
{
    return cJSON_GetNumberValue(cJSON_GetObjectItem(object, key));
}

static void print_detail(char *text)
{
    help_explain(stdout, DETAIL_COLUMN, "", text);
    free(text);
}

static void print_entry(const cJSON *entry)
{
    help_explain(stdout, SUMMARY_COLUMN, text_at(entry, "name"),
                 text_at(entry, "summary") ? text_at(entry, "summary") : "");
    if (text_at(entry, "reason"))
        print_detail(text_format("unavailable: %s", text_at(entry, "reason")));
    if (text_at(entry, "impl"))
        print_detail(text_format("found: %s", text_at(entry, "impl")));
    const cJSON *param;
    cJSON_ArrayForEach (param, cJSON_GetObjectItem(entry, "params"))
        print_detail(text_format("--param %s=%.0f: %s (%.0f to %.0f)", text_at(param, "name"),
                                 number_at(param, "default"), text_at(param, "summary"),
                                 number_at(param, "least"), number_at(param, "most")));
}

static void print(const cJSON *root)
{
    const cJSON *kind, *entry, *suites = cJSON_GetObjectItem(root, "suites");
    cJSON_ArrayForEach (kind, cJSON_GetObjectItem(root, "ops")) {
        page out = page_for(stdout, FORMAT_TABLE, outputs_terminal());
        page_heading(&out, "%s: %s (%s)", text_at(kind, "name"), text_at(kind, "summary"),
                     text_at(kind, "dtypes"));
        cJSON_ArrayForEach (entry, cJSON_GetObjectItem(kind, "variants"))
            print_entry(entry);
        fputs(suites ? "\n" : "", stdout);
    }
    fputs(suites ? "suites, for tbench run:\n" : "", stdout);
    cJSON_ArrayForEach (entry, suites)
        print_entry(entry);
}

static exit_status carry_out(const invocation *call)
{
    const op *only = NULL;
    uint64_t device = UINT64_MAX;
    outputs to;
    plan empty = {0};
    failure why;
    if (!expect_arguments(call, 0, 1, NULL, &why) ||
        (call->arguments.count && !op_find(call->arguments.items[0], &only, &why)) ||
        !settings_whole(&call->options, "device", 0, MAX_DEVICE, &device, &why) ||
        !outputs_open(call, &to, &why) ||
        (to.format > FORMAT_JSON && !fail(&why, "list writes only a table or JSON")) ||
        !plan_start(&empty, MODE_CHECK, PURPOSE_MEASURE, &call->options, call->words[0], NULL,
                    &why))
        return complain(&why);

    empty.method.device = device == UINT64_MAX ? -1 : (int)device;
    prober probe = {.plan = &empty};
    cJSON *root = describe(&probe, only);
    if (to.format == FORMAT_JSON) {
        json_write(stdout, root);
    } else {
        print(root);
        cJSON_Delete(root);
    }
    free(probe.attempts);
    plan_free(&empty);
    return EXIT_RIGHT;
}

const command list_command = {
    .name = "list",
    .arguments = "[OP] [options]",
    .summary = "list ops, variants, their parameters and suites, and say what is unavailable here",
    .examples = "tbench list\n"
                "tbench list matmul --json\n",
    .bit = FOR_LIST,
    .carry_out = carry_out,
};

#include "harness/definition/op_file.h"

#include <math.h>
#include <stdlib.h>

#include "harness/check/answers.h"
#include "harness/definition/cases.h"
#include "harness/definition/data.h"
#include "harness/problem/form.h"

static struct {
    op op;
    outline outline;
    size_space space;
    glue_invoke *invoke;
    short_form form;
    argument_values preset;
    op_option options[MAX_PARAMETERS + 1];
    char *size_names, *dtypes;
} file;

const outline *op_file_outline(void)
{
    return &file.outline;
}

/* A problem's attributes are the sizes and scalars, in the order of the parameters. */
argument_values op_file_arguments(const problem *of)
{
    argument_values given = {0};
    const tb_attribute *next = of->attributes;
    for (size_t i = 0; i < file.outline.count; i++)
        if (file.outline.parameters[i].kind != PARAMETER_ARRAY)
            given.of[i] = next++->values[0];
    return given;
}

figures op_file_figures(const problem *of)
{
    argument_values given = op_file_arguments(of);
    figures found;
    failure passed_when_built;
    sizes_evaluate(&file.space, &given, &found, &passed_when_built);
    return found;
}

/* ---- Problems ---- */

/* The text has each scalar as it was given, and the attribute as the function gets it. */
static bool read_scalars(problem *self, const settings *chosen, argument_values *given,
                         failure *why)
{
    for (size_t i = 0; i < file.outline.count; i++) {
        const parameter *each = &file.outline.parameters[i];
        if (each->kind != PARAMETER_SCALAR)
            continue;
        const char *text = settings_get(chosen, each->name);
        if (text && !text_to_real(text, &given->of[i], why))
            return fail_at(why, "--set %s", each->name);
        char *number = text_of_number(given->of[i]);
        text_append(&self->options, " %s=%s", each->name, number);
        free(number);
        given->of[i] = dtype_round(each->dtype, given->of[i]);
    }
    return true;
}

static const parameter *array_at(size_t which)
{
    for (size_t i = 0; i < file.outline.count; i++)
        if (file.outline.parameters[i].kind == PARAMETER_ARRAY &&
            file.outline.parameters[i].operand == which)
            return &file.outline.parameters[i];
    return NULL;
}

static void add_operands(problem *self, const figures *found)
{
    for (const parameter *array; (array = array_at(self->operand_count));) {
        shape bounds = {.axes = array->axes};
        for (int axis = 0; axis < array->axes; axis++)
            bounds.length[axis] = (size_t)found->of[array - file.outline.parameters].length[axis];
        operand *added = problem_add_operand(self, array->role, array->name, &bounds, NULL);
        added->dtype = array->dtype;
        added->has_own_dtype = true;
    }
}

static bool build(problem *self, const settings *chosen, failure *why)
{
    const char *size = settings_get(chosen, "size");
    argument_values given = sizes_start(&file.outline);
    figures found;
    if (!read_scalars(self, chosen, &given, why))
        return false;
    if (!sizes_parse(&file.outline, size, &given, why) ||
        !sizes_evaluate(&file.space, &given, &found, why))
        return fail_at(why, "size '%.80s'", size);

    add_operands(self, &found);
    for (size_t i = 0; i < file.outline.count; i++)
        if (file.outline.parameters[i].kind != PARAMETER_ARRAY)
            problem_set(self, file.outline.parameters[i].name, given.of[i]);
    self->size = sizes_text(&file.outline, &given);
    self->flops = found.flops;
    self->work = sizes_work(&file.outline, &given, &found);
    return true;
}

static bool keep_own_dtypes(problem *self, failure *why)
{
    text_list names = text_split(self->dtype, ":");
    bool ok = true;
    for (size_t i = 0; ok && i < self->operand_count; i++) {
        const char *own = dtype_of(self->operands[i].dtype)->name;
        ok = strcmp(names.items[i % names.count], own) == 0 ||
             fail(why, "--dtype: the definition sets the types, and there %s is %s",
                  self->operands[i].name, own);
    }
    text_list_free(&names);
    return ok;
}

static bool fit_inputs(const shape *shapes, size_t count, settings *chosen, failure *why)
{
    (void)why;
    settings_set(chosen, "dtype", file.dtypes);
    if (settings_get(chosen, "size"))
        return true;
    argument_values sizes = file.preset;
    sizes_fit_shapes(&file.space, shapes, count, &sizes);
    char *size = sizes_text(&file.outline, &sizes);
    settings_set(chosen, "size", size);
    free(size);
    return true;
}

static void edge_cases(text_list *cases)
{
    cases_add(&file.space, &file.preset, cases);
}

/* ---- Trials ---- */

static unsigned rounds(const problem *self, data_kind kind)
{
    (void)self;
    return kind == DATA_PLAIN ? SCALES : kind == DATA_SHARP;
}

static void fill(const problem *self, const dataset *data, const tb_tensor *stored)
{
    figures found = op_file_figures(self);
    data_fill(&file.outline, &found, data, stored);
}

static void reference(const problem *self, const dataset *data, const tb_tensor *seen,
                      judge *verdicts)
{
    (void)seen;
    answers_judge(data->answers, problem_outputs(self), verdicts);
}

static void call_short_form(const problem *self, void (*function)(void), const tb_call *call)
{
    double values[MAX_PARAMETERS + 1];
    void *arrays[MAX_PARAMETERS + 1];
    const tb_attribute *next = self->attributes;
    for (size_t i = 0; i < file.outline.count; i++) {
        const parameter *each = &file.outline.parameters[i];
        if (each->kind == PARAMETER_ARRAY)
            arrays[i] = call->in[each->operand].data; /* the outputs follow the inputs */
        else
            values[i] = next++->values[0];
    }
    file.invoke(function, values, arrays);
}

/* ---- The op ---- */

static bool list_parameters(failure *why)
{
    op_option *option = file.options;
    file.size_names = text_copy("");
    for (size_t i = 0; i < file.outline.count; i++) {
        const parameter *each = &file.outline.parameters[i];
        if (each->kind == PARAMETER_SIZE)
            text_append(&file.size_names, "%s%s", *file.size_names ? " " : "", each->name);
        if (each->kind != PARAMETER_SCALAR)
            continue;
        if (!strcmp(each->name, "size") || !strcmp(each->name, "dtype") ||
            !strcmp(each->name, "layout"))
            return fail(why, "a scalar cannot be named '%s', as every problem has one", each->name);
        *option++ = (op_option){.name = each->name, .value = "NUMBER"};
    }
    for (size_t i = 0; array_at(i); i++)
        text_append(&file.dtypes, "%s%s", i ? ":" : "", dtype_of(array_at(i)->dtype)->name);
    return true;
}

static void describe_form(void)
{
    static const form_kind kinds[] = {[PARAMETER_SIZE] = FORM_SIZE,
                                      [PARAMETER_SCALAR] = FORM_SCALAR,
                                      [PARAMETER_ARRAY] = FORM_ARRAY};
    for (file.form.count = 0; file.form.count < file.outline.count; file.form.count++) {
        const parameter *each = &file.outline.parameters[file.form.count];
        form_parameter *to = &file.form.parameters[file.form.count];
        bool is_result = each->kind == PARAMETER_ARRAY && each->axes == 0;
        *to = (form_parameter){"", is_result ? FORM_RESULT : kinds[each->kind], each->dtype,
                               each->operand};
        memcpy(to->name, each->name, sizeof to->name);
    }
}

static bool choose_preset(failure *why)
{
    const char *given = file.outline.preset_size;
    figures found;
    file.preset = sizes_start(&file.outline);
    if (!*given && !cases_guess_preset(&file.space, &file.preset, why))
        return false;
    if (*given && !(sizes_parse(&file.outline, given, &file.preset, why) &&
                    sizes_evaluate(&file.space, &file.preset, &found, why)))
        return fail_at(why, "#pragma tbench size=%s", given);
    char *size = sizes_text(&file.outline, &file.preset);
    snprintf(file.outline.preset_size, sizeof file.outline.preset_size, "%s", size);
    free(size);
    return true;
}

bool op_file_register(const outline *described, evaluator figure_out, glue_invoke *invoke,
                      failure *why)
{
    file.space = (size_space){&file.outline, figure_out};
    file.invoke = invoke;
    if (file.op.name)
        return true;
    file.outline = *described;
    if (!list_parameters(why) || !choose_preset(why))
        return false;
    describe_form();
    file.op = (op){
        .name = file.outline.name,
        .file = file.outline.path,
        .digest = file.outline.digest,
        .preset_size = file.outline.preset_size,
        .preset_dtype = file.dtypes,
        .dtypes = TB_ALL_TYPES,
        .mixes_dtypes = true,
        .options = file.options,
        .size_names = file.size_names,
        .build = build,
        .adapt_to_dtypes = keep_own_dtypes,
        .fit_inputs = fit_inputs,
        .rounds = rounds,
        .fill = fill,
        .reference = reference,
        .edge_cases = edge_cases,
        .signature = file.outline.signature,
        .form = &file.form,
        .call_short_form = call_short_form,
    };
    op_register_alone(&file.op);
    return true;
}

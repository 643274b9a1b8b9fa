#include "harness/measure/definition.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/definition/objects.h"
#include "harness/definition/op_file.h"
#include "harness/definition/source.h"
#include "harness/machine/signals.h"
#include "harness/measure/worker_handle.h"
#include "harness/problem/spelling.h"

enum { ANSWER_SECONDS = 60, EXPRESSION_SECONDS = 10 };

struct definition {
    op_source source;
    kernel_file as_kernel;
    worker_config config;
    worker_handle *worker;    /* NULL until it is needed, and again after any failure */
    void *evaluated;          /* a search tree of evaluations */
    settings useless, failed; /* why a file of answers is no good, by its path */
    text_list warnings;
    bool has_skipped;
};

static reply ask(definition *self, request asked, const text_list *texts, double seconds)
{
    if (!self->worker)
        self->worker = worker_start(&self->config, false, false);
    reply answer = *worker_ask(self->worker, asked, texts, seconds);
    if (answer.status != STATUS_OK) {
        worker_end(self->worker);
        self->worker = NULL;
    }
    return answer;
}

/* ---- The file's expressions ---- */

/* Evaluations are cached, so that a problem that has been built once can always be built again. */
typedef struct {
    argument_values given;
    char figures[]; /* cut off after the last parameter */
} evaluation;

static int compare_arguments(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(argument_values));
}

static bool evaluate(void *context, const argument_values *given, figures *found, failure *why)
{
    definition *self = context;
    size_t bytes = offsetof(figures, of) + self->source.outline.count * sizeof *found->of;
    evaluation **known = tfind(given, &self->evaluated, compare_arguments);
    if (known) {
        memcpy(found, (*known)->figures, bytes);
        return true;
    }
    reply answer =
        ask(self, (request){.kind = ASK_FIGURES, .arguments = *given}, NULL, EXPRESSION_SECONDS);
    if (answer.status != STATUS_OK)
        return fail(why, "its bounds and pragmas cannot be worked out: %.900s", answer.reason);
    *found = answer.figures;
    evaluation *added = allocate(1, sizeof *added + bytes);
    added->given = *given;
    memcpy(added->figures, found, bytes);
    allocated(tsearch(added, &self->evaluated, compare_arguments));
    return true;
}

/* ---- Opening ---- */

static bool make_op(definition *self, failure *why)
{
    reply types = ask(self, (request){.kind = ASK_TYPES}, NULL, EXPRESSION_SECONDS);
    if (types.status != STATUS_OK)
        return fail(why, "%s%.900s",
                    types.status == STATUS_ERROR ? "" : "on loading: ", types.reason);
    return source_finish(&self->source, &types.figures, why) &&
           op_file_register(&self->source.outline, (evaluator){evaluate, self}, NULL, why) &&
           objects_save_outline(self->config.op_folder, op_file_outline(), why);
}

bool definition_open(definition **opened, const char *path, const method *how,
                     kernel_files *kernels, failure *why)
{
    definition *self = *opened = allocate(1, sizeof *self);
    if (!kernel_files_need_compiler(kernels, why))
        return false;
    self->config = method_errand(how, 1, -1);
    snprintf(self->config.op_folder, PATH_MAX, "%s", kernels->folder);
    self->as_kernel = (kernel_file){.object = text_format("%s/%s", kernels->folder, WRITTEN_OBJECT),
                                    .impl = kernels->compiler.description};
    return (source_open(&self->source, &kernels->compiler, path, why) && make_op(self, why)) ||
           fail_at(why, "%s", path);
}

void definition_close(definition *self)
{
    if (!self)
        return;
    worker_end(self->worker);
    source_free(&self->source);
    tdestroy(self->evaluated, free);
    text_list_free(&self->warnings);
    settings_free(&self->useless);
    settings_free(&self->failed);
    free(self->as_kernel.object);
    free(self);
}

variant_info definition_variant(const definition *self)
{
    return (variant_info){
        .op = op_at(0),
        .file = &self->as_kernel,
        .traits = {.threaded = source_uses_openmp(&self->source), .is_short_form = true},
        .arguments = text_copy(" --variant reference"),
    };
}

const text_list *definition_warnings(const definition *self)
{
    return &self->warnings;
}

void definition_warn(definition *self, const char *text)
{
    char *warning = text_format("%s: %s", self->source.outline.path, text);
    if (!text_list_has(&self->warnings, warning))
        text_list_add(&self->warnings, warning);
    free(warning);
}

void definition_note_skipped(definition *self, const failure *why)
{
    if (!self->has_skipped)
        text_list_take(
            &self->warnings,
            text_format("caveats were not looked for in some edge cases. %s", why->text));
    self->has_skipped = true;
}

/* ---- Answers ---- */

static bool is_worth_another_try(const reply *answer)
{
    return answer->status != STATUS_OK && answer->status != STATUS_TIMEOUT &&
           answer->clues.symptom != SYMPTOM_MACHINE && !signals_interrupted();
}

static reply derive_without(definition *self, omissions without, const text_list *texts)
{
    return ask(self, (request){.kind = ASK_DERIVE, .without = without}, texts, ANSWER_SECONDS);
}

/* A build in another precision can break a sound definition, so a failure is retried with the
 * definition as written in place of the probe. The wide build is dropped only if it does not load,
 * or if the source may depend on a float's bits. */
static reply derive(definition *self, bool only_given, const text_list *texts)
{
    omissions without = {.generated_data = only_given};
    reply answer = derive_without(self, without, texts);
    without.probe = true;
    if (is_worth_another_try(&answer))
        answer = derive_without(self, without, texts);
    bool is_broken = answer.status == STATUS_ERROR || source_may_pun(&self->source);
    if (!is_worth_another_try(&answer) || !is_broken)
        return answer;
    without.wide = true;
    answer = derive_without(self, without, texts);
    if (answer.status == STATUS_OK)
        definition_warn(
            self, "it does not work with its floats made wider, so the expected values are those "
                  "that it gives as written");
    return answer;
}

static reply derive_into(definition *self, const char *path, const char *problem_text,
                         const text_list *inputs)
{
    char *row_major = problem_respell(problem_text, "layout", "c");
    const char *const fixed[TEXT_INPUTS] = {row_major, row_major, path, "", ""};
    text_list texts = {0};
    for (size_t i = 0; i < TEXT_INPUTS + inputs->count; i++)
        text_list_add(&texts, i < TEXT_INPUTS ? fixed[i] : inputs->items[i - TEXT_INPUTS]);
    reply answer = derive(self, false, &texts);
    if (inputs->count > 0 && is_worth_another_try(&answer) &&
        (answer = derive(self, true, &texts)).status == STATUS_OK)
        definition_warn(self,
                        "it does not take random data, so kernels are judged on --input alone");
    text_list_free(&texts);
    free(row_major);
    return answer;
}

static char *explain(const definition *self, const char *problem_text, const reply *answer)
{
    symptom sign = answer->clues.symptom;
    if (sign == SYMPTOM_MACHINE)
        return text_copy(answer->reason);
    bool has_strayed = answer->status == STATUS_WRONG && sign != SYMPTOM_EXPLAINED;
    bool has_crashed = answer->status == STATUS_CRASHED;
    return text_format(
        "%s: the definition %s on %s: %s%s", self->source.outline.path,
        has_strayed   ? "leaves its arrays"
        : has_crashed ? "crashes"
                      : "cannot be used",
        problem_text, answer->reason,
        has_strayed || has_crashed
            ? ". Check its array bounds; `#pragma tbench requires=\"n > 2\"` rules sizes out, and "
              "`range.NAME=\"0..n-1\"` keeps an input's values in bounds"
            : "");
}

static char *path_of_answers(const definition *self, const char *problem_text,
                             const text_list *inputs)
{
    uint64_t digest = text_digest(inputs->count > 0, problem_text, strlen(problem_text));
    return text_format("%s/%016" PRIx64 ".answers", self->config.op_folder, digest);
}

answers_state definition_answer(definition *self, const char *problem_text, const text_list *inputs,
                                char **path, failure *why)
{
    *path = path_of_answers(self, problem_text, inputs);
    if (access(*path, F_OK) != 0) {
        reply answer = derive_into(self, *path, problem_text, inputs);
        char *reason = answer.status == STATUS_OK ? NULL : explain(self, problem_text, &answer);
        if (reason)
            settings_set(answer.status == STATUS_UNSUPPORTED ? &self->useless : &self->failed,
                         *path, reason);
        else if (*answer.warning)
            definition_warn(self, answer.warning);
        free(reason);
    }
    const char *useless = settings_get(&self->useless, *path);
    const char *reason = useless ? useless : settings_get(&self->failed, *path);
    if (reason)
        failure_set(why, "%s", reason);
    return useless ? ANSWERS_USELESS : reason ? ANSWERS_FAILED : ANSWERS_READY;
}

void definition_forget(const definition *self, const char *problem_text, const text_list *inputs)
{
    char *path = path_of_answers(self, problem_text, inputs);
    unlink(path);
    free(path);
}

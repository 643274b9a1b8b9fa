#include "harness/diagnose/mistakes.h"

#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/problem/spelling.h"

/* ---- Its function ---- */

/* Whether a call with the arguments of the op's short form compiles, the pointers being to `type`.
 */
static bool takes_pointers_to(const char *type, const candidate *who, const problem_run *in)
{
    const op *kind = in->problem.op;
    text_list parameters = text_split(kind->signature, ",");
    char *call = text_format("void tb_try(%s *tb_data) { %s(", type, kind->name);
    for (size_t i = 0; i < parameters.count; i++)
        text_append(&call, "%s%s", i ? ", " : "",
                    strchr(parameters.items[i], '*') ? "tb_data" : "1");
    text_append(&call, "); }\n");
    bool compiles =
        compiler_accepts(&who->variant->file->compiler, who->variant->file->source->path, call);
    free(call);
    text_list_free(&parameters);
    return compiles;
}

/* An int for a size does no harm, and nor does an array for a pointer. */
char *mistake_in_signature(const candidate *who, const problem_run *in)
{
    static const char *const others[] = {"double", "int", "float *", "const float *", "double *"};
    if (!who->variant->traits.is_short_form || !kernel_file_is_plain_c(who->variant->file) ||
        takes_pointers_to("float", who, in))
        return NULL;
    char *declaration = text_format("void tb_try(void) { (void)%s; }\n", in->problem.op->name);
    bool differs = !takes_pointers_to("void", who, in) &&
                   compiler_accepts(&who->variant->file->compiler, who->variant->file->source->path,
                                    declaration);
    free(declaration);
    for (size_t i = 0; !differs && !in->problem.op->file && i < COUNT_OF(others); i++)
        differs = takes_pointers_to(others[i], who, in);
    return differs
               ? text_format("its function has another signature than `%s` (see call= and dtype=)",
                             in->problem.op->signature)
               : NULL;
}

/* ---- Its memory ---- */

static char *small_thread_stack(const experiment *failing, const outcome *seen)
{
    experiment test = *failing;
    test.has_large_stacks = true;
    return seen->clues.symptom == SYMPTOM_THREAD_FAULT && experiment_passes(&test)
               ? text_copy("the stack of one of its threads has overflowed: it is right with "
                           "larger ones (see OMP_STACKSIZE)")
               : NULL;
}

static char *unset_heap(const experiment *failing, const outcome *seen)
{
    (void)seen;
    experiment test = *failing;
    test.conditions.zeroes_heap = true;
    return experiment_passes(&test)
               ? text_copy("it reads memory from malloc before setting it: it is right if that "
                           "holds zeros")
               : NULL;
}

static bool can_zero_output(const experiment *failing, const outcome *seen)
{
    return !failing->in_full && seen->status == STATUS_WRONG &&
           !problem_updates(&failing->run->problem);
}

/* A kernel that skips writing zeros also passes on a zeroed output. Unlike one that adds into the
 * output, it still passes when the output holds its own earlier answer. */
static char *adding_into_output(const experiment *failing, const outcome *seen)
{
    experiment test = *failing;
    test.conditions.output = OUTPUT_ZEROED;
    if (!can_zero_output(failing, seen) || !experiment_passes(&test))
        return NULL;
    test.conditions.output = OUTPUT_ANSWERED;
    return text_copy(
        experiment_passes(&test)
            ? "it counts on what the output holds before the call: it is right if "
              "that is zeros"
            : "it adds into the output: it is right if that is zeroed first (see output=added)");
}

/* ---- Its idea of a product ---- */

static bool is_plain_product(const problem *of)
{
    for (size_t i = 0; i < of->operand_count; i++)
        if (of->operands[i].layout != LAYOUT_C)
            return false;
    return of->op->uneven_size && problem_output(of)->stored.axes == 2;
}

/* Returns a copy of `phrase` if the kernel is right on the operands of `real` when told of `told`,
 * and otherwise NULL. If it also needs a zeroed output, the text says so. */
static char *if_right_on(const experiment *failing, const char *real, const char *told,
                         const char *phrase)
{
    if (!real || !told) /* the op has no such problem */
        return NULL;
    experiment test = *failing;
    test.problem = real;
    test.told = told;
    test.conditions.rigour = RIGOUR_LEAST;
    test.in_full = false;
    outcome seen = experiment_run(&test);
    if (seen.passed)
        return text_copy(phrase);
    test.conditions.output = OUTPUT_ZEROED;
    return seen.status == STATUS_WRONG && seen.clues.symptom == SYMPTOM_NONE &&
                   experiment_passes(&test)
               ? text_format("%s, and the output is zeroed first", phrase)
               : NULL;
}

/* The failing problem, or the op's uneven size if the failing one's axes cannot be told apart. */
static problem telling_problem(const experiment *failing, bool needs_unequal_axes)
{
    problem of;
    failure why;
    problem_parse(failing->problem, &of, &why);
    bool has_equal_axes = of.m == of.n || of.n == of.k || of.m == of.k;
    if (is_plain_product(&of) &&
        (of.m == 1 || of.n == 1 || of.k == 1 || (needs_unequal_axes && has_equal_axes))) {
        char *uneven = problem_respell(of.text, "size", of.op->uneven_size);
        problem_free(&of);
        problem_parse(uneven, &of, &why);
        free(uneven);
    }
    return of;
}

/* The bits of `which` stand for the first input, the second and the output. */
static char *if_right_transposed(const experiment *failing, const problem *of, unsigned which)
{
    const char *layouts[TB_MAX_INPUTS + 1] = {0}, *names[3] = {0};
    size_t count = 0;
    for (size_t i = 0; i < of->operand_count; i++) {
        unsigned bit = i == of->input_count ? 4 : i < 2 ? 1U << i : 0;
        layouts[i] = which & bit ? "f" : "c";
        if (which & bit)
            names[count++] = of->operands[i].name;
    }
    char *list = text_join(layouts, of->operand_count, ":"),
         *named = text_join(names, count, " and ");
    char *real = problem_respell(of->text, "layout", list);
    char *phrase = count == 3
                       ? text_copy("it is column-major: it is right if all matrices are stored by "
                                   "columns (see order=column)")
                       : text_format("it has %s transposed: it is right if %s stored by columns",
                                     named, count == 1 ? "that is" : "those are");
    char *found = if_right_on(failing, real, of->text, phrase);
    free(phrase);
    free(real);
    free(named);
    free(list);
    return found;
}

static char *transposed_operands(const experiment *failing, const outcome *seen)
{
    (void)seen;
    problem of = telling_problem(failing, false);
    char *found = NULL;
    for (unsigned which = 7; !found && which > 0 && is_plain_product(&of); which--)
        found = if_right_transposed(failing, &of, which);
    problem_free(&of);
    return found;
}

static char *sizes_in_other_order(const experiment *failing, const outcome *seen)
{
    (void)seen;
    static const char *const orders[] = {"mkn", "nmk", "nkm", "kmn", "knm"};
    problem of = telling_problem(failing, true);
    const problem *given = &failing->run->problem;
    bool is_worth_trying = failing->who.variant->traits.is_short_form && is_plain_product(&of) &&
                           (given->m != given->n || given->n != given->k);
    char *found = NULL;
    for (size_t i = 0; !found && is_worth_trying && i < COUNT_OF(orders); i++) {
        const char *order = orders[i];
        size_t lengths[3];
        for (int axis = 0; axis < 3; axis++)
            lengths[axis] = order[axis] == 'm' ? of.m : order[axis] == 'n' ? of.n : of.k;
        char *size = text_format("%zux%zux%zu", lengths[0], lengths[1], lengths[2]);
        char *told = problem_respell(of.text, "size", size);
        char *phrase = text_format("its function has another signature: it is right if it gets "
                                   "the sizes as %c, %c, %c instead of m, n, k",
                                   order[0], order[1], order[2]);
        found = if_right_on(failing, of.text, told, phrase);
        free(phrase);
        free(told);
        free(size);
    }
    problem_free(&of);
    return found;
}

mistake_test *mistake_at(size_t index)
{
    static mistake_test *const tests[] = {small_thread_stack, unset_heap, adding_into_output,
                                          transposed_operands, sizes_in_other_order};
    return index < COUNT_OF(tests) ? tests[index] : NULL;
}

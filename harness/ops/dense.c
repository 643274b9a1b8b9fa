/* dense: Y[M, N] = act(X[M, K] W[N, K]^T + bias[N] + addend), a fused layer. */
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/ops/product.h"
#include "harness/ops/product_data.h"

enum { ADDEND_NONE, ADDEND_FULL, ADDEND_ROW, ADDEND_SCALAR };
static const char *const addends[] = {"none", "full", "row", "scalar"};
static const char *const activations[] = {"none", "relu"};
static const char *const weights[] = {"variable", "const"};

static bool build(problem *self, const settings *chosen, failure *why)
{
    size_t addend, activation, is_constant;
    if (!product_read_size(self, chosen, why) ||
        !op_choose(chosen, "weights", weights, COUNT_OF(weights), &is_constant, why) ||
        !op_choose(chosen, "addend", addends, COUNT_OF(addends), &addend, why) ||
        !op_choose(chosen, "act", activations, COUNT_OF(activations), &activation, why))
        return false;

    shape full = {2, {self->m, self->n}}, row = {1, {self->n}}, scalar = {0};
    const shape *stored[] = {[ADDEND_FULL] = &full, [ADDEND_ROW] = &row, [ADDEND_SCALAR] = &scalar};
    problem_add_operand(self, ROLE_INPUT, "X", &(shape){2, {self->m, self->k}}, NULL);
    problem_add_operand(self, ROLE_INPUT, "W", &(shape){2, {self->n, self->k}}, NULL)->is_constant =
        is_constant;
    problem_add_operand(self, ROLE_INPUT, "bias", &row, NULL);
    if (addend != ADDEND_NONE) {
        problem_add_operand(self, ROLE_INPUT, "addend", stored[addend], &full);
        text_append(&self->options, " addend=%s", addends[addend]);
    }
    problem_add_operand(self, ROLE_OUTPUT, "Y", &full, NULL);

    problem_set(self, "relu", activation != 0);
    if (activation != 0)
        text_append(&self->options, " act=relu");
    if (is_constant)
        text_append(&self->options, " weights=const");
    /* By convention only the product counts, so that dense and matmul can be compared. */
    self->flops = 2 * shape_elements(&full) * (double)self->k;
    return true;
}

static bool fit_inputs(const shape *shapes, size_t count, settings *chosen, failure *why)
{
    if (count < 3 || shapes[0].axes != 2 || shapes[1].axes != 2)
        return fail(why, "dense takes X[M,K], W[N,K], bias[N] and perhaps an addend");
    char *size =
        text_format("%zux%zux%zu", shapes[0].length[0], shapes[1].length[0], shapes[0].length[1]);
    settings_set(chosen, "size", size);
    free(size);

    double elements = count > 3 ? shape_elements(&shapes[3]) : 0;
    size_t addend = elements == 0                            ? ADDEND_NONE
                    : elements == 1                          ? ADDEND_SCALAR
                    : elements > (double)shapes[1].length[0] ? ADDEND_FULL
                                                             : ADDEND_ROW;
    if (!settings_get(chosen, "addend"))
        settings_set(chosen, "addend", addends[addend]);
    return true;
}

static void fill(const problem *self, const dataset *data, const tb_tensor *stored)
{
    product_fill(self, data, stored, true);
}

static void reference(const problem *self, const dataset *data, const tb_tensor *seen,
                      judge *verdict)
{
    const tb_tensor *w = &seen[1], *bias = &seen[2];
    product terms = {
        .a = seen[0],
        .b = {w->data, w->dtype, 2, {self->k, self->n}, {w->stride[1], w->stride[0]}},
        .addends = {{bias->data, bias->dtype, 2, {self->m, self->n}, {0, bias->stride[0]}}},
        .addend_count = 1,
        .relu = problem_get(self, "relu") != 0,
    };
    if (self->input_count > 3)
        terms.addends[terms.addend_count++] = seen[3];
    product_reference(self, data, &terms, verdict);
}

static void edge_cases(text_list *cases)
{
    static const char *const mixes[] = {"dtype=f16", "dtype=f64 layout=f", "layout=step",
                                        "dtype=bf16 layout=flip"};
    product_edge_cases(cases, ":c");
    for (size_t i = 0; i < COUNT_OF(addends); i++) {
        op_add_cases(cases, "1x1x1 1x70x33 13x19x23 37x50x1100", "addend=%s act=relu", addends[i]);
        op_add_cases(cases, "9x35x17", "addend=%s", addends[i]);
        op_add_cases(cases, "21x35x600", "addend=%s act=relu %s", addends[i], mixes[i]);
    }
    op_add_cases(cases, "13x19x23", "addend=full layout=c:c:c:padded");
    op_add_cases(cases, "144x64x384", "addend=full");
    op_add_cases(cases, "1x1x1 1x70x33 5x17x3 13x19x23 7x300x1100 131x150x290", "weights=const");
    for (size_t i = 0; i < COUNT_OF(mixes); i++)
        op_add_cases(cases, "61x35x600", "addend=full act=relu weights=const %s", mixes[i]);
}

static bool short_form_takes(const problem *self, size_t alignment, failure *why)
{
    (void)alignment;
    return (self->input_count == 3 && problem_get(self, "relu") == 0) ||
           fail(why, "the short form has no addend and no activation");
}

static void call_short_form(const problem *self, void (*function)(void), const tb_call *call)
{
    typedef void form(size_t m, size_t n, size_t k, const float *x, const float *w,
                      const float *bias, float *y);
    const tb_tensor *in = call->in;
    ((form *)function)(self->m, self->n, self->k, in[0].data, in[1].data, in[2].data,
                       call->out.data);
}

static const op_option options[] = {
    {"addend", "KIND", "none (default), full, row or scalar", VALUE_PLAIN},
    {"act", "NAME", "none (default) or relu", VALUE_PLAIN},
    {"weights", "KIND", "variable (default), or const: W may be packed beforehand", VALUE_PLAIN},
    {0},
};

static const op dense = {
    .name = "dense",
    .summary = "Y[M,N] = act(X[M,K] W[N,K]^T + bias[N] + addend)",
    .sizes = "N or MxNxK",
    .preset_size = "256",
    .uneven_size = "5x7x3",
    .order = 2,
    .dtypes = TB_FLOAT_TYPES,
    .size_names = "m n k",
    .options = options,
    .build = build,
    .fit_inputs = fit_inputs,
    .rounds = product_rounds,
    .dumped_data = product_dumped_data,
    .fill = fill,
    .reference = reference,
    .edge_cases = edge_cases,
    .signature = "void dense(size_t m, size_t n, size_t k, const float *x, const float *w, "
                 "const float *bias, float *y)",
    .short_form_takes = short_form_takes,
    .call_short_form = call_short_form,
};
OP_REGISTER(dense)

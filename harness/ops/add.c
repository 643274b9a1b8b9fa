/* add: out = x + y, broadcast by NumPy's rules. One addition has one right answer. */
#include <math.h>

#include "harness/base/memory.h"
#include "harness/ops/elementwise.h"

static void fill(const problem *self, const dataset *data, const tb_tensor *stored)
{
    elementwise_fill(data, stored, self->input_count, 1);
}

static void reference(const problem *self, const dataset *data, const tb_tensor *seen,
                      judge *verdict)
{
    (void)data;
    bool wide = problem_arithmetic(self) == TB_F64;
    /* From f64 to a half type, a variant may go straight or by way of f32. */
    bool may_round_twice = wide && dtype_bytes(problem_output(self)->dtype) == 2;

    verdict->signed_zeros = true;
    cursor x = cursor_at(&seen[0], 0), y = cursor_at(&seen[1], 0);
    for (size_t left = tb_elements(&seen[0]); left > 0; left--) {
        double first = cursor_read(&x), second = cursor_read(&y), sum = first + second;
        double bound = may_round_twice && isfinite(sum) ? dtype_spacing(TB_F32, sum) / 2 : 0;
        bound += judge_tolerated(verdict, fabs(first) + fabs(second), 2);
        judge_next(verdict, wide ? sum : (float)sum, bound);
    }
}

static void edge_cases(text_list *cases)
{
    static const char *const dtypes[] = {"f64",          "f16",           "bf16",
                                         "f16:f32:f32",  "f32:f32:f16",   "f32:f32:bf16",
                                         "bf16:f16:f32", "f32:f64:f64",   "f64:f64:f16",
                                         "f16:f16:f32",  "bf16:bf16:f32", "f32:f32:f64"};
    elementwise_pair_cases(cases, "dtype=f32");
    for (size_t i = 0; i < COUNT_OF(dtypes); i++) {
        op_add_cases(cases, "1 37 9001 333x3:3 41x67:41x1", "dtype=%s", dtypes[i]);
        op_add_cases(cases, "41x67", "dtype=%s layout=step:f:flip", dtypes[i]);
    }
}

static bool short_form_takes(const problem *self, size_t alignment, failure *why)
{
    (void)alignment;
    tb_tensor x = operand_seen(&self->operands[0], NULL),
              y = operand_seen(&self->operands[1], NULL);
    return (tb_is_contiguous(&x) && tb_is_contiguous(&y)) ||
           fail(why, "the short form does not broadcast");
}

static void call_short_form(const problem *self, void (*function)(void), const tb_call *call)
{
    typedef void form(size_t n, const float *x, const float *y, float *out);
    (void)self;
    ((form *)function)(tb_elements(&call->out), call->in[0].data, call->in[1].data, call->out.data);
}

static const op add = {
    .name = "add",
    .summary = "out = x + y, broadcast by NumPy's rules",
    .sizes = ELEMENTWISE_PAIR_SIZES,
    .preset_size = "1024x1024",
    .order = 3,
    .dtypes = TB_FLOAT_TYPES,
    .mixes_dtypes = true,
    .size_names = "m n k",
    .build = elementwise_build_pair,
    .dumped_data = elementwise_dumped_data,
    .fill = fill,
    .reference = reference,
    .edge_cases = edge_cases,
    .signature = "void add(size_t n, const float *x, const float *y, float *out)",
    .short_form_takes = short_form_takes,
    .call_short_form = call_short_form,
};
OP_REGISTER(add)

/* An op, as the judge knows it. A new op is one file in harness/ops/, with one OP_REGISTER line. */
#ifndef HARNESS_PROBLEM_OP_H
#define HARNESS_PROBLEM_OP_H

#include "harness/base/settings.h"
#include "harness/problem/dataset.h"
#include "harness/problem/problem.h"

typedef struct judge judge;           /* in harness/check/judge.h */
typedef struct short_form short_form; /* in form.h */

typedef enum {
    VALUE_PLAIN,
    VALUE_REAL, /* a number that may have a fraction */
    VALUE_LIST, /* one list, and not several values to sweep */
} value_kind;

typedef struct {
    const char *name;
    const char *value; /* for --help; NULL for a flag */
    const char *summary;
    value_kind kind;
} op_option;

struct op {
    const char *name, *summary;
    const char *sizes, *preset_size; /* the forms of --size, for --help, and its default */
    const char *uneven_size;   /* optional: a small one, at which no two axes can be confused */
    int order;                 /* place in listings */
    const char *file, *digest; /* of an op file: its path, and a fingerprint of its code */
    unsigned dtypes;
    const char *preset_dtype; /* optional: in place of f32 */
    bool mixes_dtypes;        /* each operand may have its own */
    const op_option *options; /* optional; the list ends with one that has no name */
    const char *size_names;   /* "m n k": the attributes that a kernel's requires= may use */

    /* Reads "size" and the op's options. Adds the operands and the attributes, and sets `size` and
     * `flops`. Appends " name=value" to `options` for each option that is not at its default. */
    bool (*build)(problem *self, const settings *chosen, failure *why);
    /* Optional: the part of building that needs the operands' types. */
    bool (*adapt_to_dtypes)(problem *self, failure *why);
    /* Optional: sets the size and options that these --input files imply. An op file may have been
     * given its size already. */
    bool (*fit_inputs)(const shape *shapes, size_t count, settings *chosen, failure *why);

    /* Optional: how many rounds of this kind of data test a kernel, with the most revealing round
     * first. The default is one round of exact data and one of sharp. An op that has no exact data
     * asks for plain. */
    unsigned (*rounds)(const problem *self, data_kind kind);
    /* Optional: the data that --dump writes, if that is not plain. */
    data_kind (*dumped_data)(const problem *self);
    /* Writes the inputs and the updated outputs, as they are stored. */
    void (*fill)(const problem *self, const dataset *data, const tb_tensor *stored);
    /* Gives each output's judge the expected value and error bound of every element. `seen` holds
     * the operands as they were before the call. */
    void (*reference)(const problem *self, const dataset *data, const tb_tensor *seen,
                      judge *verdict);
    /* Adds problems' texts, without the op's name, for `tbench check`. */
    void (*edge_cases)(text_list *cases);

    /* Optional: the short form of a user's kernel, a plain function with the op's name. */
    const char *signature;
    const short_form *form; /* of an op file, whose signature may have any types */
    /* Optional: pairs of its parameters, and then NULL. With each pair swapped, a kernel for
     * column-major operands computes the op on row-major ones. */
    const char *const *column_major_swaps;
    /* Optional: fails if the short form cannot express this problem, given pointers of this
     * alignment. */
    bool (*short_form_takes)(const problem *self, size_t alignment, failure *why);
    void (*call_short_form)(const problem *self, void (*function)(void), const tb_call *call);
};

static inline bool op_is_quantised(const op *kind)
{
    return kind->dtypes & TB_QUANTISED_TYPES;
}

void op_register(const op *kind);
void op_register_alone(const op *kind); /* in place of all the others */

#define OP_REGISTER(kind)                                                                          \
    __attribute__((constructor)) static void register_##kind(void)                                 \
    {                                                                                              \
        op_register(&(kind));                                                                      \
    }

const op *op_at(size_t index); /* in order; NULL past the last */
bool op_find(const char *name, const op **kind, failure *why);
const op_option *op_find_option(const op *kind, const char *name); /* or NULL */

/* For `build`: the index among `names` of an option's value, which is 0 if it was not given. */
bool op_choose(const settings *chosen, const char *key, const char *const *names, size_t count,
               size_t *index, failure *why);

/* For `build`: sets an attribute, and adds it to the problem's text unless it equals `preset`. */
void op_set_number(problem *self, const char *name, double value, double preset);

/* For `edge_cases`: adds "SIZE OPTIONS" for each of the space-separated sizes. */
__attribute__((format(printf, 3, 4))) void op_add_cases(text_list *cases, const char *sizes,
                                                        const char *options, ...);

#endif

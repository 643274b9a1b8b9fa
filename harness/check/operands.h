/* One problem's operands in memory: placing them, filling them and judging the output. */
#ifndef HARNESS_CHECK_OPERANDS_H
#define HARNESS_CHECK_OPERANDS_H

#include "harness/check/judge.h"
#include "harness/machine/pages.h"
#include "harness/problem/op.h"

typedef enum {
    FLUSH_WITH_END,   /* each operand ends at a guard page, and inputs are read-only */
    FLUSH_WITH_START, /* likewise, but starts at one */
    FOR_TIMING,       /* side by side in huge pages */
} placement;

typedef struct {
    const problem *problem;
    placement placement;
    pages *mappings; /* one for each operand, or FOR_TIMING one for all */
    char **starts;
    tb_tensor *stored;
    tb_tensor *seen; /* the inputs, then the output's earlier value if the problem accumulates */
    pages earlier;
    size_t copies, copy_stride; /* FOR_TIMING: the whole set repeats, so many bytes apart */
} operands;

/* The bytes of one copy FOR_TIMING. */
double operands_footprint(const problem *of);

/* An operand flush with the end moves back as far as `alignment` needs, if that is not 0. */
bool operands_place(operands *self, const problem *of, placement where, size_t copies,
                    size_t alignment, failure *why);
void operands_free(operands *self);

/* Poisons all the memory, gaps and output included. */
void operands_poison(const operands *self);
/* Writes the inputs, from `files` if the data is DATA_GIVEN, and then protects or copies them. */
bool operands_fill(const operands *self, const dataset *data, const text_list *files, failure *why);

/* Points a call, and its array of inputs, at one copy. */
void operands_lend(const operands *self, size_t copy, tb_tensor *inputs, tb_tensor *output);

/* Judges the output of one copy, and sees that nothing around it was written. */
bool operands_judge(const operands *self, size_t copy, const dataset *data, void *expected,
                    double *max_error, failure *why);

/* Fingerprints, of a copy FOR_TIMING. */
uint64_t operands_input_digest(const operands *self, size_t copy);
uint64_t operands_output_digest(const operands *self, size_t copy);

/* Says which operand a fault at this address concerns, if any. Safe in a signal handler, as far
 * as glibc's snprintf is. */
bool operands_explain_fault(const operands *self, const void *address, char *text, size_t size);

#endif

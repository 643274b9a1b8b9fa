/* One problem's operands in memory: placing them, filling them and judging the output. */
#ifndef HARNESS_CHECK_OPERANDS_H
#define HARNESS_CHECK_OPERANDS_H

#include "harness/check/judge.h"
#include "harness/machine/pages.h"
#include "harness/problem/op.h"

/* In all but the first, each operand lies between guard pages, and the inputs are read-only. */
typedef enum {
    FOR_TIMING,       /* side by side in huge pages */
    FLUSH_WITH_END,   /* each operand ends at a guard page */
    FLUSH_WITH_START, /* each starts at one */

    /* Each starts a little way into a page, for kernels that count on alignment. */
    SKEWED_APART, /* no two alike */
    SKEWED_ALIKE, /* all by one element */
    SKEWED_BY_16, /* bytes */
    SKEWED_BY_32,
    SKEWED_OUTPUT, /* that one alone */
    SKEWED_FIRST_INPUT,
    SKEWED_SECOND_INPUT,
    SKEWED_OTHER_INPUTS,
    PLACEMENTS,
} placement;

typedef struct {
    const problem *problem;
    placement placement;
    pages *mappings; /* one for each operand, or FOR_TIMING one for all */
    char **starts;
    tb_tensor *stored;
    tb_tensor *seen;            /* before the call: an output has data here only if it is updated */
    pages *earlier;             /* for each operand, where that data is kept */
    size_t copies, copy_stride; /* FOR_TIMING: the whole set repeats, so many bytes apart */
} operands;

/* The bytes of one copy FOR_TIMING. */
double operands_footprint(const problem *of);

/* Each operand moves as far as `alignment` needs, if that is not 0. It is at most a page. */
bool operands_place(operands *self, const problem *of, placement where, size_t copies,
                    size_t alignment, failure *why);
void operands_free(operands *self);

/* Poisons all the memory, gaps and output included. */
void operands_poison(const operands *self);
/* Writes all that a call reads, from `files` if the data is DATA_GIVEN. */
bool operands_write(const operands *self, const dataset *data, const text_list *files,
                    failure *why);
/* Notes the outputs, and protects the inputs or makes the copies. */
void operands_seal(const operands *self);
/* Before they are sealed: scrambles the inputs that are not constant. A second call undoes it. */
void operands_veil_variables(const operands *self);

void operands_zero_outputs(const operands *self);
/* Takes the updated outputs as they stand for their earlier values. */
void operands_note_outputs(const operands *self);
/* Gives those of one copy their earlier values again. */
void operands_restore_outputs(const operands *self, size_t copy);
/* Swaps two elements, or blocks, of an input of the first copy FOR_TIMING, and changes nothing
 * else. */
void operands_swap_elements(const operands *self, size_t input, uint64_t seed);

/* Points a tensor for each operand at one copy. */
void operands_lend(const operands *self, size_t copy, tb_tensor *tensors);

/* Fails if anything around or between the outputs' elements has been written. */
bool operands_check_surroundings(const operands *self, failure *why);

/* That, and the outputs of one copy. `expected` is NULL, or a plain array for each output, which
 * gets the expected values. */
bool operands_judge(const operands *self, size_t copy, const dataset *data, const pages *expected,
                    double *max_error, failure *why);

/* The element with this row-major index, of one operand of a copy. */
void *operands_element(const operands *self, size_t copy, size_t which, size_t index);

/* Fingerprints, of a copy FOR_TIMING. None is 0, which is free to mean that there is none. */
uint64_t operands_input_digest(const operands *self, size_t copy);
uint64_t operands_output_digest(const operands *self, size_t copy);

/* Says which operand a fault at this address concerns, if any. Safe in a signal handler, as far
 * as glibc's snprintf is. */
bool operands_explain_fault(const operands *self, const void *address, char *text, size_t size);

#endif

/* One problem's operands in memory: placing them, filling them and judging the output. */
#ifndef HARNESS_CHECK_OPERANDS_H
#define HARNESS_CHECK_OPERANDS_H

#include "harness/check/judge.h"
#include "harness/machine/pages.h"
#include "harness/problem/op.h"

/* Except with FOR_TIMING, each operand lies between guard pages, and the inputs are read-only. */
typedef enum {
    FOR_TIMING,       /* side by side in huge pages */
    FLUSH_WITH_END,   /* each operand ends at a guard page */
    FLUSH_WITH_START, /* each operand starts right after one */

    /* These start operands a little way into a page, to catch kernels that assume alignment. */
    SKEWED_APART, /* by 1 to 7 elements, a different number for each */
    SKEWED_ALIKE, /* all by one element */
    SKEWED_BY_16, /* all by 16 bytes */
    SKEWED_BY_32,
    SKEWED_OUTPUT, /* only the outputs, by one element */
    SKEWED_FIRST_INPUT,
    SKEWED_SECOND_INPUT,
    SKEWED_OTHER_INPUTS,
    PLACEMENTS,
} placement;

typedef struct {
    const problem *problem;
    placement placement;
    pages *mappings; /* one for each operand; with FOR_TIMING, one for all */
    char **starts;
    tb_tensor *stored;
    tb_tensor *seen;            /* as the reference sees them: an output has data only if updated */
    pages *earlier;             /* for each updated output, its values before the call */
    size_t copies, copy_stride; /* with FOR_TIMING: copies of the set, and bytes between them */
} operands;

/* The bytes that one copy of the operands takes when placed FOR_TIMING. */
double operands_footprint(const problem *of);

/* Unless `alignment` is 0, each operand starts at a multiple of it, whatever the placement. It must
 * be at most a page. */
bool operands_place(operands *self, const problem *of, placement where, size_t copies,
                    size_t alignment, failure *why);
void operands_free(operands *self);

/* Poisons all the memory, gaps and output included. */
void operands_poison(const operands *self);
/* Writes all that a call reads, from `files` if the data is DATA_GIVEN. */
bool operands_write(const operands *self, const dataset *data, const text_list *files,
                    failure *why);
/* Call once the data is written. It saves the updated outputs, and then makes the inputs read-only
 * or, with FOR_TIMING, fills the other copies. */
void operands_seal(const operands *self);
/* Scrambles the inputs that are not constant. A second call undoes that. Use it only before
 * operands_seal. */
void operands_veil_variables(const operands *self);

void operands_zero_outputs(const operands *self);
/* Saves the current values of the updated outputs in `earlier`. */
void operands_note_outputs(const operands *self);
/* Writes the saved values back into one copy's updated outputs. */
void operands_restore_outputs(const operands *self, size_t copy);
/* Swaps two random elements, or quantised blocks, of one input. It changes only the first copy, and
 * needs the placement FOR_TIMING. */
void operands_swap_elements(const operands *self, size_t input, uint64_t seed);

/* Points a tensor for each operand at one copy. */
void operands_lend(const operands *self, size_t copy, tb_tensor *tensors);

/* Fails if anything around or between the outputs' elements has been written. */
bool operands_check_surroundings(const operands *self, failure *why);

/* Checks the surroundings, and judges one copy's outputs against the op's reference. `expected` is
 * NULL, or a plain array for each output, which gets the expected values. */
bool operands_judge(const operands *self, size_t copy, const dataset *data, const pages *expected,
                    double *max_error, failure *why);

/* The element with this row-major index, of one operand of a copy. */
void *operands_element(const operands *self, size_t copy, size_t which, size_t index);

/* Hashes of one copy placed FOR_TIMING. They are never 0, so callers can use 0 for "no hash". */
uint64_t operands_input_digest(const operands *self, size_t copy);
uint64_t operands_output_digest(const operands *self, size_t copy);

/* Says which operand a fault at this address concerns, if any. Safe in a signal handler, as far
 * as glibc's snprintf is. */
bool operands_explain_fault(const operands *self, const void *address, char *text, size_t size);

#endif

/* Fits edge cases to a kernel that takes only some sizes: multiples of 8, say, or squares. Without
 * this it would meet only the few round cases, which tend to be cubes. */
#ifndef HARNESS_DIAGNOSE_FITTING_H
#define HARNESS_DIAGNOSE_FITTING_H

#include "harness/base/text.h"

enum { MOST_FITTED_LENGTHS = 16 };

/* How to turn each of a size's lengths into one that the kernel takes. */
typedef struct {
    size_t grains[MOST_FITTED_LENGTHS];
    unsigned tied, ones; /* the axes that get one length, and those that get 1; bit 0 is the last */
    bool powers_of_two;
} fitting_rule;

typedef struct {
    fitting_rule *rules; /* in the order in which they were found */
    size_t rule_count;
    text_list hopeless; /* kinds of case for which there was none */
} fitter;

typedef bool fitting_test(void *context, const char *problem_text);

/* A problem like the declined one that `takes` accepts, or NULL. */
char *fit_case(fitter *self, const char *declined, fitting_test *takes, void *context);
void fitter_free(fitter *self);

#endif

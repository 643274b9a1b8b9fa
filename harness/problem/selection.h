/* From options to the list of problems that they ask for. */
#ifndef HARNESS_PROBLEM_SELECTION_H
#define HARNESS_PROBLEM_SELECTION_H

#include "harness/problem/op.h"

#define MAX_PROBLEMS 100000

#define PRESET_TOKENS "1,512"

/* The options hold warnings about ambiguous values, such as --size 16,384, under this key. */
#define DOUBTS_KEY "(doubts)"

/* A problem's part in a model. */
typedef struct {
    char *model;  /* its name, or NULL */
    double uses;  /* of this product, for each token */
    double share; /* of the weights in all the model's products */
} model_part;

typedef struct {
    char *text;
    char *name;   /* from a shapes file, or NULL */
    double cost;  /* roughly, in operations */
    size_t place; /* in the list as it was made */
    model_part part;
} listed_problem;

typedef struct {
    listed_problem *items;
    size_t count;
    text_list notes; /* warnings of what was left out, or may have been misread */
} problem_list;

/* Whether the options name any problem: by --size, --shapes, --model, --problem or --input. */
bool selection_is_explicit(const settings *options);

/* The cross product of the sizes with --dtype, --layout and the op's own options, without
 * repeats. A problem that needs more than `memory` bytes is an error. */
bool selection_expand(const op *kind, const settings *options, double memory, problem_list *list,
                      failure *why);

/* The op's edge cases, smallest first. The options override the cases' own settings. A --packed
 * function cannot say what it supports, so it gets only the cases' sizes. */
bool selection_edge_cases(const op *kind, const settings *options, problem_list *list,
                          failure *why);

void problem_list_free(problem_list *list);

#endif

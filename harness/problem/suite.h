/* Suites: JSON files that list runs. Those in configs/ are compiled into the binary. */
#ifndef HARNESS_PROBLEM_SUITE_H
#define HARNESS_PROBLEM_SUITE_H

#include "harness/base/settings.h"

typedef struct {
    char *path; /* or a built-in suite's name */
    char *description;
    settings *runs; /* with their keys and values as written, not yet checked */
    size_t count;
} suite;

/* The name of a built-in suite, for the caller to free; NULL past the last. */
char *suite_name_at(size_t index);

bool suite_open(const char *name_or_path, suite *self, failure *why);
bool suite_parse(const char *text, suite *self, failure *why);
void suite_free(suite *self);

#endif

/* Errors travel upward as one line of text, which the command line prints once. */
#ifndef HARNESS_BASE_FAILURE_H
#define HARNESS_BASE_FAILURE_H

#include <stdbool.h>

typedef struct {
    char text[1024];
} failure;

__attribute__((format(printf, 2, 3))) void failure_set(failure *why, const char *format, ...);
__attribute__((format(printf, 2, 3))) void failure_prefix(failure *why, const char *format, ...);

/* `return fail(why, "no such op");` and, a level up, `return fail_at(why, "%s:%d", path, line);`,
 * which puts "path:line: " in front. They are macros so that analysers see the false. */
#define fail(...) (failure_set(__VA_ARGS__), false)
#define fail_at(...) (failure_prefix(__VA_ARGS__), false)

#endif

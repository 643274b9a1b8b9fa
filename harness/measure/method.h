/* How a job's problems are verified and timed: its options, parsed once. */
#ifndef HARNESS_MEASURE_METHOD_H
#define HARNESS_MEASURE_METHOD_H

#include "harness/problem/selection.h"
#include "harness/worker/protocol.h"

typedef enum {
    MODE_TIME,
    MODE_CHECK,
    MODE_BATTERY, /* checks the edge cases */
} run_mode;

typedef enum { PURPOSE_MEASURE, PURPOSE_TUNE, PURPOSE_GRADE } run_purpose;

typedef struct definition definition; /* in definition.h */

typedef struct {
    /* The same for all of a command's jobs. */
    run_mode mode;
    bool is_strict;  /* --strict, and in grading */
    bool is_gated;   /* --fail-slower */
    bool in_process; /* --in-process */
    bool has_kernels;
    bool is_tuning, is_grading;
    double precision; /* the target of --precision, or 0 */
    double budget;    /* seconds for the whole command, or 0 */
    topology machine;
    double memory;           /* available */
    const char *program;     /* as it was called, for commands that reproduce a failure */
    const char *dump_folder; /* or NULL */

    definition *definition;  /* of an op file, or NULL */
    const char *op_folder;   /* where the op file has been built */
    double seconds, timeout; /* a timeout of 0 means the default */
    uint64_t seed;
    int device;
    text_list inputs; /* the files of --input */
    char *baseline;   /* NULL for the first variant that can run the problem */
    size_t problem_count;
    problem_list edge_cases; /* in which to search for caveats */
    char *battery_arguments; /* the options that shape a battery's cases, for a shell */
} method;

/* A variant with one choice of parameters and threads: one result for each problem. */
typedef struct {
    const variant_info *variant;
    char *params; /* the label that tells it from the variant's other candidates */
    long values[TB_MAX_PARAMS];
    int threads;
    tb_isa isa;
    bool cold;
    char *setting; /* the part of its label that shows --isa and --cache, or NULL */
    char *dump_name;
    variant_info *own_variant; /* with --define, `variant` points to this owned copy */
    const char *tuned_for; /* the one problem that it runs, in place of the others of its variant;
                              or NULL */
} candidate;

void candidate_free(candidate *self);

/* The configuration of a worker that runs no candidate (an errand), and of one that does. The
 * worker's threads are placed around the CPU `near`. */
worker_config method_errand(const method *self, int threads, int near);
worker_config method_worker(const method *self, const candidate *who, int near);

/* Has a worker load the variant, and gives its answer. */
reply method_load(const method *self, const variant_info *variant);

#endif

/* All that a command will do, checked before any of it is done. */
#ifndef HARNESS_RUN_PLAN_H
#define HARNESS_RUN_PLAN_H

#include "harness/problem/selection.h"
#include "harness/run/kernel_files.h"
#include "harness/worker/protocol.h"

#define PRESET_SECONDS 0.15
enum { PRESET_SEED = 1, MAX_RESULTS = 1000000, MAX_DEVICE = 1023 };

typedef enum {
    MODE_TIME,
    MODE_CHECK,
    MODE_BATTERY, /* checks the edge cases */
} run_mode;

/* A variant with one choice of parameters and threads: one result for each problem. */
typedef struct {
    char *name, *params;
    const tb_variant *variant; /* a built-in one, or else: */
    const kernel_file *file;
    size_t registration; /* which of that file's variants */
    bool is_short_form;
    long values[TB_MAX_PARAMS];
    int threads;
    tb_isa isa;
    bool cold;
    bool optional; /* nobody asked for it, so it is left out where it is unavailable */
} contestant;

/* One op's problems, and those who compete on them. */
typedef struct {
    const op *op;
    settings options;
    problem_list problems;
    contestant *contestants;
    size_t contestant_count;
    char *baseline; /* NULL for the first variant that can run the problem */
    double seconds, timeout;
    uint64_t seed;
    int device;
} job;

typedef struct {
    run_mode mode;
    const settings *options; /* from the command line */
    const char *program;     /* as it was called, for commands that reproduce a failure */
    topology machine;
    double memory; /* available */
    size_t shard, shards;
    bool is_strict; /* an undeclared caveat is wrong */
    bool in_process;
    kernel_files kernels;
    char *dump_folder;

    job *jobs;
    size_t job_count, problem_count, result_count;
    text_list params_taken; /* the names of the --param options that some variant has */
    bool has_broken_kernel; /* whose parameters are therefore unknown */
    text_list apis_asked, apis_with_gpu;
} plan;

bool plan_start(plan *self, run_mode mode, const settings *options, const char *program,
                failure *why);
/* `options` take the place of the command line's, for what a suite's run may say. */
bool plan_add(plan *self, const op *kind, const settings *options, failure *why);
/* The checks that need all the jobs. */
bool plan_finish(plan *self, failure *why);
void plan_free(plan *self);

/* The path that --library gives for a variant, or NULL. */
const char *plan_library(const plan *self, const char *variant);

/* What to tell a worker that runs no contestant, and one that does. Its threads are placed
 * around the CPU `near`. */
assignment plan_errand(const plan *self, int threads, int near);
assignment plan_assignment(const plan *self, const job *in, const contestant *who, int near);

#endif

/* All that a command will do, checked before any of it is done. */
#ifndef HARNESS_PLAN_PLAN_H
#define HARNESS_PLAN_PLAN_H

#include "harness/plan/candidates.h"
#include "harness/plan/variants.h"

#define PRESET_SECONDS 0.15
#define PRESET_PRECISION 0.01
#define PRESET_TUNING_SECONDS 60.0
#define PRESET_SECONDS_FOR_PRECISION 120.0 /* for each problem */
enum { PRESET_SEED = 1, MAX_RESULTS = 1000000, MAX_DEVICE = 1023 };

typedef struct {
    const settings *options; /* from the command line */
    method method;           /* the settings that every job starts from */
    size_t shard, shards;
    double started; /* on the clock */
    kernel_files kernels;
    const char *op_file; /* its path, or NULL */
    definition *definition;
    char *dump_folder;

    job *jobs;
    size_t job_count, problem_count, result_count;
    gpu_search gpus;
    sweeps sweeps;
} plan;

bool plan_start(plan *self, run_mode mode, run_purpose purpose, const settings *options,
                const char *program, const char *op_file, failure *why);
/* Adds a job. `options` are the command line's, or a suite's run merged with them. `kind` is NULL
 * for the op file. */
bool plan_add(plan *self, const op *kind, const settings *options, failure *why);
/* The checks that need all the jobs. */
bool plan_finish(plan *self, failure *why);
void plan_free(plan *self);

#endif

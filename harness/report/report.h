/* A report as plain data, field for field as docs/report.schema.json describes it.
 * A number that was not measured is NAN and a missing text is NULL; both are null in JSON.
 * A report owns all that it points to. */
#ifndef HARNESS_REPORT_REPORT_H
#define HARNESS_REPORT_REPORT_H

#include <stdbool.h>
#include <stddef.h>

#include "harness/base/text.h"
#include "harness/report/field.h"

enum { REPORT_SCHEMA = 1 };

typedef enum {
    STATUS_OK,
    STATUS_WRONG,
    STATUS_CRASHED,
    STATUS_TIMEOUT,
    STATUS_ERROR,
    STATUS_UNSUPPORTED,
    STATUS_UNAVAILABLE,
} result_status;

/* Whether a variant is to blame, as opposed to being right or not having run. */
static inline bool status_is_failure(result_status status)
{
    return status >= STATUS_WRONG && status <= STATUS_ERROR;
}

/* A value and its 95% interval. */
typedef struct {
    double value, low, high;
} estimate;

/* A case, such as other sizes, in which a kernel fails although it is right on this problem. */
typedef struct {
    char *kind; /* "sizes", "alignment", "special-values", "subnormals" or "accuracy" */
    bool declared;
    char *detail, *reproduce;
} report_caveat;

typedef struct {
    char *op, *problem, *name, *size, *dtype;
    char *definition, *definition_digest; /* of an op file: its path, and a fingerprint */
    double m, n, k, elements;
    char *model;        /* the model that this product belongs to, if any */
    double model_uses;  /* how often the model runs it for each token */
    double model_share; /* its share of the weights in all the model's products */

    char *variant;
    char *params; /* "tile=64", "a=1 b=2", or "" */
    int threads;
    char *impl;
    char *source;         /* the path of a user's kernel */
    bool library;         /* other people's code, whose name and version are in `impl` */
    char *device;         /* the name of one of the machine's devices, or NULL on the host */
    char *cache;          /* "warm" or "cold" */
    double memory_nodes;  /* the NUMA nodes over which the operands were interleaved */
    char *isa_cap;        /* from --isa */
    double asked_seconds; /* from --time */

    result_status status;
    char *reason;
    char *reproduce; /* a shell command that shows a failure again */
    double max_error;
    report_caveat *caveats;
    size_t caveat_count;
    double declined; /* unsupported edge cases; on a variant's last result in a battery */

    double flops, bytes;
    estimate seconds;
    double gflops, gflops_low, gflops_high, gbps, efficiency;
    char *bound; /* "fma", "int8", "l1", "l2", "l3" or "dram" */
    char *baseline;
    estimate speedup;
    char *builds_on;  /* the variant from which this one differs by one change */
    estimate gain;    /* the speed-up over `builds_on` */
    estimate scaling; /* the speed-up over itself on one thread */
    double rank;      /* among the submissions of `tbench grade` */
    char *stopped_by; /* with --precision: "precision" or "budget" */
    char *gate;       /* with --fail-slower: the gate's verdict on this result */
    double setup_seconds, transfer_seconds;
    double cpu_seconds, page_faults, cycles, instructions, cache_misses; /* per call */

    /* The rates of two fixed loops, timed on the same core between this result's rounds: their
     * medians, and their 10th and 90th percentiles. They tell how fast the machine was at the time.
     */
    estimate probe_gflops, probe_gbps;
    double preempted; /* the share of the timed calls' time in which other work had their core */

    double *samples;
    size_t sample_count;
} result;

/* A point that a search has timed, roughly. */
typedef struct {
    char *params;
    double speedup; /* over the defaults */
} report_point;

/* One search of `tbench tune`. */
typedef struct {
    char *op, *problem, *variant;
    int threads;
    /* "better": the winner has beaten the defaults. "defaults": nothing has. "unconfirmed": the
     * best so far, before the final race. "none": nothing was right. */
    char *outcome;
    char *params; /* the winner's, or NULL */
    estimate speedup;
    double tried, failed, space;
    char *first_failure;
    report_point *points;
    size_t point_count;
} report_tuning;

typedef struct {
    int threads;
    double gflops, int8_gops, l1_gbps, l2_gbps, l3_gbps, dram_gbps, dram_read_gbps;
} report_ceiling;

typedef struct {
    char *api, *name, *driver;
    int index;
    bool gpu;
    double memory, gflops, gflops_f64, gbps, cache, cache_gbps;
} report_device;

typedef struct {
    char *host, *cpu, *microarchitecture, *arch, *isa, *os;
    int cores;
    double memory;
    double l1, l2, l3;     /* "caches" in JSON: the bytes of one data cache of each level */
    char *cache_misses_of; /* the cache that the results' cache_misses are of */
    report_ceiling *ceilings;
    size_t ceiling_count;
    report_device *devices;
    size_t device_count;
} report_machine;

typedef struct {
    struct {
        char *version, *commit, *compiler, *cflags;
    } tbench;
    struct {
        char *started, *seed, *label;
        char *source_commit; /* of the working directory */
        text_list command;
        /* "time", "grade", "check", or "battery": a check of the edge cases, smallest first, in
         * which a variant's results end at its first failure. */
        char *mode;
        char *shard; /* "0/4" */
        bool complete;
    } run;
    report_machine machine;
    text_list warnings;
    result *results;
    size_t result_count;
    report_tuning *tunings;
    size_t tuning_count;
    struct {
        /* "pass", "could not tell", "slower", "less general" or "wrong"; NULL without
         * --fail-slower. */
        char *verdict;
        double limit; /* a share */
        text_list notes;
    } gate;
    char *path; /* the file that it was read from, if any */
} report;

/* Each list ends with a field that has no name. The first four lists describe members of
 * `report`. */
extern const field tbench_fields[], run_fields[], machine_fields[], cache_fields[];
extern const field ceiling_fields[], device_fields[], result_fields[], caveat_fields[];
extern const field gate_fields[]; /* also members of `report` */
extern const field tuning_fields[], point_fields[];
/* Fields that were added later. CSV has them after the older ones, so that no column moves. */
extern const field later_result_fields[], later_run_fields[], later_machine_fields[];

/* Each appends an item with nothing measured. The pointer is valid until the next is appended. */
result *report_add_result(report *self);
report_ceiling *report_add_ceiling(report *self);
report_device *report_add_device(report *self);
report_tuning *report_add_tuning(report *self);
report_point *tuning_add_point(report_tuning *self);
report_caveat *result_add_caveat(result *self);

void report_drop_results(report *self, size_t kept); /* all but the first `kept` */
void report_keep_results(report *self, bool (*keeps)(const result *, const void *),
                         const void *context);

bool result_has_caveat(const result *self, const char *kind);
char *result_caveat_kinds(const result *self); /* "sizes, alignment", or NULL */

/* The part of an `impl` that has a version, such as "OpenBLAS 0.3.21"; or NULL. */
char *version_in(const char *impl);

char *result_version(const result *self); /* the same, but NULL for a user's kernel */

bool report_is_in_mode(const report *self, const char *mode);
/* "Zen 3, AMD EPYC (family 25, model 1)", as far as it is known. */
char *machine_cpu_name(const report_machine *self);

/* The rate of what a result's `bound` names, in GFLOP/s or GB/s; NAN if it was not measured. */
double machine_ceiling(const report_machine *self, int threads, const char *bound);

/* Adds a warning, unless the same one is there already. */
__attribute__((format(printf, 2, 3))) void report_warn(report *self, const char *format, ...);

const char *status_name(result_status status);

void report_free(report *self);

#endif

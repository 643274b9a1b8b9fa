/* What the parent asks of a worker, and what it hears back. Both are the same binary, so these
 * structs cross the socket as they are. */
#ifndef HARNESS_WORKER_PROTOCOL_H
#define HARNESS_WORKER_PROTOCOL_H

#include <limits.h>
#include <stdint.h>

#include "harness/definition/outline.h"
#include "harness/load/kernel.h"
#include "harness/load/variant.h"
#include "harness/machine/ceilings.h"
#include "harness/machine/usage.h"
#include "harness/problem/dataset.h"
#include "harness/report/report.h"

/* `tbench WORKER_COMMAND` serves on this descriptor, well away from a kernel's own. */
#define WORKER_COMMAND "--serve-as-worker"
enum { WORKER_DESCRIPTOR = 63, REPLY_MAGIC = 0x74626e63 };

/* A call this long is not worth making just to warm up a fresh worker. */
#define SLOW_CALL_SECONDS 3.0

/* What a worker is for. It is sent first, and holds for the worker's life. */
typedef struct {
    topology machine;
    cpu_list cpus;
    int threads;
    tb_isa isa;
    int device;
    bool is_timed, cold, in_process;
    bool has_large_stacks; /* gives its threads larger stacks, to test for an overflow */
    uint64_t seed;
    double timeout; /* 0 for the default */

    char op[MAX_NAME];
    char op_folder[PATH_MAX]; /* where its op file has been built, or empty */
    char variant[MAX_NAME];   /* a built-in variant; if empty, `kernel` is used */
    kernel_entry kernel;
    char library[PATH_MAX];
    long params[TB_MAX_PARAMS];
} worker_config;

/* How hard verification looks for caveats on the open problem. A brief one is a single trial. */
typedef enum { RIGOUR_BRIEF, RIGOUR_LEAST, RIGOUR_TIMING, RIGOUR_STRICT } rigour;

/* What a trial's call finds in the output. */
typedef enum { OUTPUT_POISONED, OUTPUT_ZEROED, OUTPUT_ANSWERED } output_start;

/* How a problem is verified and timed. */
typedef struct {
    leeway leeway;
    rigour rigour;
    bool on_fresh_data; /* each timed call gets new inputs */

    /* For experiments that look for the cause of a failure. */
    output_start output;
    bool zeroes_heap;
} conditions;

typedef enum {
    ASK_LOAD,    /* the variant -> traits */
    ASK_OPEN,    /* a problem, in place of the last, and prepare for it -> setup_seconds */
    ASK_VERIFY,  /* between guard pages -> seconds, of the quickest call */
    ASK_START,   /* lay out the timing data and warm up -> seconds, transfer_seconds */
    ASK_TURN,    /* time some calls -> calls, seconds, used */
    ASK_FINISH,  /* judge what the timed calls left -> digest, threads_used */
    ASK_THREADS, /* whether the system lets it start as many as it is allowed */
    ASK_CEILINGS,
    ASK_DEVICE,
    ASK_TYPES,   /* of an op file's parameters -> figures */
    ASK_FIGURES, /* what its expressions come to -> figures */
    ASK_DERIVE,  /* a problem's answers from its definition, into a file -> warning */
} request_kind;

/* The texts that go with ASK_OPEN and ASK_DERIVE. The --input files follow them. In an experiment,
 * the kernel is told of another problem than the one whose operands it gets. */
enum { TEXT_PROBLEM, TEXT_TOLD, TEXT_ANSWERS, TEXT_DUMP_FOLDER, TEXT_DUMP_NAME, TEXT_INPUTS };

/* What to leave out in deriving an op file's answers. */
typedef struct {
    bool probe, wide;    /* the definition as written then stands in for that build */
    bool generated_data; /* only the user's data is used */
} omissions;

typedef struct {
    request_kind kind;
    conditions conditions; /* ASK_OPEN */
    /* ASK_START and ASK_FINISH: of one call, as seen so far. ASK_TURN: after which to stop. */
    double seconds;
    unsigned launch;             /* ASK_START */
    bool audits;                 /* ASK_FINISH: whether to time fresh data too */
    size_t calls, warm_up_calls; /* ASK_TURN */
    uint64_t digest;             /* ASK_START: of an output already found right, or 0 */
    size_t api;                  /* ASK_DEVICE: the index of a tb_device_api, or OWN_DEVICE_API */
    bool measure;                /* ASK_DEVICE: its ceilings too */
    argument_values arguments;   /* ASK_FIGURES */
    omissions without;           /* ASK_DERIVE */
    size_t text_bytes;           /* that follow, each text ending in a zero */
} request;

/* What is known of a failure, besides its reason. */
typedef enum {
    SYMPTOM_NONE,
    SYMPTOM_OUT_OF_BOUNDS, /* an access that hit an operand's guard page */
    SYMPTOM_STACK,         /* the calling thread's stack has overflowed */
    SYMPTOM_THREAD_FAULT,  /* a segmentation fault that may have been another thread's */
    SYMPTOM_EXPLAINED,     /* the reason already has the cause */
    SYMPTOM_VAGUE,         /* the bounds from a definition would let anything pass */
    SYMPTOM_MACHINE,       /* no fault of the variant's */
} symptom;

/* What a worker has noticed of its variant, besides the status. */
typedef struct {
    symptom symptom;
    unsigned trial;       /* the last trial that was begun, counted from 1 */
    data_kind data;       /* that trial's data */
    bool flushes;         /* the variant's floating-point modes flush subnormals */
    bool declined;        /* the kernel itself refused the problem, not for types or layouts */
    bool times_transfers; /* upload, wait and download are on the clock with each call */
    bool has_accelerator, needs_fresh_data;
} clues;

typedef struct {
    uint32_t magic;
    /* If above 0 this is no answer yet, but a notice: `reason` is what the worker is about to do,
     * and it may take this many seconds. */
    double allowance;

    /* The verdict so far. */
    result_status status;
    char reason[1024], impl[TB_MAX_TEXT], warning[TB_MAX_TEXT];
    clues clues;
    double max_error;
    failure trouble; /* an error of the harness's own, if its text is not empty */

    /* The calls so far. */
    double seconds; /* for one */
    double setup_seconds, transfer_seconds;
    double packing_seconds, packed_bytes; /* of one copy of the constant inputs; or 0 */
    double timeout;                       /* for one call on the open problem */
    size_t calls;
    usage used;
    uint64_t digest;
    int threads_used;
    int memory_nodes; /* the number of NUMA nodes that the timed operands lie on */

    /* The payload, which depends on the request. */
    union {
        variant_traits traits;
        ceilings ceilings;
        tb_device device;
        figures figures;
    };
} reply;

#endif

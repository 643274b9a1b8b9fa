/* What the parent asks of a worker, and what it hears back. Both are the same binary, so these
 * structs cross the socket as they are. */
#ifndef HARNESS_WORKER_PROTOCOL_H
#define HARNESS_WORKER_PROTOCOL_H

#include <limits.h>
#include <stdint.h>

#include "harness/machine/ceilings.h"
#include "harness/machine/usage.h"
#include "harness/report/report.h"
#include "variants/tbench.h"

/* `tbench WORKER_COMMAND` serves on this descriptor, well away from a kernel's own. */
#define WORKER_COMMAND "--serve-as-worker"
enum { WORKER_DESCRIPTOR = 63, MAX_NAME = 64, REPLY_MAGIC = 0x74626e63 };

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
    uint64_t seed;
    double timeout; /* 0 for the default */

    char op[MAX_NAME];
    char variant[MAX_NAME]; /* a built-in one, or else: */
    char kernel[PATH_MAX], packed[256];
    char library[PATH_MAX];
    long params[TB_MAX_PARAMS];
} assignment;

typedef enum {
    ASK_LOAD,   /* the variant -> traits */
    ASK_OPEN,   /* a problem, in place of the last, and prepare for it -> setup_seconds */
    ASK_VERIFY, /* between guard pages -> seconds, of the quickest call */
    ASK_START,  /* lay out the timing data and warm up -> seconds, transfer_seconds */
    ASK_TURN,   /* time some calls -> seconds, used */
    ASK_FINISH, /* judge what the timed calls left -> digest, threads_used */
    ASK_CEILINGS,
    ASK_DEVICE,
} request_kind;

/* The texts that go with ASK_OPEN. The --input files follow them. */
enum { TEXT_PROBLEM, TEXT_DUMP_FOLDER, TEXT_DUMP_NAME, TEXT_INPUTS };

typedef struct {
    request_kind kind;
    double seconds;              /* ASK_START: for one call, as verification saw it */
    size_t calls, warm_up_calls; /* ASK_TURN */
    uint64_t digest;             /* ASK_START: of an output already found right, or 0 */
    size_t api;                  /* ASK_DEVICE: the index of a tb_device_api */
    bool measure;                /* ASK_DEVICE: its ceilings too */
    size_t text_bytes;           /* that follow, each text ending in a zero */
} request;

/* As much of a descriptor as the parent needs, which never loads a user's. */
typedef struct {
    bool threaded;
    struct {
        char name[MAX_NAME];
        long preset, least, most;
    } params[TB_MAX_PARAMS];
} traits;

typedef struct {
    uint32_t magic;
    /* If above 0 this is no answer yet, but a notice: `reason` is what the worker is about to do,
     * and it may take this many seconds. */
    double allowance;

    result_status status;
    char reason[1024], impl[TB_MAX_TEXT], warning[TB_MAX_TEXT];
    failure trouble; /* of the harness's own, if its text is not empty */
    double max_error;
    double seconds; /* for one call */
    double setup_seconds, transfer_seconds;
    double timeout; /* for one call on the open problem */
    usage used;
    uint64_t digest;
    int threads_used;
    traits traits;
    ceilings ceilings;
    tb_device device;
} reply;

traits traits_of(const tb_variant *variant);

#endif

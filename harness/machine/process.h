/* A child process that cannot harm the parent by accident. It has its own process group, its input
 * is /dev/null, its output is captured and capped, waits for it have deadlines, and it dies with
 * the parent. */
#ifndef HARNESS_MACHINE_PROCESS_H
#define HARNESS_MACHINE_PROCESS_H

#include <sys/types.h>

#include "harness/base/failure.h"
#include "harness/machine/topology.h"

typedef struct {
    pid_t id; /* 0 once it has ended */
    int socket, output;
    int wait_status;
    bool echoes; /* whether its output is copied to standard error */
    bool dies_with_socket;
    size_t printed_length;
    char printed[8192]; /* with no control characters but tabs and line ends */
} process;

typedef enum { PROCESS_ANSWERED, PROCESS_ENDED, PROCESS_LATE, PROCESS_INTERRUPTED } process_event;

/* Unless `temporary_folder` is NULL, it becomes the program's TMPDIR. */
bool process_start_program(process *self, char *const *arguments, const char *temporary_folder,
                           failure *why);

/* How to start a new copy of this binary, as a worker. */
typedef struct {
    const char *argument;
    int descriptor;       /* the file descriptor at which it gets its socket */
    const cpu_list *cpus; /* the CPUs that it is confined to, or NULL */
    int threads;
    bool fills_heap, has_large_stacks;
} process_setup;

bool process_start_self(process *self, const process_setup *setup, failure *why);

/* Whether workers can start without address randomisation. A container may forbid that. */
bool process_can_fix_addresses(void);

void process_send(const process *self, const void *message, size_t size);
/* Waits up to `seconds` for a message. With any result but PROCESS_ANSWERED, the process is gone
 * afterwards. */
process_event process_receive(process *self, void *message, size_t size, double seconds);

/* Stops the process, so that its idle threads cannot spin. Those of OpenMP and BLAS do so for up to
 * 200 ms. */
void process_stop(process *self);
void process_continue(const process *self);

/* Waits up to `seconds` for the process to exit, and then kills its whole group. */
process_event process_end(process *self, double seconds);

/* "exited with status 3", or the signal that killed it. */
void process_describe_end(const process *self, failure *why);

#endif

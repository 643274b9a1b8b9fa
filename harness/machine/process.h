/* A child process that can do the parent no harm by accident: it has its own process group and no
 * terminal, what it prints is capped, every wait for it has a deadline, and it dies with us. */
#ifndef HARNESS_MACHINE_PROCESS_H
#define HARNESS_MACHINE_PROCESS_H

#include <sys/types.h>

#include "harness/base/failure.h"
#include "harness/machine/topology.h"

typedef struct {
    pid_t id; /* 0 once it has ended */
    int socket, output;
    int wait_status;
    bool echoes; /* what it prints, to standard error */
    bool dies_with_socket;
    size_t printed_length;
    char printed[8192]; /* with no control characters but tabs and line ends */
} process;

typedef enum { PROCESS_ANSWERED, PROCESS_ENDED, PROCESS_LATE, PROCESS_INTERRUPTED } process_event;

/* `temporary_folder`, unless it is NULL, is its TMPDIR. */
bool process_start_program(process *self, char *const *arguments, const char *temporary_folder,
                           failure *why);

/* How a fresh execution of this binary is to start. */
typedef struct {
    const char *argument;
    int descriptor;       /* where it finds its socket */
    const cpu_list *cpus; /* that it is kept on, or NULL */
    int threads;
    bool fills_heap, has_large_stacks;
} process_setup;

bool process_start_self(process *self, const process_setup *setup, failure *why);

/* Whether those start without address randomisation. A container may forbid that. */
bool process_can_fix_addresses(void);

void process_send(const process *self, const void *message, size_t size);
/* Unless it answers, the process is gone afterwards. */
process_event process_receive(process *self, void *message, size_t size, double seconds);

/* A stopped process cannot spin, as idle threads of OpenMP and BLAS do for up to 200 ms. */
void process_stop(process *self);
void process_continue(const process *self);

/* Gives it so long to end by itself, and then kills its whole group. */
process_event process_end(process *self, double seconds);

/* "exited with status 3", or the signal that killed it. */
void process_describe_end(const process *self, failure *why);

#endif

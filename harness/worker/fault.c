#include "harness/worker/fault.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* A right kernel may keep a packed operand on the stack. Linux leaves at least 128 MiB free there.
 */
enum { STACK_BYTES = 120 << 20 };

static const subject *own;
static void (*send_reply)(reply *answer);
static uintptr_t stack_top;

static const char *likely_cause(const siginfo_t *details)
{
    uintptr_t address = (uintptr_t)details->si_addr;
    if (details->si_code == SI_KERNEL)
        return "an aligned vector access to an unaligned address, or a wild pointer";
    if (address < 4096)
        return "a null pointer";
    return stack_top - address < 2UL * STACK_BYTES ? "the stack has overflowed" : "a wild pointer";
}

static void on_fault(int signal_number, siginfo_t *details, void *context)
{
    (void)context;
    if (details->si_code <= 0) { /* sent by a process, and no fault at all */
        raise(signal_number);
        return;
    }
    reply answer = {.status = STATUS_WRONG, .max_error = NAN};
    if (!operands_explain_fault(&own->operands, details->si_addr, answer.reason,
                                sizeof answer.reason)) {
        answer.status = STATUS_CRASHED;
        snprintf(answer.reason, sizeof answer.reason, "killed by SIGSEGV: %s",
                 likely_cause(details));
    }
    send_reply(&answer);
    _exit(EXIT_FAILURE);
}

void fault_watch(const subject *watched, void (*send)(reply *answer))
{
    static char spare_stack[1 << 17];
    own = watched;
    send_reply = send;
    stack_top = (uintptr_t)__builtin_frame_address(0);

    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur < STACK_BYTES) {
        stack.rlim_cur = stack.rlim_max < STACK_BYTES ? stack.rlim_max : STACK_BYTES;
        setrlimit(RLIMIT_STACK, &stack);
    }
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = (int)(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND)};
    sigaction(SIGSEGV, &action, NULL);
}

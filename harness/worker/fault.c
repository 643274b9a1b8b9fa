#include "harness/worker/fault.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "harness/base/memory.h"

enum {
    /* A correct kernel may keep a packed operand on the stack. Linux leaves at least 128 MiB for
     * the stack to grow into. */
    STACK_BYTES = 120 << 20,
    STACK_REACH = 1 << 18, /* the slack in deciding that a fault is a stack overflow */
};

static const worker *own;
static void (*send_reply)(reply *answer);
static uintptr_t stack_top, stack_bytes;

static _Noreturn void give_last_reply(reply *answer)
{
    answer->max_error = NAN;
    answer->clues.trial = own->answer.clues.trial;
    answer->clues.data = own->answer.clues.data;
    send_reply(answer);
    _exit(EXIT_FAILURE);
}

static uintptr_t stack_pointer(const ucontext_t *context)
{
#ifdef __x86_64__
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
#else
    return context->uc_mcontext.sp;
#endif
}

/* The stack pointer has gone past the limit, and the access was to the frames above it. */
static bool has_overflowed(uintptr_t pointer, uintptr_t address)
{
    return stack_top - pointer + STACK_REACH > stack_bytes && address + STACK_REACH > pointer &&
           address < stack_top;
}

static const char *describe_fault(const siginfo_t *details)
{
    if (details->si_code <= 0)
        return "the signal was sent to it";
    if (details->si_code == SI_KERNEL)
        return "an aligned vector access to an unaligned address, or a wild pointer";
    return (uintptr_t)details->si_addr < 4096 ? "a null pointer"
                                              : "a stray access, away from the operands";
}

static void on_fault(int signal_number, siginfo_t *details, void *context)
{
    static atomic_flag is_taken = ATOMIC_FLAG_INIT;
    (void)signal_number;
    while (atomic_flag_test_and_set(&is_taken)) /* only the first thread to fault replies */
        pause();

    bool is_first_thread = syscall(SYS_gettid) == getpid(), is_access = details->si_code > 0;
    reply answer = {.status = STATUS_CRASHED,
                    .clues.symptom = !is_access        ? SYMPTOM_EXPLAINED
                                     : is_first_thread ? SYMPTOM_NONE
                                                       : SYMPTOM_THREAD_FAULT};
    if (is_access && is_first_thread &&
        has_overflowed(stack_pointer(context), (uintptr_t)details->si_addr)) {
        answer.clues.symptom = SYMPTOM_STACK;
        snprintf(answer.reason, sizeof answer.reason,
                 "killed by SIGSEGV: the stack has overflowed its %zu MiB",
                 (size_t)stack_bytes >> 20);
    } else if (is_access && operands_explain_fault(&own->operands, details->si_addr, answer.reason,
                                                   sizeof answer.reason)) {
        answer.status = STATUS_WRONG;
        answer.clues.symptom = SYMPTOM_OUT_OF_BOUNDS;
    } else {
        snprintf(answer.reason, sizeof answer.reason, "killed by SIGSEGV: %s",
                 describe_fault(details));
    }
    give_last_reply(&answer);
}

static void on_exhaustion(void)
{
    give_last_reply(&(reply){.status = STATUS_ERROR,
                             .clues.symptom = SYMPTOM_MACHINE,
                             .reason = "the system has no memory for a worker"});
}

void fault_watch(const worker *watched, void (*send)(reply *answer))
{
    static char spare_stack[1 << 17];
    own = watched;
    send_reply = send;
    memory_on_exhaustion(on_exhaustion);

    struct rlimit stack = {0};
    if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur < STACK_BYTES) {
        stack.rlim_cur = stack.rlim_max < STACK_BYTES ? stack.rlim_max : STACK_BYTES;
        setrlimit(RLIMIT_STACK, &stack);
    }
    stack_top = (uintptr_t)__builtin_frame_address(0);
    stack_bytes = stack.rlim_cur;
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, NULL);
}

#include "harness/machine/process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/base/utf8.h"
#include "harness/machine/affinity.h"
#include "harness/machine/clock.h"
#include "harness/machine/signals.h"

#define SLICE_MILLISECONDS 100
enum { LARGE_STACK_MIB = 256 };

static bool cannot_start(failure *why)
{
    return fail(why, "cannot start a process: %s%s", strerror(errno),
                errno == EMFILE   ? " (see ulimit -n)"
                : errno == EAGAIN ? " (see ulimit -u)"
                                  : "");
}

/* Returns in both processes, like fork. */
static bool spawn(process *self, failure *why)
{
    int sockets[2], pipes[2];
    *self = (process){.socket = -1, .output = -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return cannot_start(why);
    if (pipe2(pipes, O_CLOEXEC) != 0) {
        cannot_start(why);
        close(sockets[0]);
        close(sockets[1]);
        return false;
    }

    pid_t parent = getpid();
    self->id = fork();
    if (self->id == 0) {
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent)
            _exit(EXIT_FAILURE);
        signal(SIGPIPE, SIG_DFL);
        self->socket = sockets[1];
        dup2(pipes[1], STDOUT_FILENO);
        dup2(pipes[1], STDERR_FILENO);
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        return true;
    }

    bool ok = self->id > 0 || cannot_start(why);
    close(sockets[1]);
    close(pipes[1]);
    self->socket = sockets[0];
    self->output = pipes[0];
    fcntl(self->output, F_SETFL, O_NONBLOCK);
    setsockopt(self->socket, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = 30},
               sizeof(struct timeval));
    if (ok) {
        setpgid(self->id, self->id); /* the child does this too, as either may run first */
    } else {
        self->id = 0;
        process_end(self, 0);
    }
    return ok;
}

static _Noreturn void execute(const char *program, char *const *arguments)
{
    execvp(program, arguments);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", program, strerror(errno));
    _exit(127);
}

/* PR_SET_PDEATHSIG kills only the direct child, not the processes that a compiler starts. So ask
 * Linux to send SIGKILL to the child's whole group when the parent's end of the socket closes. */
static void die_with_socket(int socket)
{
    fcntl(socket, F_SETFD, 0);
    fcntl(socket, F_SETOWN, -getpid());
    fcntl(socket, F_SETSIG, SIGKILL);
    fcntl(socket, F_SETFL, O_ASYNC);
}

bool process_start_program(process *self, char *const *arguments, const char *temporary_folder,
                           failure *why)
{
    if (!spawn(self, why))
        return false;
    self->dies_with_socket = true;
    if (self->id > 0)
        return true;
    die_with_socket(self->socket);
    if (temporary_folder)
        setenv("TMPDIR", temporary_folder, 1);
    execute(arguments[0], arguments);
}

static void set_thread_environment(int threads)
{
    /* Any of these would overrule the thread count or the placement that is being measured, or
     * the width of MKL's integers. */
    static const char *const overruling[] = {
        "OMP_PROC_BIND",
        "OMP_PLACES",
        "GOMP_CPU_AFFINITY",
        "KMP_AFFINITY",
        "OMP_DYNAMIC",
        "OMP_THREAD_LIMIT",
        "OMP_MAX_ACTIVE_LEVELS",
        "KMP_DEVICE_THREAD_LIMIT",
        "KMP_ALL_THREADS",
        "KMP_HW_SUBSET",
        "KMP_LIBRARY",
        "MKL_NUM_THREADS",
        "MKL_DOMAIN_NUM_THREADS",
        "MKL_DYNAMIC",
        "MKL_THREADING_LAYER",
        "MKL_INTERFACE_LAYER",
        "OPENBLAS_NUM_THREADS",
        "OPENBLAS_DEFAULT_NUM_THREADS",
        "GOTO_NUM_THREADS",
        "BLIS_NUM_THREADS",
        "BLIS_NT",
        "BLIS_THREAD_IMPL",
        "BLIS_JC_NT",
        "BLIS_PC_NT",
        "BLIS_IC_NT",
        "BLIS_JR_NT",
        "BLIS_IR_NT",
    };
    for (size_t i = 0; i < COUNT_OF(overruling); i++)
        unsetenv(overruling[i]);
    char count[16];
    snprintf(count, sizeof count, "%d", threads);
    setenv("OMP_NUM_THREADS", count, 1);
}

static void volunteer_for_the_memory_killer(void)
{
    int file = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (file >= 0)
        dprintf(file, "1000");
}

/* An untimed worker has glibc fill new malloc blocks (M_PERTURB). glibc skips blocks from its
 * thread cache, so this turns that cache off. */
static void let_heap_be_filled(void)
{
    const char *others = getenv("GLIBC_TUNABLES");
    char *tunables = text_copy("glibc.malloc.tcache_count=0");
    if (others && *others) /* a newer glibc ignores the whole list if it ends in a colon */
        text_append(&tunables, ":%s", others);
    setenv("GLIBC_TUNABLES", tunables, 1);
    free(tunables);
}

/* glibc sizes new threads' stacks by the limit at program start, so it must be set before exec. */
static void enlarge_stacks(void)
{
    struct rlimit stack;
    rlim_t bytes = (rlim_t)LARGE_STACK_MIB << 20;
    getrlimit(RLIMIT_STACK, &stack);
    if (stack.rlim_cur != RLIM_INFINITY && stack.rlim_cur > bytes)
        bytes = stack.rlim_cur;
    stack.rlim_cur = stack.rlim_max < bytes ? stack.rlim_max : bytes;
    setrlimit(RLIMIT_STACK, &stack);
    char size[16];
    snprintf(size, sizeof size, "%dM", LARGE_STACK_MIB);
    setenv("OMP_STACKSIZE", size, 1);
}

/* With random addresses, two workers running the same code differ by 1% or more. Returns the
 * earlier personality, or -1. */
static int fix_addresses(void)
{
    int usual = personality(0xffffffff);
    return usual < 0 ? usual : personality((unsigned long)usual | ADDR_NO_RANDOMIZE);
}

bool process_can_fix_addresses(void)
{
    int usual = fix_addresses();
    if (usual >= 0)
        personality((unsigned long)usual);
    return usual >= 0;
}

bool process_start_self(process *self, const process_setup *setup, failure *why)
{
    if (!spawn(self, why))
        return false;
    if (self->id > 0)
        return true;

    if (dup2(self->socket, setup->descriptor) < 0) {
        dprintf(STDERR_FILENO, "it needs %d file descriptors (see ulimit -n)\n",
                setup->descriptor + 1);
        _exit(EXIT_FAILURE);
    }
    fcntl(setup->descriptor, F_SETFD, 0);
    if (setup->cpus)
        affinity_confine(setup->cpus);
    if (setup->fills_heap)
        let_heap_be_filled();
    if (setup->has_large_stacks)
        enlarge_stacks();
    set_thread_environment(setup->threads);
    volunteer_for_the_memory_killer();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    fix_addresses();
    execute("/proc/self/exe", (char *[]){"tbench", (char *)setup->argument, NULL});
}

void process_send(const process *self, const void *message, size_t size)
{
    /* Errors are ignored here: the caller finds out when no answer comes. */
    for (ssize_t sent = 0; size > 0 && (sent >= 0 || errno == EINTR);) {
        sent = send(self->socket, message, size, MSG_NOSIGNAL);
        message = (const char *)message + (sent > 0 ? sent : 0);
        size -= sent > 0 ? (size_t)sent : 0;
    }
}

static void take_output(process *self)
{
    char buffer[1 << 16];
    ssize_t got = self->output < 0 ? -1 : read(self->output, buffer, sizeof buffer);
    if (got == 0) {
        close(self->output);
        self->output = -1;
    }
    size_t room = sizeof self->printed - 1 - self->printed_length;
    if (got <= 0 || room == 0)
        return;

    size_t kept = (size_t)got < room ? (size_t)got : room;
    char *added = memcpy(self->printed + self->printed_length, buffer, kept);
    self->printed_length += kept;
    utf8_make_lines_printable(added, kept);
    if (self->echoes) {
        fwrite(added, 1, kept, stderr);
        fputs(kept == room ? "\n[the rest of this output is dropped]\n" : "", stderr);
    }
}

static bool has_changed(const process *self, int states)
{
    siginfo_t details = {0};
    return waitid(P_PID, (id_t)self->id, &details, states | WNOHANG | WNOWAIT) != 0 ||
           details.si_pid != 0;
}

/* Waits for the socket or for output, and returns the seconds to count against a deadline. That is
 * capped, so that time for which the parent was suspended does not count. */
static double wait_a_little(process *self, int socket, int milliseconds)
{
    struct pollfd watched[] = {{socket, POLLIN, 0}, {self->output, POLLIN, 0}};
    double start = clock_now();
    poll(watched, COUNT_OF(watched), milliseconds);
    if (watched[1].revents)
        take_output(self);
    return fmin(clock_now() - start, 2e-3 * SLICE_MILLISECONDS);
}

process_event process_receive(process *self, void *message, size_t size, double seconds)
{
    size_t got = 0;
    while (self->id && got < size && seconds > 0 && !signals_interrupted()) {
        seconds -= wait_a_little(self, self->socket, SLICE_MILLISECONDS);
        ssize_t more = recv(self->socket, (char *)message + got, size - got, MSG_DONTWAIT);
        if (more > 0)
            got += (size_t)more;
        else if (more == 0 || has_changed(self, WEXITED)) /* its children may hold the socket */
            break;
    }
    if (got == size)
        return PROCESS_ANSWERED;
    return process_end(self, fmin(seconds, 1)) == PROCESS_INTERRUPTED ? PROCESS_INTERRUPTED
           : seconds > 0                                              ? PROCESS_ENDED
                                                                      : PROCESS_LATE;
}

void process_stop(process *self)
{
    if (!self->id)
        return;
    kill(-self->id, SIGSTOP);
    for (int tries = 0; tries < 2000 && !has_changed(self, WSTOPPED | WEXITED); tries++)
        if (tries < 1000)
            sched_yield();
        else
            wait_a_little(self, -1, 1);
}

void process_continue(const process *self)
{
    if (self->id)
        kill(-self->id, SIGCONT);
}

static void close_once(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

process_event process_end(process *self, double seconds)
{
    if (!self->dies_with_socket)
        close_once(&self->socket); /* which asks a worker to end */
    if (seconds > 0)
        process_continue(self);
    while (self->id && !has_changed(self, WEXITED) && seconds > 0 && !signals_interrupted())
        seconds -= wait_a_little(self, -1, self->output < 0 ? 1 : SLICE_MILLISECONDS);

    if (self->id) {
        kill(-self->id, SIGKILL);
        kill(self->id, SIGKILL); /* in case it has left its group */
        while (waitpid(self->id, &self->wait_status, 0) < 0 && errno == EINTR)
            continue;
    }
    self->id = 0;
    take_output(self);
    close_once(&self->output);
    close_once(&self->socket);
    return signals_interrupted() ? PROCESS_INTERRUPTED : seconds > 0 ? PROCESS_ENDED : PROCESS_LATE;
}

void process_describe_end(const process *self, failure *why)
{
    if (WIFEXITED(self->wait_status)) {
        failure_set(why, "exited with status %d", WEXITSTATUS(self->wait_status));
        return;
    }
    int number = WTERMSIG(self->wait_status);
    failure_set(why, "killed by %s (%s)", signals_name(number), strsignal(number));
}

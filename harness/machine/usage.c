#include "harness/machine/usage.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "harness/machine/clock.h"

static int counters[USED_KINDS];
static bool counters_open;

static int open_counter(unsigned event)
{
    struct perf_event_attr wanted = {
        .type = PERF_TYPE_HARDWARE,
        .size = sizeof wanted,
        .config = event,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .inherit = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    return (int)syscall(SYS_perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

void usage_open_counters(void)
{
    if (counters_open)
        return;
    counters[USED_CYCLES] = open_counter(PERF_COUNT_HW_CPU_CYCLES);
    counters[USED_INSTRUCTIONS] = open_counter(PERF_COUNT_HW_INSTRUCTIONS);
    counters[USED_CACHE_MISSES] = open_counter(PERF_COUNT_HW_CACHE_MISSES);
    counters[USED_WAIT_SECONDS] = open("/proc/self/schedstat", O_RDONLY | O_CLOEXEC);
    counters_open = true;
}

/* A counter that had to share its hardware, or was on the wrong kind of core, missed events. */
static double read_counter(int counter)
{
    struct {
        uint64_t value, enabled, running;
    } count;
    bool ok = counters_open && counter >= 0 && read(counter, &count, sizeof count) == sizeof count;
    return ok && count.running >= count.enabled - count.enabled / 100 ? (double)count.value : NAN;
}

/* The file holds the nanoseconds spent running, then those spent waiting for a core. */
static double read_wait(int file)
{
    char line[80] = "";
    bool ok = counters_open && pread(file, line, sizeof line - 1, 0) > 0;
    return ok ? 1e-9 * strtod(line + strcspn(line, " "), NULL) : NAN;
}

/* Linux's encoding of a thread's CPU clock. pthread_getcpuclockid does the same, but needs a
 * handle, which a library's threads do not give us. */
static double thread_seconds(pid_t thread)
{
    return clock_read((clockid_t)(~(unsigned)thread << 3 | 6));
}

usage usage_read(const thread_census *threads)
{
    usage now;
    now.of[USED_WAIT_SECONDS] = read_wait(counters[USED_WAIT_SECONDS]);
    for (int kind = USED_CYCLES; kind < USED_KINDS; kind++)
        now.of[kind] = read_counter(counters[kind]);
    struct rusage own = {0};
    getrusage(RUSAGE_SELF, &own);
    now.of[USED_PAGE_FAULTS] = (double)(own.ru_minflt + own.ru_majflt);

    /* The process's clock lags up to a tick behind each running thread. Reading a thread's own
     * clock brings it up to date. */
    for (int i = 1; i < threads->count; i++)
        thread_seconds(threads->ids[i]);
    now.of[USED_CPU_SECONDS] = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    return now;
}

void usage_take_census(thread_census *census)
{
    census->count = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *task; tasks && (task = readdir(tasks)) && census->count < MAX_THREADS;) {
        pid_t id = (pid_t)strtol(task->d_name, NULL, 10);
        if (id > 0) {
            census->ids[census->count] = id;
            census->seconds[census->count++] = thread_seconds(id);
        }
    }
    if (tasks)
        closedir(tasks);
    census->process_seconds = clock_read(CLOCK_PROCESS_CPUTIME_ID);
}

bool usage_has_had_other_threads(void)
{
    double all = clock_read(CLOCK_PROCESS_CPUTIME_ID); /* first, so a lone thread gives false */
    return all > clock_read(CLOCK_THREAD_CPUTIME_ID);
}

int usage_working_threads(const thread_census *since)
{
    double total = clock_read(CLOCK_PROCESS_CPUTIME_ID) - since->process_seconds;
    double share = total / (8 * since->count), by_departed = total;
    int working = 1; /* the caller, even if it only waits */
    for (int i = 0; i < since->count; i++) {
        double seconds = fmax(thread_seconds(since->ids[i]) - since->seconds[i], 0);
        by_departed -= seconds;
        working += i > 0 && seconds > share;
    }
    return working + (by_departed > share);
}

/* Any open character device counts, except terminals and memory devices such as /dev/null. */
bool usage_has_accelerator(void)
{
    bool found = false;
    DIR *open_files = opendir("/proc/self/fd");
    for (struct dirent *file; !found && open_files && (file = readdir(open_files));) {
        struct stat status;
        found = fstatat(dirfd(open_files), file->d_name, &status, 0) == 0 &&
                S_ISCHR(status.st_mode) && major(status.st_rdev) != 1 &&
                !isatty((int)strtol(file->d_name, NULL, 10));
    }
    if (open_files)
        closedir(open_files);
    return found;
}

static double seconds_used(int who)
{
    struct rusage used = {0};
    getrusage(who, &used);
    return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           1e-6 * (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
}

/* From a line of /proc/stat such as "cpu3 user nice system idle iowait irq softirq steal". */
static double busy_ticks(char *line, const cpu_list *cpus)
{
    if (strncmp(line, "cpu", 3) != 0 || line[3] == ' ')
        return 0;
    long cpu = strtol(line + 3, &line, 10);
    double ticks = 0;
    for (int column = 0; column < 8; column++) {
        double value = strtod(line, &line);
        ticks += column == 3 || column == 4 ? 0 : value;
    }
    for (int i = 0; i < cpus->count; i++)
        if (cpus->cpus[i] == cpu)
            return ticks;
    return 0;
}

double usage_by_others(const cpu_list *cpus)
{
    FILE *table = fopen("/proc/stat", "re");
    if (!table)
        return NAN;
    double ticks = 0;
    for (char line[512]; fgets(line, sizeof line, table);)
        ticks += busy_ticks(line, cpus);
    fclose(table);
    return ticks / (double)sysconf(_SC_CLK_TCK) - seconds_used(RUSAGE_SELF) -
           seconds_used(RUSAGE_CHILDREN);
}

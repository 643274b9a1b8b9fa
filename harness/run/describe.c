#include "harness/run/describe.h"

#include <inttypes.h>
#include <sys/utsname.h>
#include <time.h>

#include "harness/machine/cpu.h"
#include "harness/machine/process.h"
#include "version.inc"

char *describe_host(void)
{
    struct utsname system;
    uname(&system);
    return text_copy(system.nodename);
}

static void describe_machine(const method *how, report_machine *machine)
{
    struct utsname system;
    uname(&system);
    char *cpu = cpu_name();
    *machine = (report_machine){
        .host = describe_host(),
        .cpu = cpu ? cpu : text_copy(*how->machine.model ? how->machine.model : system.machine),
        .microarchitecture = text_copy(cpu_microarchitecture()),
        .arch = text_copy(system.machine),
        .isa = text_copy(isa_name(cpu_best_isa())),
        .os = text_format("%s %s", system.sysname, system.release),
        .cache_misses_of = text_copy(cpu_counted_cache()),
        .cores = how->machine.cores,
        .memory = how->machine.memory,
        .l1 = (double)how->machine.l1,
        .l2 = (double)how->machine.l2,
        .l3 = (double)how->machine.l3,
    };
}

static char *describe_source_commit(void)
{
    enum { SECONDS = 5, SHORTEST_HASH = 40 };
    char *const words[] = {"git", "rev-parse", "--quiet", "--verify", "HEAD", NULL};
    process git = {0};
    failure no_git;
    if (!process_start_program(&git, words, NULL, &no_git))
        return NULL;
    process_end(&git, SECONDS);
    size_t digits = strspn(git.printed, "0123456789abcdef");
    return digits >= SHORTEST_HASH ? text_format("%.*s", (int)digits, git.printed) : NULL;
}

report describe_run(const plan *of, int argument_count, char *const *arguments)
{
    static const char *const modes[] = {"time", "check", "battery"};
    const char *label = settings_get(of->options, "label");
    char started[32];
    time_t now = time(NULL);
    strftime(started, sizeof started, "%FT%TZ", gmtime(&now));

    report begun = {
        .tbench = {text_copy(BUILD_VERSION), text_copy(BUILD_COMMIT), text_copy(BUILD_COMPILER),
                   text_copy(BUILD_CFLAGS)},
        .run = {.started = text_copy(started),
                .seed =
                    text_format("%" PRIu64, of->job_count ? of->jobs[0].method.seed : PRESET_SEED),
                .label = text_copy(label ? label : ""),
                .source_commit = describe_source_commit(),
                .mode = text_copy(of->method.is_grading ? "grade" : modes[of->method.mode])},
    };
    for (int i = 0; i < argument_count; i++)
        text_list_add(&begun.run.command, arguments[i]);
    if (settings_get(of->options, "shard"))
        begun.run.shard = text_format("%zu/%zu", of->shard, of->shards);
    describe_machine(&of->method, &begun.machine);
    return begun;
}

#include "harness/run/survey.h"

#include <math.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "harness/machine/affinity.h"
#include "harness/machine/cpu.h"
#include "harness/run/signals.h"
#include "harness/run/worker.h"
#include "harness/worker/registry.h"

/* Data of up to this many times a cache's size still hits it in part. */
#define CACHE_REACH 2

char *survey_host_name(void)
{
    struct utsname system;
    uname(&system);
    return text_copy(system.nodename);
}

void survey_describe(const plan *in, report_machine *machine)
{
    struct utsname system;
    uname(&system);
    char *cpu = cpu_name();
    *machine = (report_machine){
        .host = survey_host_name(),
        .cpu = cpu ? cpu : text_copy(*in->machine.model ? in->machine.model : system.machine),
        .arch = text_copy(system.machine),
        .isa = text_copy(isa_name(cpu_best_isa())),
        .os = text_format("%s %s", system.sysname, system.release),
        .cores = in->machine.cores,
        .memory = in->machine.memory,
        .l1 = (double)in->machine.l1,
        .l2 = (double)in->machine.l2,
        .l3 = (double)in->machine.l3,
    };
}

static report_ceiling *ceiling_at(const report *in, int threads)
{
    for (size_t i = 0; i < in->machine.ceiling_count; i++)
        if (in->machine.ceilings[i].threads == threads)
            return &in->machine.ceilings[i];
    return NULL;
}

void survey_raise_ceilings(const plan *in, report *into, int threads)
{
    assignment task = plan_errand(in, threads, affinity_current_cpu());
    reply answer = worker_ask_once(&task, true, (request){.kind = ASK_CEILINGS});
    if (answer.status != STATUS_OK) {
        if (!signals_interrupted())
            report_warn(into, "the machine's ceilings could not be measured: %s", answer.reason);
        return;
    }
    report_ceiling *best = ceiling_at(into, threads);
    best = best ? best : report_add_ceiling(into);
    best->threads = threads;
    best->gflops = fmax(best->gflops, answer.ceilings.gflops);
    best->dram_read_gbps = fmax(best->dram_read_gbps, answer.ceilings.read_gbps);
    /* No level is slower than the one beyond it. */
    best->dram_gbps = fmax(best->dram_gbps, answer.ceilings.gbps[3]);
    best->l3_gbps = fmax(fmax(best->l3_gbps, answer.ceilings.gbps[2]), best->dram_gbps);
    best->l2_gbps = fmax(fmax(best->l2_gbps, answer.ceilings.gbps[1]), best->l3_gbps);
    best->l1_gbps = fmax(fmax(best->l1_gbps, answer.ceilings.gbps[0]), best->l2_gbps);
}

const report_ceiling *survey_ceilings(const plan *in, report *into, int threads)
{
    if (!ceiling_at(into, threads) && !signals_interrupted())
        survey_raise_ceilings(in, into, threads);
    return ceiling_at(into, threads);
}

reply survey_ask_device(const plan *in, const tb_device_api *api, int index, bool measure)
{
    request asked = {.kind = ASK_DEVICE, .measure = measure};
    while (registry_device_api(asked.api) != api)
        asked.api++;
    assignment task = plan_errand(in, 1, -1);
    task.device = index;
    return worker_ask_once(&task, false, asked);
}

static double measured(double value)
{
    return value > 0 ? value : NAN;
}

const report_device *survey_device(const plan *in, report *into, const tb_device_api *api,
                                   int index)
{
    for (size_t i = 0; i < into->machine.device_count; i++) {
        const report_device *known = &into->machine.devices[i];
        if (strcmp(known->api, api->name) == 0 && (index < 0 || known->index == index))
            return known;
    }

    reply answer = survey_ask_device(in, api, index, true);
    if (answer.status != STATUS_OK)
        return NULL;

    const tb_device *found = &answer.device;
    report_device *added = report_add_device(into);
    *added = (report_device){
        .api = text_copy(api->name),
        .name = text_copy(found->name),
        .driver = text_copy(found->driver),
        .index = found->index,
        .gpu = found->is_gpu,
        .memory = measured(found->memory),
        .gflops = measured(found->gflops),
        .gflops_f64 = measured(found->gflops_f64),
        .gbps = measured(found->gbps),
        .cache = measured(found->cache),
        .cache_gbps = measured(found->cache_gbps),
    };
    return added;
}

static void rate(result *row, double gflops, double gbps, const char *level)
{
    double computing = row->gflops / gflops, moving = row->gbps / gbps;
    free(row->bound);
    row->efficiency = fmax(computing, moving);
    row->bound = isnan(row->efficiency) ? NULL : text_copy(moving > computing ? level : "fma");
}

static bool is_wide(const result *row)
{
    return strstr(row->dtype, "f64");
}

void survey_rate_on_device(result *row, const report_device *device)
{
    bool cached = row->bytes <= CACHE_REACH * device->cache && device->cache_gbps > device->gbps;
    row->device = text_copy(device->name);
    rate(row, is_wide(row) ? device->gflops_f64 : device->gflops,
         cached ? device->cache_gbps : device->gbps, cached ? "l2" : "dram");
}

/* Reads wait for memory and streamed writes do not, so reads alone have a lower ceiling than the
 * best mix. It binds where the bytes read are themselves beyond the caches. */
static double memory_ceiling(const plan *in, const report_ceiling *best, const result *row)
{
    problem parsed;
    failure why;
    if (!problem_parse(row->problem, &parsed, &why))
        return best->dram_gbps;
    const operand *output = problem_output(&parsed);
    double read = row->bytes - shape_elements(&output->stored) * (double)tb_size_of(output->dtype);
    problem_free(&parsed);
    bool cached = strcmp(row->cache, "cold") != 0 &&
                  read <= CACHE_REACH * topology_capacity(&in->machine, 3, row->threads);
    return cached ? best->dram_gbps
                  : fmin(best->dram_gbps, best->dram_read_gbps * row->bytes / read);
}

static void rate_on_host(const plan *in, const report *of, result *row)
{
    static const char *const levels[] = {"l1", "l2", "l3", "dram"};
    const report_ceiling *best = ceiling_at(of, row->threads);
    if (!best || row->device || isnan(row->gflops))
        return;
    int level = strcmp(row->cache, "cold") == 0 ? 3 : 0;
    while (level < 3 &&
           row->bytes > CACHE_REACH * topology_capacity(&in->machine, level + 1, row->threads))
        level++;
    const double gbps[] = {best->l1_gbps, best->l2_gbps, best->l3_gbps,
                           memory_ceiling(in, best, row)};
    rate(row, best->gflops / (is_wide(row) ? 2 : 1), gbps[level], levels[level]);
}

void survey_rate(const plan *in, report *into, size_t first_new)
{
    int passed = 0; /* the threads of a ceiling that a result has passed */
    for (size_t i = first_new; i < into->result_count; i++) {
        result *row = &into->results[i];
        rate_on_host(in, into, row);
        if (row->efficiency > 1 && !row->device && row->threads != passed &&
            !signals_interrupted()) {
            survey_raise_ceilings(in, into, passed = row->threads);
            rate_on_host(in, into, row);
        }
        if (row->efficiency > 1.25)
            report_warn(
                into,
                "%s passes the %s ceiling by far: it may not be doing all the work in each call",
                row->variant, row->bound);
    }
    for (size_t i = 0; passed && i < into->result_count; i++)
        rate_on_host(in, into, &into->results[i]);
}

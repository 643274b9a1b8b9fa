#include "harness/measure/roofline.h"

#include <math.h>
#include <stdlib.h>

#include "harness/load/registry.h"
#include "harness/machine/affinity.h"
#include "harness/machine/cpu.h"
#include "harness/machine/signals.h"
#include "harness/measure/worker_handle.h"
#include "harness/problem/spelling.h"

/* Data of up to this many times a cache's size still hits it in part. */
#define CACHE_REACH 2

static report_ceiling *ceiling_at(const report *in, int threads)
{
    for (size_t i = 0; i < in->machine.ceiling_count; i++)
        if (in->machine.ceilings[i].threads == threads)
            return &in->machine.ceilings[i];
    return NULL;
}

void roofline_raise_ceilings(const method *how, report *into, int threads)
{
    worker_config config = method_errand(how, threads, affinity_current_cpu());
    reply answer = worker_ask_once(&config, true, (request){.kind = ASK_CEILINGS});
    if (answer.status != STATUS_OK) {
        if (!signals_interrupted())
            report_warn(into, "the machine's ceilings could not be measured: %s", answer.reason);
        return;
    }
    report_ceiling *best = ceiling_at(into, threads);
    best = best ? best : report_add_ceiling(into);
    best->threads = threads;
    best->gflops = fmax(best->gflops, answer.ceilings.gflops);
    best->int8_gops = fmax(best->int8_gops, answer.ceilings.int8_gops);
    best->dram_read_gbps = fmax(best->dram_read_gbps, answer.ceilings.read_gbps);
    /* No level is slower than the one beyond it. */
    best->dram_gbps = fmax(best->dram_gbps, answer.ceilings.gbps[3]);
    best->l3_gbps = fmax(fmax(best->l3_gbps, answer.ceilings.gbps[2]), best->dram_gbps);
    best->l2_gbps = fmax(fmax(best->l2_gbps, answer.ceilings.gbps[1]), best->l3_gbps);
    best->l1_gbps = fmax(fmax(best->l1_gbps, answer.ceilings.gbps[0]), best->l2_gbps);
}

const report_ceiling *roofline_ceilings(const method *how, report *into, int threads)
{
    if (!ceiling_at(into, threads) && !signals_interrupted())
        roofline_raise_ceilings(how, into, threads);
    return ceiling_at(into, threads);
}

reply roofline_ask_device(const method *how, size_t api, int index, bool measure)
{
    request asked = {.kind = ASK_DEVICE, .api = api, .measure = measure};
    worker_config config = method_errand(how, 1, -1);
    config.device = index;
    return worker_ask_once(&config, false, asked);
}

static double measured(double value)
{
    return value > 0 ? value : NAN;
}

static const report_device *find_device(const report *in, const char *api, int index)
{
    for (size_t i = 0; i < in->machine.device_count; i++) {
        const report_device *known = &in->machine.devices[i];
        if (strcmp(known->api, api) == 0 && (index < 0 || known->index == index))
            return known;
    }
    return NULL;
}

static const report_device *add_device(report *into, const char *api, reply answer)
{
    if (answer.status != STATUS_OK)
        return NULL;
    const tb_device *found = &answer.device;
    report_device *added = report_add_device(into);
    *added = (report_device){
        .api = text_copy(api),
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

const report_device *roofline_device(const method *how, report *into, size_t api, int index)
{
    const char *name = registry_device_api(api)->name;
    const report_device *known = find_device(into, name, index);
    return known ? known : add_device(into, name, roofline_ask_device(how, api, index, true));
}

const report_device *roofline_device_of(const method *how, report *into, const candidate *who)
{
    const variant_traits *has = &who->variant->traits;
    if (has->device_api != OWN_DEVICE_API)
        return roofline_device(how, into, has->device_api, how->device);
    const report_device *known = find_device(into, has->device_api_name, how->device);
    worker_config config = method_worker(how, who, -1);
    request asked = {.kind = ASK_DEVICE, .api = OWN_DEVICE_API, .measure = true};
    return known ? known
                 : add_device(into, has->device_api_name, worker_ask_once(&config, false, asked));
}

static void rate(result *row, double gflops, const char *unit, double gbps, const char *level)
{
    double computing = row->gflops / gflops, moving = row->gbps / gbps;
    free(row->bound);
    row->efficiency = fmax(computing, moving);
    row->bound = isnan(row->efficiency)
                     ? NULL
                     : text_copy(computing >= moving || isnan(moving) ? unit : level);
}

/* What rating needs to know of a result's problem. */
typedef struct {
    bool is_wide; /* it is computed in f64 */
    bool is_quantised;
    bool has_bf16; /* in its first input */
    double bytes_read;
} workload;

static workload workload_of(const result *row)
{
    problem parsed;
    failure why;
    if (!problem_parse(row->problem, &parsed, &why))
        return (workload){0};
    workload load = {problem_arithmetic(&parsed) == TB_F64, op_is_quantised(parsed.op),
                     parsed.operands[0].dtype == TB_BF16,
                     row->bytes - problem_bytes_written(&parsed)};
    problem_free(&parsed);
    return load;
}

void roofline_rate_on_device(result *row, const report_device *device)
{
    bool cached = row->bytes <= CACHE_REACH * device->cache && device->cache_gbps > device->gbps;
    row->device = text_copy(device->name);
    workload load = workload_of(row); /* a device has no ceiling of integers */
    rate(row,
         load.is_quantised ? NAN
         : load.is_wide    ? device->gflops_f64
                           : device->gflops,
         "fma", cached ? device->cache_gbps : device->gbps, cached ? "l2" : "dram");
}

/* Reads wait for memory and streamed writes do not, so pure reads have a lower ceiling than the
 * best mix of both. That lower ceiling applies if the bytes read do not fit in the caches. */
static double memory_ceiling(const method *how, const report_ceiling *best, const result *row)
{
    double read = workload_of(row).bytes_read;
    bool cached = strcmp(row->cache, "cold") != 0 &&
                  read <= CACHE_REACH * topology_capacity(&how->machine, 3, row->threads);
    return cached ? best->dram_gbps
                  : fmin(best->dram_gbps, best->dram_read_gbps * row->bytes / read);
}

static void rate_on_host(const method *how, const report *of, result *row)
{
    static const char *const levels[] = {"l1", "l2", "l3", "dram"};
    const report_ceiling *best = ceiling_at(of, row->threads);
    if (!best || row->device || isnan(row->gbps))
        return;
    int level = strcmp(row->cache, "cold") == 0 ? 3 : 0;
    while (level < 3 &&
           row->bytes > CACHE_REACH * topology_capacity(&how->machine, level + 1, row->threads))
        level++;
    const double gbps[] = {best->l1_gbps, best->l2_gbps, best->l3_gbps,
                           memory_ceiling(how, best, row)};
    workload load = workload_of(row);
    rate(row, load.is_quantised ? best->int8_gops : best->gflops / (load.is_wide ? 2 : 1),
         load.is_quantised ? "int8" : "fma", gbps[level], levels[level]);
}

/* The ceilings of arithmetic are those of the vector units, for f32 and for 8-bit integers. Matrix
 * units exceed them by any amount, and AVX-512's dot products of bf16 by a factor of two. Fewer
 * multiplications than `flops` counts, as in Strassen's method, cost some accuracy. */
double roofline_highest_credible(const result *row, unsigned extensions)
{
    bool is_bf16 = strcmp(row->bound, "fma") == 0 && workload_of(row).has_bf16;
    if ((is_bf16 || strcmp(row->bound, "int8") == 0) &&
        extensions & (TB_CPU_AMX | TB_CPU_I8MM | TB_CPU_SVE | TB_CPU_SME))
        return INFINITY;
    return (result_has_caveat(row, "accuracy") ? 2 : 1.25) *
           (is_bf16 && extensions & TB_CPU_AVX512_BF16 ? 2 : 1);
}

void roofline_rate(const method *how, report *into, size_t first_new)
{
    int passed = 0; /* the thread count of the last ceiling that a result exceeded, or 0 */
    for (size_t i = first_new; i < into->result_count; i++) {
        result *row = &into->results[i];
        rate_on_host(how, into, row);
        if (row->efficiency > 1 && !row->device && row->threads != passed &&
            !signals_interrupted()) {
            roofline_raise_ceilings(how, into, passed = row->threads);
            rate_on_host(how, into, row);
        }
        if (row->efficiency > 1 &&
            row->efficiency > roofline_highest_credible(row, cpu_extensions(cpu_best_isa())))
            report_warn(
                into, "%s exceeds the %s ceiling by far: %s", row->variant, row->bound,
                row->definition
                    ? "the op may touch less than all of its arrays, or do less than its flops="
                    : "it may not be doing all the work in each call");
    }
    for (size_t i = 0; passed && i < into->result_count; i++)
        rate_on_host(how, into, &into->results[i]);
}

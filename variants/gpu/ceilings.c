/* A device's ceilings, measured through the same composer and hooks as the variants. */
#include <math.h>
#include <time.h>

#include "variants/gpu/job.h"

enum { FILL, MULTIPLY_ADD, COPY }; /* the plan's launches */
enum { CHAINS = 12, REPEATS = 32, TRIALS = 4 };
enum { MIB = 1 << 20, GROUPS_PER_UNIT = 16 };

/* Long enough that a launch and a wait are under 1% of it. */
static const double TRIAL_SECONDS = 0.01;
/* A set that is copied this much faster than the largest is taken to fit a cache. */
static const double CACHED_GAIN = 1.1;

static size_t lane_bytes(const gpu_device *device)
{
    return device->cpu_vector_bytes > GPU_WIDEST_LOAD ? device->cpu_vector_bytes : GPU_WIDEST_LOAD;
}

static size_t group_size(const gpu_device *device)
{
    return device->group_limit < 256 ? device->group_limit : 256;
}

static size_t group_bytes(const gpu_device *device)
{
    return group_size(device) * lane_bytes(device);
}

/* The kernels take the output and the input as plain buffers, margins and all. */
static tb_status plan_probes(tb_call *call, gpu_plan *plan)
{
    const gpu_device *device = plan->device;
    tb_dtype real = call->out.dtype;
    gpu_basics basics = {real, lane_bytes(device) / tb_size_of(real), group_size(device)};
    gpu_source_start(&plan->source, device, basics);
    /* A GPU's vector is as many chains as it has lanes. */
    gpu_define(&plan->source, "CHAINS", device->cpu_vector_bytes ? CHAINS : CHAINS / basics.chunk);
    gpu_define(&plan->source, "REPEATS", REPEATS);
    gpu_let(&plan->source, "bytes", "%zu", lane_bytes(device));
    gpu_include(&plan->source, "ceilings.cl");

    plan->margin = 0;
    gpu_place_operands(plan, call, false);
    gpu_launch launch = {.groups = plan->outs[0].bytes / group_bytes(device),
                         .group_size = basics.group,
                         .scalars.probe.factor = 0.5F,
                         .scalar_bytes = sizeof(gpu_probe)};
    gpu_add_launch(plan, launch, "fill", GPU_BUFFERS(plan->in[0].buffer));
    launch.groups = device->units * GROUPS_PER_UNIT;
    gpu_add_launch(plan, launch, "multiply_add", GPU_BUFFERS(plan->outs[0].buffer));
    gpu_add_launch(plan, launch, "copy", GPU_BUFFERS(plan->outs[0].buffer, plan->in[0].buffer));
    return TB_OK;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* The best rate of a launch in turns a second, the turns doubling until it takes long enough. */
static tb_status measure(tb_call *call, gpu_launch *launch, bool turns_are_groups, double *rate)
{
    gpu_plan *plan = call->state;
    const gpu_api *api = plan->device->api;
    void *program;
    tb_status status = gpu_build(call, plan->device, plan->source.text, NULL, &program);
    gpu_probe *probe = &launch->scalars.probe;
    probe->turns = 1;
    *rate = 0;
    for (int trials = 0; trials < TRIALS && status == TB_OK;) {
        if (turns_are_groups)
            launch->groups = (size_t)probe->groups * probe->turns;
        if (api->unbind)
            api->unbind(launch);
        status = api->bind(call, program, launch);
        double start = now();
        if (status == TB_OK)
            status = api->enqueue(call, plan->device, launch);
        if (status == TB_OK)
            status = gpu_wait(call);
        double seconds = now() - start;
        *rate = fmax(*rate, probe->turns / seconds);
        if (seconds < TRIAL_SECONDS)
            probe->turns *= 2;
        else
            trials++;
    }
    return status;
}

static tb_status measure_flops(tb_call *call, double *gflops)
{
    gpu_plan *plan = call->state;
    gpu_launch *launch = &plan->launches[MULTIPLY_ADD];
    double rate;
    tb_status status = measure(call, launch, false, &rate);
    size_t chains = CHAINS * (plan->device->cpu_vector_bytes ? plan->source.chunk : 1);
    *gflops = 2e-9 * rate * (double)(launch->groups * launch->group_size * REPEATS * chains);
    return status;
}

/* Copies ever smaller sets. NVIDIA's OpenCL gives its L1 as the cache, so that is measured too. */
static tb_status measure_bandwidth(tb_call *call, tb_device *facts)
{
    gpu_plan *plan = call->state;
    gpu_launch *launch = &plan->launches[COPY];
    tb_status status = plan->device->api->enqueue(call, plan->device, &plan->launches[FILL]);
    static const size_t mebibytes[] = {2048, 128, 64, 48, 32, 16, 8};
    for (size_t i = 0; i < sizeof mebibytes / sizeof *mebibytes && status == TB_OK; i++) {
        size_t set = mebibytes[i] * MIB;
        set = set < 2 * plan->outs[0].bytes ? set : 2 * plan->outs[0].bytes;
        double rate;
        launch->scalars.probe.groups = (unsigned)(set / 2 / group_bytes(plan->device));
        status = measure(call, launch, true, &rate);
        double gbps = 1e-9 * rate * (double)set;
        if (facts->gbps == 0)
            facts->gbps = gbps;
        if (gbps > CACHED_GAIN * facts->gbps)
            facts->cache = fmax(facts->cache, (double)set);
        facts->cache_gbps = fmax(facts->cache_gbps, gbps);
    }
    return status;
}

/* Measures with two arrays of `bytes`. */
static tb_status probe(tb_call *call, const gpu_device *device, tb_dtype real, size_t bytes,
                       tb_device *facts)
{
    tb_tensor array = {
        .dtype = real, .axes = 1, .shape = {bytes / tb_size_of(real)}, .stride = {1}};
    tb_call own = {.in = &array, .inputs = 1, .out = array, .device = device->facts.index};
    tb_status status = gpu_prepare(&own, device->api, plan_probes);
    /* Copying goes first, and so also wakes up a GPU's clocks or a CPU driver's threads. */
    if (status == TB_OK && real == TB_F32)
        status = measure_bandwidth(&own, facts);
    if (status == TB_OK)
        status = measure_flops(&own, real == TB_F64 ? &facts->gflops_f64 : &facts->gflops);
    gpu_release(&own);
    return status == TB_OK ? TB_OK : tb_fail(call, status, "%s", own.reason);
}

tb_status gpu_describe(tb_call *call, const gpu_api *api, bool measure_ceilings, tb_device *facts)
{
    gpu_device *device;
    tb_status status = api->find(call, &device);
    if (status != TB_OK)
        return status;
    *facts = device->facts;
    /* Without a compiler the device is still there, for a peer to use. */
    if (!measure_ceilings || (api->load_compiler && api->load_compiler(call, device) != TB_OK))
        return TB_OK;

    /* Far beyond any cache. A simulator, which is neither kind of device, would take minutes. */
    size_t least = device->units * GROUPS_PER_UNIT * group_bytes(device);
    size_t bytes = (size_t)MIB * (facts->is_gpu ? 1024 : 128);
    if (!facts->is_gpu && !device->cpu_vector_bytes)
        return TB_OK;
    while (bytes > device->buffer_limit || (double)bytes > facts->memory / 8)
        bytes /= 2;
    status = probe(call, device, TB_F32, bytes > least ? bytes : least, facts);
    if (status == TB_OK && device->has_f64)
        status = probe(call, device, TB_F64, least, facts);
    return status;
}

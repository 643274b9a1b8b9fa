#include "variants/gpu/job.h"

#include <limits.h>
#include <string.h>

/* Around an input lie NaNs, so that a stray read spoils the result. A stray write may well store
 * such a NaN, so what is written to has another pattern around it. */
enum { READ_POISON = 0xff, WRITE_POISON = 0xa5 };

tb_status gpu_load(tb_call *call, const gpu_api *api)
{
    gpu_device *device;
    tb_status status = gpu_open(call, api, &device);
    return status == TB_OK && api->load_compiler ? api->load_compiler(call, device) : status;
}

tb_status gpu_load_opencl(tb_call *call)
{
    return gpu_load(call, &gpu_opencl);
}

tb_status gpu_load_cuda(tb_call *call)
{
    return gpu_load(call, &gpu_cuda);
}

/* ---- Margins ------------------------------------------------------------------------------- */

typedef tb_status margin_visitor(tb_call *call, gpu_plan *plan, void *memory, size_t offset,
                                 const char *poison, const char *where);

static tb_status poison_margin(tb_call *call, gpu_plan *plan, void *memory, size_t offset,
                               const char *poison, const char *where)
{
    (void)where;
    return plan->device->api->write(call, plan->device, memory, offset, GPU_MARGIN, poison);
}

static tb_status check_margin(tb_call *call, gpu_plan *plan, void *memory, size_t offset,
                              const char *poison, const char *where)
{
    char found[GPU_MARGIN];
    tb_status status =
        plan->device->api->read(call, plan->device, memory, offset, GPU_MARGIN, found);
    if (status == TB_OK && memcmp(found, poison, GPU_MARGIN) != 0)
        return tb_fail(call, TB_WRONG, "wrote to device memory %s", where);
    return status;
}

static tb_status visit_region(tb_call *call, gpu_plan *plan, margin_visitor *visit,
                              const gpu_region *region, int pattern, const char *name)
{
    if (region->buffer == GPU_NO_BUFFER || plan->margin == 0)
        return TB_OK;
    char poison[GPU_MARGIN], where[64];
    memset(poison, pattern, sizeof poison);
    void *memory = plan->buffers[region->buffer].memory;
    (void)snprintf(where, sizeof where, "before the start of %s", name);
    tb_status status = visit(call, plan, memory, region->offset - GPU_MARGIN, poison, where);
    if (status != TB_OK)
        return status;
    (void)snprintf(where, sizeof where, "past the end of %s", name);
    return visit(call, plan, memory, region->offset + region->bytes, poison, where);
}

static tb_status visit_margins(tb_call *call, gpu_plan *plan, margin_visitor *visit)
{
    tb_status status =
        visit_region(call, plan, visit, &plan->scratch, WRITE_POISON, "the scratch buffer");
    for (size_t i = 0; i < gpu_output_count(call) && status == TB_OK; i++)
        status = visit_region(call, plan, visit, &plan->outs[i], WRITE_POISON,
                              i ? "a later output" : "the output");
    for (size_t i = 0; i < call->inputs && status == TB_OK; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "input %zu", i);
        status = visit_region(call, plan, visit, &plan->in[i], READ_POISON, name);
    }
    return status;
}

/* ---- Setting up ---------------------------------------------------------------------------- */

static tb_status check_limits(tb_call *call, const gpu_plan *plan)
{
    const gpu_device *device = plan->device;
    size_t total = 0;
    for (int i = 0; i < plan->buffer_count; i++) {
        size_t bytes = plan->buffers[i].bytes;
        if (bytes > device->buffer_limit)
            return tb_fail(call, TB_UNSUPPORTED, "needs a buffer of %zu MiB; the device allows %zu",
                           bytes >> 20, device->buffer_limit >> 20);
        total += bytes;
    }
    if ((double)total > device->facts.memory)
        return tb_fail(call, TB_UNSUPPORTED, "needs %zu MiB; the device has %zu", total >> 20,
                       (size_t)device->facts.memory >> 20);
    for (int i = 0; i < plan->launch_count; i++) {
        const gpu_launch *launch = &plan->launches[i];
        if (launch->group_size > device->group_limit)
            return tb_fail(call, TB_UNSUPPORTED, "needs groups of %zu; the device allows %zu",
                           launch->group_size, device->group_limit);
        if (launch->groups > INT_MAX)
            return tb_fail(call, TB_UNSUPPORTED, "needs more groups than one launch can have");
    }
    return TB_OK;
}

static tb_status allocate_buffers(tb_call *call, gpu_plan *plan)
{
    const gpu_api *api = plan->device->api;
    tb_status status = TB_OK;
    for (int i = GPU_NO_BUFFER + 1; i < plan->buffer_count && status == TB_OK; i++) {
        gpu_buffer *buffer = &plan->buffers[i];
        status = api->allocate(call, plan->device, buffer->bytes, &buffer->memory);
        if (status == TB_OK && buffer->table)
            status =
                api->write(call, plan->device, buffer->memory, 0, buffer->bytes, buffer->table);
    }
    return status;
}

static tb_status build_kernels(tb_call *call, gpu_plan *plan)
{
    void *program = NULL;
    tb_status status = plan->finished_source ? TB_OK : gpu_source_finish(&plan->source, call);
    call->source = plan->finished_source ? plan->finished_source : plan->source.text;
    if (status == TB_OK)
        status = gpu_build(call, plan->device, call->source, plan->flags, &program);
    for (int i = 0; i < plan->launch_count && status == TB_OK; i++) {
        gpu_launch *launch = &plan->launches[i];
        for (int j = 0; j < launch->buffer_count; j++)
            launch->memory[j] = plan->buffers[launch->buffers[j]].memory;
        for (size_t j = 0; j < launch->argument_count; j++)
            launch->arguments[j].buffer = plan->buffers[launch->arguments[j].buffer_number].memory;
        status = plan->device->api->bind(call, program, launch);
    }
    return status;
}

tb_status gpu_prepare(tb_call *call, const gpu_api *api, gpu_planner *planner)
{
    gpu_device *device;
    const void *given = call->state;
    call->state = NULL;
    tb_status status = gpu_open(call, api, &device);
    if (status != TB_OK)
        return status;
    if (gpu_real_type(call) == TB_F64 && !device->has_f64)
        return tb_fail(call, TB_UNSUPPORTED, "the device has no f64");
    gpu_plan *plan = call->state = gpu_plan_create(device);
    if (!plan)
        return gpu_out_of_memory(call);

    plan->given = given;
    status = planner(call, plan);
    if (status == TB_OK)
        status = check_limits(call, plan);
    if (status == TB_OK)
        status = allocate_buffers(call, plan);
    if (status == TB_OK)
        status = visit_margins(call, plan, poison_margin);
    if (status == TB_OK && plan->launch_count > 0)
        status = build_kernels(call, plan);
    return status;
}

/* ---- Running ------------------------------------------------------------------------------- */

/* The host's address of a region's first byte. A region takes in the gaps of a stepped tensor, so
 * they come back as they went unless a kernel wrote there. */
static char *lowest_byte(const tb_tensor *tensor, const gpu_region *region)
{
    return (char *)tensor->data -
           ((size_t)region->start * tb_size_of(tensor->dtype) - region->offset);
}

static tb_status upload_tensor(tb_call *call, const tb_tensor *tensor, const gpu_region *region)
{
    gpu_plan *plan = call->state;
    return plan->device->api->write(call, plan->device, plan->buffers[region->buffer].memory,
                                    region->offset, region->bytes, lowest_byte(tensor, region));
}

tb_status gpu_upload(tb_call *call)
{
    gpu_plan *plan = call->state;
    tb_status status = TB_OK;
    for (size_t i = 0; i < gpu_output_count(call) && status == TB_OK; i++)
        status = upload_tensor(call, gpu_output(call, i), &plan->outs[i]);
    for (size_t i = 0; i < call->inputs && status == TB_OK; i++)
        status = upload_tensor(call, &call->in[i], &plan->in[i]);
    return status;
}

tb_status gpu_run(tb_call *call)
{
    gpu_plan *plan = call->state;
    tb_status status = TB_OK;
    for (int i = 0; i < plan->launch_count && status == TB_OK; i++)
        status = plan->device->api->enqueue(call, plan->device, &plan->launches[i]);
    return status;
}

tb_status gpu_wait(tb_call *call)
{
    gpu_plan *plan = call->state;
    return plan->device->api->wait(call, plan->device);
}

tb_status gpu_download(tb_call *call)
{
    gpu_plan *plan = call->state;
    tb_status status = TB_OK;
    for (size_t i = 0; i < gpu_output_count(call) && status == TB_OK; i++) {
        const gpu_region *out = &plan->outs[i];
        status =
            plan->device->api->read(call, plan->device, plan->buffers[out->buffer].memory,
                                    out->offset, out->bytes, lowest_byte(gpu_output(call, i), out));
    }
    return status == TB_OK ? visit_margins(call, plan, check_margin) : status;
}

tb_status gpu_release(tb_call *call)
{
    gpu_plan *plan = call->state;
    if (!plan)
        return TB_OK;
    const gpu_api *api = plan->device->api;
    for (int i = 0; i < plan->launch_count; i++)
        if (plan->launches[i].kernel && api->unbind)
            api->unbind(&plan->launches[i]);
    for (int i = 0; i < plan->buffer_count; i++)
        if (plan->buffers[i].memory)
            api->free(plan->buffers[i].memory);
    gpu_plan_free(plan);
    call->state = NULL;
    call->source = NULL;
    return TB_OK;
}

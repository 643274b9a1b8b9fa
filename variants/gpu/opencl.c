/* The OpenCL 1.2 host. It declares what it uses, so that building needs no OpenCL header. */
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "variants/gpu/device.h"

enum {
    CL_MEM_OBJECT_ALLOCATION_FAILURE = -4,
    CL_DEVICE_TYPE_CPU = 2,
    CL_DEVICE_TYPE_GPU = 4,
    CL_MEM_READ_WRITE = 1,
    CL_PLATFORM_NAME = 0x0902,
    CL_DEVICE_TYPE = 0x1000,
    CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002,
    CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004,
    CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010,
    CL_DEVICE_GLOBAL_MEM_CACHE_SIZE = 0x101e,
    CL_DEVICE_GLOBAL_MEM_SIZE = 0x101f,
    CL_DEVICE_LOCAL_MEM_SIZE = 0x1023,
    CL_DEVICE_NAME = 0x102b,
    CL_DRIVER_VERSION = 0x102d,
    CL_DEVICE_DOUBLE_FP_CONFIG = 0x1032,
    CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT = 0x103a,
    CL_PROGRAM_BUILD_LOG = 0x1183,
    CL_KERNEL_NUM_ARGS = 0x1191,
    CL_KERNEL_ARG_ADDRESS_QUALIFIER = 0x1196,
    CL_KERNEL_ARG_TYPE_NAME = 0x1198,
    CL_KERNEL_ARG_ADDRESS_LOCAL = 0x119c,
    CL_BUFFER_CREATE_TYPE_REGION = 0x1220,
};
#define CL_DEVICE_TYPE_ALL 0xffffffffU

static struct {
    int (*get_platforms)(unsigned room, void **platforms, unsigned *count);
    int (*get_devices)(void *platform, uint64_t type, unsigned room, void **ids, unsigned *count);
    int (*platform_info)(void *platform, unsigned key, size_t room, void *value, size_t *bytes);
    int (*device_info)(void *id, unsigned key, size_t room, void *value, size_t *bytes);
    void *(*create_context)(void *options, unsigned count, void **ids, void *notify, void *argument,
                            int *error);
    void *(*create_queue)(void *context, void *id, uint64_t options, int *error);
    void *(*create_program)(void *context, unsigned count, const char **texts, size_t *lengths,
                            int *error);
    int (*build_program)(void *program, unsigned count, void **ids, const char *options,
                         void *notify, void *argument);
    int (*build_info)(void *program, void *id, unsigned key, size_t room, void *value,
                      size_t *bytes);
    void *(*create_kernel)(void *program, const char *name, int *error);
    int (*set_argument)(void *kernel, unsigned index, size_t bytes, const void *value);
    void *(*create_buffer)(void *context, uint64_t flags, size_t bytes, void *host, int *error);
    void *(*create_part)(void *buffer, uint64_t flags, unsigned kind, const size_t *region,
                         int *error);
    int (*kernel_info)(void *kernel, unsigned key, size_t room, void *value, size_t *bytes);
    int (*argument_info)(void *kernel, unsigned index, unsigned key, size_t room, void *value,
                         size_t *bytes);
    int (*write)(void *queue, void *buffer, unsigned block, size_t offset, size_t bytes,
                 const void *from, unsigned waits, void *events, void *event);
    int (*read)(void *queue, void *buffer, unsigned block, size_t offset, size_t bytes, void *to,
                unsigned waits, void *events, void *event);
    int (*enqueue)(void *queue, void *kernel, unsigned axes, size_t *offset, size_t *items,
                   size_t *group, unsigned waits, void *events, void *event);
    int (*finish)(void *queue);
    int (*release_program)(void *program);
    int (*release_kernel)(void *kernel);
    int (*release_buffer)(void *buffer);
} cl;

static const library_symbol symbols[] = {
    {"clGetPlatformIDs", &cl.get_platforms},
    {"clGetDeviceIDs", &cl.get_devices},
    {"clGetPlatformInfo", &cl.platform_info},
    {"clGetDeviceInfo", &cl.device_info},
    {"clCreateContext", &cl.create_context},
    {"clCreateCommandQueue", &cl.create_queue},
    {"clCreateProgramWithSource", &cl.create_program},
    {"clBuildProgram", &cl.build_program},
    {"clGetProgramBuildInfo", &cl.build_info},
    {"clCreateKernel", &cl.create_kernel},
    {"clSetKernelArg", &cl.set_argument},
    {"clCreateBuffer", &cl.create_buffer},
    {"clCreateSubBuffer", &cl.create_part},
    {"clGetKernelInfo", &cl.kernel_info},
    {"clGetKernelArgInfo", &cl.argument_info},
    {"clEnqueueWriteBuffer", &cl.write},
    {"clEnqueueReadBuffer", &cl.read},
    {"clEnqueueNDRangeKernel", &cl.enqueue},
    {"clFinish", &cl.finish},
    {"clReleaseProgram", &cl.release_program},
    {"clReleaseKernel", &cl.release_kernel},
    {"clReleaseMemObject", &cl.release_buffer},
    {0},
};

static gpu_device devices[GPU_MAX_DEVICES];
static int device_count;

static tb_status check(tb_call *call, int error, const char *action)
{
    if (error == CL_MEM_OBJECT_ALLOCATION_FAILURE)
        return tb_fail(call, TB_UNSUPPORTED, "OpenCL cannot %s: the device's memory is full",
                       action);
    return error ? tb_fail(call, TB_ERROR, "OpenCL cannot %s: error %d", action, error) : TB_OK;
}

/* A property of 32 or 64 bits, on a little-endian host; 0 if the device does not say. */
static uint64_t number_of(void *id, unsigned key)
{
    uint64_t value = 0;
    cl.device_info(id, key, sizeof value, &value, NULL);
    return value;
}

static void add_device(void *platform, void *id)
{
    /* A simulator claims to be of every type. */
    uint64_t type = number_of(id, CL_DEVICE_TYPE) & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU);
    size_t vector_bytes = number_of(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT) * sizeof(float);
    gpu_device *device = &devices[device_count];
    *device = (gpu_device){
        .api = &gpu_opencl,
        .facts = {.index = device_count++,
                  .is_gpu = type == CL_DEVICE_TYPE_GPU,
                  .memory = (double)number_of(id, CL_DEVICE_GLOBAL_MEM_SIZE),
                  .cache = (double)number_of(id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE)},
        .units = number_of(id, CL_DEVICE_MAX_COMPUTE_UNITS),
        .group_limit = number_of(id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
        .local_bytes = number_of(id, CL_DEVICE_LOCAL_MEM_SIZE),
        .buffer_limit = number_of(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .cpu_vector_bytes = type == CL_DEVICE_TYPE_CPU ? vector_bytes : 0,
        .has_f64 = number_of(id, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
        .id = id,
    };

    char name[TB_MAX_TEXT] = "", vendor[TB_MAX_TEXT] = "", version[TB_MAX_TEXT] = "";
    cl.device_info(id, CL_DEVICE_NAME, sizeof name, name, NULL);
    cl.platform_info(platform, CL_PLATFORM_NAME, sizeof vendor, vendor, NULL);
    cl.device_info(id, CL_DRIVER_VERSION, sizeof version, version, NULL);
    /* With always_inline, Mesa 25's gets sum wrong and never finishes building a product. */
    device->shuns_inlining = strstr(vendor, "rusticl");
    (void)snprintf(device->facts.name, sizeof device->facts.name, "%.127s", name);
    (void)snprintf(device->facts.driver, sizeof device->facts.driver, "OpenCL: %.58s %.58s", vendor,
                   version);
}

static tb_status list_devices(tb_call *call)
{
    static const char how_to_get[] = "install your GPU's OpenCL driver, or pocl-opencl-icd";
    tb_status status = gpu_load_driver(call, "libOpenCL.so.1", how_to_get, symbols);
    if (status != TB_OK)
        return status;

    /* Having none is an error to both calls, and leaves the count at 0. */
    void *platforms[GPU_MAX_DEVICES], *ids[GPU_MAX_DEVICES];
    unsigned platform_count = 0;
    cl.get_platforms(GPU_MAX_DEVICES, platforms, &platform_count);
    for (unsigned p = 0; p < platform_count && p < GPU_MAX_DEVICES; p++) {
        unsigned count = 0;
        cl.get_devices(platforms[p], CL_DEVICE_TYPE_ALL, GPU_MAX_DEVICES, ids, &count);
        for (unsigned i = 0; i < count && device_count < GPU_MAX_DEVICES; i++)
            add_device(platforms[p], ids[i]);
    }
    return device_count ? TB_OK : tb_fail(call, TB_UNAVAILABLE, "no OpenCL device; %s", how_to_get);
}

static tb_status find_device(tb_call *call, gpu_device **device)
{
    tb_status status = device_count ? TB_OK : list_devices(call);
    if (status != TB_OK)
        return status;
    if (call->device >= device_count)
        return tb_fail(call, TB_UNAVAILABLE, "no OpenCL device %d; the last is %d", call->device,
                       device_count - 1);

    int index = call->device;
    for (int i = 0; i < device_count && index < 0; i++)
        if (devices[i].facts.is_gpu)
            index = i;
    *device = &devices[index < 0 ? 0 : index];
    return TB_OK;
}

static tb_status connect_device(tb_call *call, gpu_device *device)
{
    int error = 0;
    if (!device->context)
        device->context = cl.create_context(NULL, 1, &device->id, NULL, NULL, &error);
    if (!error && !device->queue)
        device->queue = cl.create_queue(device->context, device->id, 0, &error);
    return check(call, error, "open the device") ? TB_UNAVAILABLE : TB_OK;
}

static tb_status build_program(tb_call *call, gpu_device *device, const char *source,
                               const char *const *flags, void **program)
{
    int error;
    *program = cl.create_program(device->context, 1, &source, NULL, &error);
    if (error)
        return check(call, error, "take the source");
    /* Some drivers print their warnings, where only the user would see them. */
    char options[2 * PATH_MAX];
    (void)snprintf(options, sizeof options, "-w%s", flags ? " -cl-kernel-arg-info" : "");
    for (size_t used = strlen(options); flags && *flags; flags++, used = strlen(options))
        (void)snprintf(options + used, sizeof options - used,
                       strchr(*flags, ' ') ? " \"%s\"" : " %s", *flags);
    if (cl.build_program(*program, 1, &device->id, options, NULL, NULL) == 0)
        return TB_OK;

    size_t bytes = 0;
    cl.build_info(*program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log)
        cl.build_info(*program, device->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    tb_status status = gpu_fail_to_build(call, log ? log : "out of memory");
    free(log);
    cl.release_program(*program);
    return status;
}

/* In the parameter's type. For a pointer to local memory, the number is its bytes. */
static tb_status set_number(tb_call *call, const gpu_launch *launch, unsigned index)
{
    static const char *const integers[] = {"char", "short", "int", "long"};
    double number = launch->arguments[index].number;
    char type[TB_MAX_TEXT / 2] = "";
    unsigned space = 0;
    cl.argument_info(launch->kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL);
    cl.argument_info(launch->kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space,
                     NULL);

    int error = -1;
    if (space == CL_KERNEL_ARG_ADDRESS_LOCAL)
        error = cl.set_argument(launch->kernel, index, (size_t)number, NULL);
    else if (strcmp(type, "float") == 0)
        error = cl.set_argument(launch->kernel, index, sizeof(float), &(float){(float)number});
    else if (strcmp(type, "double") == 0)
        error = cl.set_argument(launch->kernel, index, sizeof number, &number);
    for (size_t i = 0; i < sizeof integers / sizeof *integers; i++) /* on a little-endian host */
        if (strcmp(type + (*type == 'u'), integers[i]) == 0)
            error =
                cl.set_argument(launch->kernel, index, (size_t)1 << i, &(int64_t){(int64_t)number});
    return error ? tb_fail(call, TB_ERROR,
                           "parameter %u of %s is a `%s`, where a number of a built-in type is due "
                           "(see call=)",
                           index + 1, launch->name, type)
                 : TB_OK;
}

static tb_status set_operand(tb_call *call, gpu_launch *launch, unsigned index)
{
    gpu_argument *operand = &launch->arguments[index];
    char type[TB_MAX_TEXT / 2] = "*";
    cl.argument_info(launch->kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL);
    if (!strchr(type, '*'))
        return tb_fail(call, TB_ERROR,
                       "parameter %u of %s is a `%s`, where a pointer is due (see call=)",
                       index + 1, launch->name, type);
    int error;
    operand->part = cl.create_part(operand->buffer, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION,
                                   (const size_t[]){operand->offset, operand->bytes}, &error);
    return check(call,
                 error ? error
                       : cl.set_argument(launch->kernel, index, sizeof(void *), &operand->part),
                 "pass an operand");
}

static tb_status set_users_arguments(tb_call *call, gpu_launch *launch)
{
    unsigned count = 0;
    if (!launch->kernel)
        return tb_fail(
            call, TB_ERROR,
            "defines no __kernel '%s'; function= names another, and call= passes other arguments",
            launch->name);
    cl.kernel_info(launch->kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (count != launch->argument_count)
        return tb_fail(call, TB_ERROR, "%s takes %u arguments, not %zu (see call=)", launch->name,
                       count, launch->argument_count);
    tb_status status = TB_OK;
    for (unsigned i = 0; i < count && status == TB_OK; i++)
        status = launch->arguments[i].buffer ? set_operand(call, launch, i)
                                             : set_number(call, launch, i);
    return status;
}

/* Each launch has a kernel object to itself, so its arguments are set only once. */
static tb_status bind_kernel(tb_call *call, void *program, gpu_launch *launch)
{
    int error;
    launch->kernel = cl.create_kernel(program, launch->name, &error);
    if (launch->argument_count > 0)
        return set_users_arguments(call, launch);
    unsigned count = (unsigned)launch->buffer_count;
    for (unsigned i = 0; i < count && !error; i++)
        error = cl.set_argument(launch->kernel, i, sizeof(void *), &launch->memory[i]);
    if (!error)
        error = cl.set_argument(launch->kernel, count, launch->scalar_bytes, &launch->scalars);
    return check(call, error, "set up the kernel");
}

static void unbind_kernel(gpu_launch *launch)
{
    cl.release_kernel(launch->kernel);
    for (size_t i = 0; i < launch->argument_count; i++)
        if (launch->arguments[i].part)
            cl.release_buffer(launch->arguments[i].part);
}

static tb_status allocate_memory(tb_call *call, gpu_device *device, size_t bytes, void **memory)
{
    int error;
    *memory = cl.create_buffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, &error);
    return check(call, error, "allocate a buffer");
}

static void free_memory(void *memory)
{
    cl.release_buffer(memory);
}

static tb_status write_memory(tb_call *call, gpu_device *device, void *memory, size_t offset,
                              size_t bytes, const void *from)
{
    int error = cl.write(device->queue, memory, true, offset, bytes, from, 0, NULL, NULL);
    /* A blocking write only promises that `from` is free again. */
    return check(call, error ? error : cl.finish(device->queue), "copy to the device");
}

static tb_status read_memory(tb_call *call, gpu_device *device, void *memory, size_t offset,
                             size_t bytes, void *to)
{
    int error = cl.read(device->queue, memory, true, offset, bytes, to, 0, NULL, NULL);
    return check(call, error, "copy from the device");
}

static tb_status enqueue_kernel(tb_call *call, gpu_device *device, gpu_launch *launch)
{
    size_t items[3], group[3];
    for (int axis = 0; axis < 3; axis++) {
        group[axis] = gpu_block_length(launch, axis);
        items[axis] = group[axis] * gpu_grid_length(launch, axis);
    }
    int error = cl.enqueue(device->queue, launch->kernel, launch->grid[0] ? 3 : 1, NULL, items,
                           group, 0, NULL, NULL);
    return check(call, error, "launch the kernel");
}

static tb_status wait_for_queue(tb_call *call, gpu_device *device)
{
    return check(call, cl.finish(device->queue), "finish the kernel");
}

static tb_status describe(tb_call *call, bool measure_ceilings, tb_device *facts)
{
    return gpu_describe(call, &gpu_opencl, measure_ceilings, facts);
}

const gpu_api gpu_opencl = {
    .common = {"opencl", ".cl", describe},
    .dialect = "opencl.cl",
    .find = find_device,
    .connect = connect_device,
    .build = build_program,
    .bind = bind_kernel,
    .unbind = unbind_kernel,
    .allocate = allocate_memory,
    .free = free_memory,
    .write = write_memory,
    .read = read_memory,
    .enqueue = enqueue_kernel,
    .wait = wait_for_queue,
};

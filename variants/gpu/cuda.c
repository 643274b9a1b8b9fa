/* The CUDA host, on the driver API. It declares what it uses, so that building needs no CUDA
 * header. Everything goes through the default stream of the device's primary context. */
#include <stdlib.h>

#include "variants/gpu/device.h"
#include "variants/gpu/nvrtc.h"

enum {
    MAX_THREADS_PER_BLOCK = 1,
    MAX_SHARED_MEMORY_PER_BLOCK = 8,
    MULTIPROCESSOR_COUNT = 16,
    L2_CACHE_SIZE = 38,
    COMPUTE_CAPABILITY_MAJOR = 75,
    COMPUTE_CAPABILITY_MINOR = 76,
};

enum { OUT_OF_MEMORY = 2 };

static struct {
    int (*initialise)(unsigned flags);
    int (*error_text)(int error, const char **text);
    int (*version)(int *version);
    int (*device_count)(int *count);
    int (*device)(int *handle, int index);
    int (*name)(char *name, int room, int handle);
    int (*attribute)(int *value, int key, int handle);
    int (*memory)(size_t *bytes, int handle);
    int (*retain_context)(void **context, int handle);
    int (*set_context)(void *context);
    int (*load_module)(void **module, const void *image);
    int (*get_function)(void **function, void *module, const char *name);
    int (*allocate)(void **memory, size_t bytes);
    int (*free)(void *memory);
    int (*write)(void *to, const void *from, size_t bytes);
    int (*read)(void *to, const void *from, size_t bytes);
    int (*launch)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                  unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                  void *stream, void **arguments, void **extra);
    int (*synchronise)(void);
} cu;

static const library_symbol symbols[] = {
    {"cuInit", &cu.initialise},
    {"cuGetErrorString", &cu.error_text},
    {"cuDriverGetVersion", &cu.version},
    {"cuDeviceGetCount", &cu.device_count},
    {"cuDeviceGet", &cu.device},
    {"cuDeviceGetName", &cu.name},
    {"cuDeviceGetAttribute", &cu.attribute},
    {"cuDeviceTotalMem_v2", &cu.memory},
    {"cuDevicePrimaryCtxRetain", &cu.retain_context},
    {"cuCtxSetCurrent", &cu.set_context},
    {"cuModuleLoadData", &cu.load_module},
    {"cuModuleGetFunction", &cu.get_function},
    {"cuMemAlloc_v2", &cu.allocate},
    {"cuMemFree_v2", &cu.free},
    {"cuMemcpyHtoD_v2", &cu.write},
    {"cuMemcpyDtoH_v2", &cu.read},
    {"cuLaunchKernel", &cu.launch},
    {"cuCtxSynchronize", &cu.synchronise},
    {0},
};

static gpu_device devices[GPU_MAX_DEVICES];
static int handles[GPU_MAX_DEVICES], device_count;

static tb_status check(tb_call *call, int error, const char *action)
{
    if (!error)
        return TB_OK;
    const char *text = NULL;
    cu.error_text(error, &text);
    return tb_fail(call, error == OUT_OF_MEMORY ? TB_UNSUPPORTED : TB_ERROR,
                   "CUDA cannot %s: %s (error %d)", action, text ? text : "unknown", error);
}

static int attribute_of(int handle, int key)
{
    int value = 0;
    cu.attribute(&value, key, handle);
    return value;
}

static void add_device(void)
{
    int index = device_count++, version = 0;
    cu.device(&handles[index], index);
    int handle = handles[index];
    size_t memory = 0;
    cu.memory(&memory, handle);
    gpu_device *device = &devices[index];
    *device = (gpu_device){
        .api = &gpu_cuda,
        .facts = {.index = index,
                  .is_gpu = true,
                  .memory = (double)memory,
                  .cache = attribute_of(handle, L2_CACHE_SIZE)},
        .units = (size_t)attribute_of(handle, MULTIPROCESSOR_COUNT),
        .group_limit = (size_t)attribute_of(handle, MAX_THREADS_PER_BLOCK),
        .local_bytes = (size_t)attribute_of(handle, MAX_SHARED_MEMORY_PER_BLOCK),
        .buffer_limit = memory,
        .has_f64 = true,
        .architecture = attribute_of(handle, COMPUTE_CAPABILITY_MAJOR) * 10 +
                        attribute_of(handle, COMPUTE_CAPABILITY_MINOR),
    };
    cu.name(device->facts.name, sizeof device->facts.name, handle);
    cu.version(&version);
    device->cuda_major = version / 1000;
    (void)snprintf(device->facts.driver, sizeof device->facts.driver, "CUDA %d.%d, sm_%d",
                   version / 1000, version % 1000 / 10, device->architecture);
}

static tb_status list_devices(tb_call *call)
{
    tb_status status =
        gpu_load_driver(call, "libcuda.so.1", "it comes with NVIDIA's driver", symbols);
    if (status != TB_OK)
        return status;
    if (check(call, cu.initialise(0), "start") != TB_OK)
        return TB_UNAVAILABLE;
    int count = 0;
    cu.device_count(&count);
    while (device_count < count && device_count < GPU_MAX_DEVICES)
        add_device();
    return device_count ? TB_OK : tb_fail(call, TB_UNAVAILABLE, "no CUDA device");
}

static tb_status find_device(tb_call *call, gpu_device **device)
{
    tb_status status = device_count ? TB_OK : list_devices(call);
    if (status != TB_OK)
        return status;
    if (call->device >= device_count)
        return tb_fail(call, TB_UNAVAILABLE, "no CUDA device %d; the last is %d", call->device,
                       device_count - 1);
    *device = &devices[call->device < 0 ? 0 : call->device];
    return TB_OK;
}

static tb_status connect_device(tb_call *call, gpu_device *device)
{
    int error = 0;
    if (!device->context)
        error = cu.retain_context(&device->context, handles[device->facts.index]);
    /* In exclusive-process mode, another process may have it. */
    return check(call, error ? error : cu.set_context(device->context), "open the device")
               ? TB_UNAVAILABLE
               : TB_OK;
}

static tb_status build_program(tb_call *call, gpu_device *device, const char *source,
                               const char *const *flags, void **program)
{
    (void)device;
    char *image;
    tb_status status = nvrtc_compile(call, source, flags, &image);
    if (status != TB_OK)
        return status;
    status = check(call, cu.load_module(program, image), "load the kernel");
    free(image);
    return status;
}

static tb_status bind_kernel(tb_call *call, void *program, gpu_launch *launch)
{
    return check(call, cu.get_function(&launch->kernel, program, launch->name), "find the kernel");
}

static tb_status allocate_memory(tb_call *call, gpu_device *device, size_t bytes, void **memory)
{
    (void)device;
    return check(call, cu.allocate(memory, bytes), "allocate a buffer");
}

static void free_memory(void *memory)
{
    cu.free(memory);
}

static tb_status write_memory(tb_call *call, gpu_device *device, void *memory, size_t offset,
                              size_t bytes, const void *from)
{
    (void)device;
    int error = cu.write((char *)memory + offset, from, bytes);
    /* From pageable memory, the copy returns once the last bytes are staged. */
    return check(call, error ? error : cu.synchronise(), "copy to the device");
}

static tb_status read_memory(tb_call *call, gpu_device *device, void *memory, size_t offset,
                             size_t bytes, void *to)
{
    (void)device;
    return check(call, cu.read(to, (char *)memory + offset, bytes), "copy from the device");
}

static tb_status enqueue_kernel(tb_call *call, gpu_device *device, gpu_launch *launch)
{
    (void)device;
    void *arguments[HOSTED_MOST_ARGUMENTS];
    for (int i = 0; i < launch->buffer_count; i++)
        arguments[i] = &launch->memory[i];
    arguments[launch->buffer_count] = &launch->scalars;
    for (size_t i = 0; i < launch->argument_count; i++) {
        gpu_argument *each = &launch->arguments[i];
        each->part = each->buffer ? (char *)each->buffer + each->offset : NULL;
        arguments[i] = each->buffer ? (void *)&each->part : &each->number;
    }
    unsigned grid[3], block[3];
    for (int axis = 0; axis < 3; axis++) {
        grid[axis] = (unsigned)gpu_grid_length(launch, axis);
        block[axis] = (unsigned)gpu_block_length(launch, axis);
    }
    int error = cu.launch(launch->kernel, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                          0, NULL, arguments, NULL);
    return check(call, error, "launch the kernel");
}

static tb_status wait_for_context(tb_call *call, gpu_device *device)
{
    (void)device;
    return check(call, cu.synchronise(), "finish the kernel");
}

static tb_status describe(tb_call *call, bool measure_ceilings, tb_device *facts)
{
    return gpu_describe(call, &gpu_cuda, measure_ceilings, facts);
}

const gpu_api gpu_cuda = {
    .common = {"cuda", ".cu", describe},
    .dialect = "cuda.cu",
    .find = find_device,
    .connect = connect_device,
    .load_compiler = nvrtc_load,
    .build = build_program,
    .bind = bind_kernel,
    .allocate = allocate_memory,
    .free = free_memory,
    .write = write_memory,
    .read = read_memory,
    .enqueue = enqueue_kernel,
    .wait = wait_for_context,
};

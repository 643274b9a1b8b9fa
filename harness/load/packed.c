#include "harness/load/packed.h"

#if __has_include(<dlpack/dlpack.h>)
#include <dlfcn.h>
#include <dlpack/dlpack.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/machine/pages.h"
#include "harness/machine/pool.h"

enum { TVM_TENSOR_HANDLE = 7 };

typedef union {
    int64_t whole;
    void *handle;
} tvm_value;

/* Older TVM takes only the first three arguments, and the others do it no harm. */
typedef int packed_function(tvm_value *values, int *codes, int count, tvm_value *result,
                            int *result_code, void *resource);

/* From TVM 0.21, each value carries its own code. */
typedef struct {
    int32_t code, padding;
    tvm_value value;
} tvm_any;

typedef int current_function(void *handle, const tvm_any *arguments, int32_t count,
                             tvm_any *result);

typedef struct {
    tvm_any anys[TB_MAX_INPUTS + 1];
    int64_t strides[TB_MAX_INPUTS + 1][TB_MAX_AXES];
    tvm_value values[TB_MAX_INPUTS + 1];
    int codes[TB_MAX_INPUTS + 1];
    DLTensor tensors[TB_MAX_INPUTS + 1];
    int64_t shapes[TB_MAX_INPUTS + 1][TB_MAX_AXES];
} packed_arguments;

/* ---- The runtime. The Makefile exports these names. ---- */

typedef struct {
    void *barrier;
    int32_t tasks;
} tvm_team;

typedef int tvm_task(int task, tvm_team *team, void *data);

typedef struct {
    tvm_task *task;
    void *data;
    _Atomic int failed;
} tvm_launch;

static char last_error[TB_MAX_TEXT / 2];
static int allowed_threads;

void TVMAPISetLastError(const char *message)
{
    snprintf(last_error, sizeof last_error, "%s", message);
}

void TVMFFIErrorSetRaisedFromCStrParts(const char *kind, const char **parts, int32_t count)
{
    snprintf(last_error, sizeof last_error, "%s: ", kind);
    for (int32_t i = 0; i < count; i++)
        strncat(last_error, parts[i] ? parts[i] : "", sizeof last_error - 1 - strlen(last_error));
}

void TVMFFIErrorSetRaisedFromCStr(const char *kind, const char *message)
{
    TVMFFIErrorSetRaisedFromCStrParts(kind, &message, 1);
}

void *TVMBackendAllocWorkspace(int device_type, int device, uint64_t bytes, int code, int bits)
{
    (void)device_type, (void)device, (void)code, (void)bits;
    return aligned_alloc(PACKED_ALIGNMENT, round_up(bytes, PACKED_ALIGNMENT));
}

int TVMBackendFreeWorkspace(int device_type, int device, void *memory)
{
    (void)device_type, (void)device;
    free(memory);
    return 0;
}

static void run_task(void *argument, int thread, int threads)
{
    tvm_launch *launch = argument;
    if (launch->task(thread, &(tvm_team){.tasks = threads}, launch->data) != 0)
        launch->failed = -1;
}

int TVMBackendParallelLaunch(tvm_task *task, void *data, int tasks)
{
    tvm_launch launch = {task, data, 0};
    pool_run(tasks > 0 ? tasks : allowed_threads, run_task, &launch);
    return launch.failed;
}

int TVMBackendParallelBarrier(int task, tvm_team *team)
{
    (void)task, (void)team;
    pool_barrier();
    return 0;
}

/* Code from TVM's LLVM back end calls through pointers, which its loader must fill in. */
static void link_runtime(void *library)
{
    static const char *const pointers[] = {
        "__TVMAPISetLastError",
        "__TVMBackendAllocWorkspace",
        "__TVMBackendFreeWorkspace",
        "__TVMBackendParallelLaunch",
        "__TVMBackendParallelBarrier",
        "__TVMFFIErrorSetRaisedFromCStr",
        "__TVMFFIErrorSetRaisedFromCStrParts",
    };
    for (size_t i = 0; i < COUNT_OF(pointers); i++) {
        void **pointer = dlsym(library, pointers[i]);
        if (pointer)
            *pointer = dlsym(RTLD_DEFAULT, pointers[i] + strlen("__"));
    }
}

/* ---- Telling the conventions apart. ---- */

enum { BAIT_BYTES = 4096, TOOK_THE_BAIT = 42 };
static char *bait;

static void on_fault(int number, siginfo_t *details, void *context)
{
    (void)number, (void)context;
    _exit((uintptr_t)details->si_addr - (uintptr_t)bait < BAIT_BYTES ? TOOK_THE_BAIT
                                                                     : EXIT_FAILURE);
}

/* TVM 0.21 changed the convention and kept the symbols. So a child process calls the function in
 * the current way, with tensors that cannot be read. Only a current function gets as far as those.
 */
static bool reaches_current_tensors(const foreign_function *self, packed_arguments *arguments,
                                    size_t count)
{
    pid_t child = fork();
    if (child == 0) {
        bait = mmap(NULL, BAIT_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (size_t i = 0; i < count; i++)
            arguments->anys[i].value.handle = bait;
        sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO},
                  NULL);
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
        ((current_function *)self->function)(NULL, arguments->anys, (int32_t)count, &(tvm_any){0});
        _exit(EXIT_FAILURE);
    }
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) &&
           WEXITSTATUS(status) == TOOK_THE_BAIT;
}

/* ---- The variant. ---- */

static DLDataType type_of(tb_dtype dtype)
{
    DLDataTypeCode code = dtype == TB_BF16              ? kDLBfloat
                          : dtype_is_float(dtype)       ? kDLFloat
                          : dtype_of(dtype)->lowest < 0 ? kDLInt
                                                        : kDLUInt;
    return (DLDataType){(uint8_t)code, (uint8_t)(8 * dtype_bytes(dtype)), 1};
}

static tb_status prepare(tb_call *call)
{
    foreign_function *self = call->state;
    packed_arguments *arguments = self->arguments = call->machine->scratch(sizeof *arguments);
    if (!arguments)
        return tb_fail(call, TB_ERROR, "out of memory");
    for (size_t i = 0; i < self->problem->operand_count; i++) {
        const operand *each = &self->problem->operands[i];
        int64_t stride = 1;
        for (int axis = each->stored.axes - 1; axis >= 0; axis--) {
            arguments->strides[i][axis] = stride;
            stride *= arguments->shapes[i][axis] = (int64_t)each->stored.length[axis];
        }
        arguments->tensors[i] = (DLTensor){
            .device.device_type = kDLCPU,
            .ndim = each->stored.axes,
            .dtype = type_of(each->dtype),
            .shape = arguments->shapes[i],
        };
        arguments->values[i].handle = &arguments->tensors[i];
        arguments->codes[i] = TVM_TENSOR_HANDLE;
        arguments->anys[i] = (tvm_any){.code = TVM_TENSOR_HANDLE, .value = arguments->values[i]};
    }
    allowed_threads = call->threads;
    size_t count = self->problem->operand_count;
    self->has_current_packing =
        self->has_current_packing || reaches_current_tensors(self, arguments, count);
    for (size_t i = 0; self->has_current_packing && i < count; i++)
        arguments->tensors[i].strides = arguments->strides[i];
    return TB_OK;
}

static tb_status run(tb_call *call)
{
    const foreign_function *self = call->state;
    packed_arguments *arguments = self->arguments;
    for (size_t i = 0; i < call->inputs + call->outputs; i++)
        arguments->tensors[i].data =
            i < call->inputs ? call->in[i].data : call->outs[i - call->inputs].data;

    tvm_any answer = {0};
    int count = (int)(call->inputs + call->outputs);
    int status =
        self->has_current_packing
            ? ((current_function *)self->function)(NULL, arguments->anys, count, &answer)
            : ((packed_function *)self->function)(arguments->values, arguments->codes, count,
                                                  &answer.value, &answer.code, NULL);
    if (status == 0)
        return TB_OK;
    return tb_fail(call, TB_ERROR, "the packed function returned %d%s%s", status,
                   *last_error ? ": " : "", last_error);
}

bool packed_adopt(void *library, tb_variant *variant, failure *why)
{
    static const tb_variant packed = {
        .dtypes = TB_ALL_TYPES, .features = TB_THREADED, .prepare = prepare, .run = run};
    (void)why;
    link_runtime(library);
    *variant = packed;
    return true;
}
#else
bool packed_adopt(void *library, tb_variant *variant, failure *why)
{
    (void)library, (void)variant;
    return fail(why, "--packed needs a tbench that was built with DLPack's header (libdlpack-dev)");
}
#endif

#include "variants/peers/primitive.h"

#include <omp.h>
#include <stdlib.h>

enum { IN_ORDER = 1, ANY_LAYOUT = 1, QUERY_IMPLEMENTATION = 8, QUERY_WEIGHTS = 131 };
enum { INVALID_ARGUMENTS = 2, UNIMPLEMENTED = 3 };

#define HOW_TO_GET "install oneDNN 3, such as conda-forge's onednn, and put it on LD_LIBRARY_PATH"

static dnnl_handle engine, stream;
static const int *version; /* major, minor, patch */

static struct {
    const int *(*version)(void);
    dnnl_status (*engine_create)(dnnl_handle *, int kind, size_t index);
    dnnl_status (*stream_create)(dnnl_handle *, dnnl_handle engine, unsigned flags);
    dnnl_status (*stream_wait)(dnnl_handle);
    dnnl_status (*layout_create)(dnnl_handle *, int axes, const int64_t *shape, int type,
                                 const int64_t *strides);
    dnnl_status (*layout_of_tag)(dnnl_handle *, int axes, const int64_t *shape, int type, int tag);
    size_t (*layout_size)(dnnl_handle);
    dnnl_handle (*query_layout)(dnnl_handle description, int what, int index);
    dnnl_status (*describe_reorder)(dnnl_handle *, dnnl_handle from, dnnl_handle from_engine,
                                    dnnl_handle to, dnnl_handle to_engine, dnnl_handle attributes);
    dnnl_status (*memory_create)(dnnl_handle *, dnnl_handle layout, dnnl_handle engine, void *data);
    dnnl_status (*memory_set_data)(dnnl_handle, void *data);
    dnnl_status (*query)(dnnl_handle description, int what, int index, void *result);
    dnnl_status (*create)(dnnl_handle *, dnnl_handle description);
    dnnl_status (*execute)(dnnl_handle, dnnl_handle stream, int count, const dnnl_argument *);
    dnnl_status (*layout_destroy)(dnnl_handle), (*memory_destroy)(dnnl_handle);
    dnnl_status (*description_destroy)(dnnl_handle), (*destroy)(dnnl_handle);
} dnnl;

static const library_symbol symbols[] = {
    {"dnnl_engine_create", &dnnl.engine_create},
    {"dnnl_stream_create", &dnnl.stream_create},
    {"dnnl_stream_wait", &dnnl.stream_wait},
    {"dnnl_memory_desc_create_with_strides", &dnnl.layout_create},
    {"dnnl_memory_desc_create_with_tag", &dnnl.layout_of_tag},
    {"dnnl_memory_desc_get_size", &dnnl.layout_size},
    {"dnnl_primitive_desc_query_md", &dnnl.query_layout},
    {"dnnl_reorder_primitive_desc_create", &dnnl.describe_reorder},
    {"dnnl_memory_create", &dnnl.memory_create},
    {"dnnl_memory_set_data_handle", &dnnl.memory_set_data},
    {"dnnl_primitive_desc_query", &dnnl.query},
    {"dnnl_primitive_create", &dnnl.create},
    {"dnnl_primitive_execute", &dnnl.execute},
    {"dnnl_memory_desc_destroy", &dnnl.layout_destroy},
    {"dnnl_memory_destroy", &dnnl.memory_destroy},
    {"dnnl_primitive_desc_destroy", &dnnl.description_destroy},
    {"dnnl_primitive_destroy", &dnnl.destroy},
    {0},
};

static tb_status checked(tb_call *call, dnnl_status status, const char *action)
{
    return status ? tb_fail(call, TB_ERROR, "oneDNN cannot %s: status %d", action, status) : TB_OK;
}

/* Debian puts the minor version into the soname, as in libdnnl.so.3.6. */
tb_status primitive_open(tb_call *call, void **library)
{
    enum { MINORS = 32 };
    char names[MINORS][32];
    const char *sonames[MINORS + 3] = {"libdnnl.so.3", [MINORS + 1] = "libdnnl.so.2"};
    for (int i = 0; i < MINORS; i++) {
        (void)snprintf(names[i], sizeof names[i], "libdnnl.so.3.%d", MINORS - 1 - i);
        sonames[1 + i] = names[i];
    }
    return library_open(call, sonames, "install libdnnl-dev, or conda-forge's onednn", library);
}

tb_status primitive_load(tb_call *call, const library_symbol *more)
{
    void *library;
    const library_symbol first[] = {{"dnnl_version", &dnnl.version}, {0}};
    tb_status status = primitive_open(call, &library);
    if (status || (status = library_bind(call, library, first)))
        return status;
    version = dnnl.version();
    if (version[0] != 3)
        return tb_fail(call, TB_UNAVAILABLE, "this is oneDNN %d.%d; " HOW_TO_GET, version[0],
                       version[1]);
    (void)snprintf(call->impl, sizeof call->impl, "oneDNN 3.%d.%d", version[1], version[2]);

    status = library_bind(call, library, symbols);
    if (status || (status = library_bind(call, library, more)) || stream)
        return status;
    status = checked(call, dnnl.engine_create(&engine, DNNL_CPU_ENGINE, 0), "make an engine");
    return status ? status
                  : checked(call, dnnl.stream_create(&stream, engine, IN_ORDER), "make a stream");
}

int primitive_minor_version(void)
{
    return version[1];
}

dnnl_handle primitive_engine(void)
{
    return engine;
}

dnnl_handle primitive_stream(void)
{
    return stream;
}

tb_status primitive_begin(tb_call *call)
{
    omp_set_num_threads(call->threads); /* a primitive plans for the number that it is made with */
    primitive *self = call->state = calloc(1, sizeof *self);
    if (!self)
        return tb_fail(call, TB_ERROR, "out of memory");
    self->engine = engine;
    self->packed = -1;
    return TB_OK;
}

static const tb_tensor *operand_of(const tb_call *call, size_t operand)
{
    return operand < call->inputs ? &call->in[operand] : &call->out;
}

int primitive_type(tb_dtype dtype)
{
    static const int types[] = {
        [TB_F16] = 1, [TB_BF16] = 2, [TB_F32] = 3, [TB_I32] = 4, [TB_I8] = 5, [TB_U8] = 6};
    return types[dtype];
}

tb_status primitive_operand(tb_call *call, int role, size_t operand)
{
    const tb_tensor *view = operand_of(call, operand);
    if (view->axes > DNNL_MOST_AXES)
        return tb_fail(call, TB_UNSUPPORTED, "oneDNN takes at most %d axes", DNNL_MOST_AXES);

    /* Its fast kernels look for dense strides, on axes of length 1 too. */
    int64_t shape[DNNL_MOST_AXES] = {1}, strides[DNNL_MOST_AXES] = {1}, span = 1;
    for (int axis = view->axes - 1; axis >= 0; axis--) {
        shape[axis] = view->stride[axis] ? (int64_t)view->shape[axis] : 1;
        strides[axis] = shape[axis] > 1 ? view->stride[axis] : span;
        if (strides[axis] < 0)
            return tb_fail(call, TB_UNSUPPORTED, "oneDNN takes no negative strides");
        span = strides[axis] * shape[axis] > span ? strides[axis] * shape[axis] : span;
    }

    primitive *self = call->state;
    dnnl_argument *argument = &self->arguments[self->count];
    dnnl_handle *layout = &self->layouts[self->count];
    self->operands[self->count++] = operand;
    argument->role = role;
    dnnl_status status = dnnl.layout_create(layout, view->axes ? view->axes : 1, shape,
                                            primitive_type(view->dtype), strides);
    return checked(call,
                   status ? status : dnnl.memory_create(&argument->memory, *layout, engine, NULL),
                   "describe an operand");
}

dnnl_status primitive_leave_layout_open(const tb_call *call, int argument)
{
    primitive *self = call->state;
    const tb_tensor *view = operand_of(call, self->operands[argument]);
    int64_t shape[DNNL_MOST_AXES];
    for (int axis = 0; axis < view->axes; axis++)
        shape[axis] = (int64_t)view->shape[axis];
    self->packed = argument;
    return dnnl.layout_of_tag(&self->open_layout, view->axes, shape, primitive_type(view->dtype),
                              ANY_LAYOUT);
}

/* From the weights as they are given to the layout that the primitive has chosen. */
static dnnl_status make_reorder(tb_call *call, primitive *self)
{
    dnnl_handle chosen = dnnl.query_layout(self->description, QUERY_WEIGHTS, 0), description = NULL;
    dnnl_handle *memory = &self->arguments[self->packed].memory;
    call->packed_bytes = dnnl.layout_size(chosen);
    self->given = *memory;
    *memory = NULL;
    dnnl_status status = dnnl.memory_create(memory, chosen, engine, NULL);
    if (!status)
        status = dnnl.describe_reorder(&description, self->layouts[self->packed], engine, chosen,
                                       engine, NULL);
    status = status ? status : dnnl.create(&self->reorder, description);
    dnnl.description_destroy(description);
    return status;
}

tb_status primitive_finish(tb_call *call, dnnl_status described)
{
    if (described == UNIMPLEMENTED || described == INVALID_ARGUMENTS)
        return tb_fail(call, TB_UNSUPPORTED,
                       "oneDNN has no kernel for these types, shapes and layouts on this CPU");
    primitive *self = call->state;
    const char *kernel = "";
    dnnl_status status = described;
    status = status ? status : dnnl.query(self->description, QUERY_IMPLEMENTATION, 0, &kernel);
    status = status ? status : dnnl.create(&self->primitive, self->description);
    if (!status && self->packed >= 0)
        status = make_reorder(call, self);
    (void)snprintf(call->impl, sizeof call->impl, "oneDNN 3.%d.%d, %s%s", version[1], version[2],
                   kernel, self->packed >= 0 ? ", reordered beforehand" : "");
    return checked(call, status, "make the primitive");
}

tb_status primitive_pack(tb_call *call)
{
    const primitive *self = call->state;
    const dnnl_argument arguments[] = {{DNNL_ARG_SRC_0, self->given},
                                       {DNNL_ARG_DST, self->arguments[self->packed].memory}};
    dnnl.memory_set_data(self->given, operand_of(call, self->operands[self->packed])->data);
    dnnl.memory_set_data(arguments[1].memory, call->packed);
    dnnl_status status = dnnl.execute(self->reorder, stream, 2, arguments);
    return checked(call, status ? status : dnnl.stream_wait(stream), "reorder the weights");
}

tb_status primitive_run(tb_call *call)
{
    const primitive *self = call->state;
    for (int i = 0; i < self->count; i++)
        dnnl.memory_set_data(self->arguments[i].memory,
                             i == self->packed ? call->packed
                                               : operand_of(call, self->operands[i])->data);
    dnnl_status status = dnnl.execute(self->primitive, stream, self->count, self->arguments);
    return checked(call, status ? status : dnnl.stream_wait(stream), "run the primitive");
}

/* The library's destructors take NULL. */
tb_status primitive_release(tb_call *call)
{
    primitive *self = call->state;
    if (!self)
        return TB_OK;
    dnnl.destroy(self->primitive);
    dnnl.destroy(self->reorder);
    dnnl.memory_destroy(self->given);
    dnnl.layout_destroy(self->open_layout);
    dnnl.description_destroy(self->description);
    for (int i = 0; i < self->count; i++) {
        dnnl.memory_destroy(self->arguments[i].memory);
        dnnl.layout_destroy(self->layouts[i]);
    }
    free(self);
    return TB_OK;
}

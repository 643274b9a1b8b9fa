/* A file is a magic string, two bytes of version, the header's length, the header, and the data. */
#include "harness/problem/npy.h"

#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/problem/dtype.h"
#include "harness/problem/npy_header.h"

#define MAGIC "\x93NUMPY"

enum {
    MAGIC_BYTES = sizeof MAGIC - 1,
    MOST_HEADER_BYTES = 1 << 20,
    DATA_ALIGNMENT = 64,
    CHUNK = 8192, /* elements read or written at a time */
};

/* ---- Between a tensor and a chunk of a file ------------------------------------------------ */

/* The same elements, with the axes arranged so that the file's order is row-major. */
static tb_tensor in_file_order(const tb_tensor *tensor, bool fortran_order)
{
    tb_tensor view = *tensor;
    for (int axis = 0; fortran_order && axis < view.axes; axis++) {
        view.shape[axis] = tensor->shape[view.axes - 1 - axis];
        view.stride[axis] = tensor->stride[view.axes - 1 - axis];
    }
    if (!tb_is_contiguous(&view))
        return view;
    return (tb_tensor){view.data, view.dtype, 1, {tb_elements(&view)}, {1}};
}

static void copy_run(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step,
                     size_t count, size_t size)
{
    if (to_step == from_step) {
        memcpy(to, from, count * size);
        return;
    }
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++)
        memcpy(to + i * to_step, from + i * from_step, size);
}

typedef enum { TO_TENSOR, TO_CHUNK } direction;

static void copy_chunk(const tb_tensor *view, size_t first, size_t count, void *chunk,
                       direction way)
{
    size_t size = dtype_bytes(view->dtype), width = view->shape[view->axes - 1];
    ptrdiff_t step = view->stride[view->axes - 1] * (ptrdiff_t)size;
    for (size_t done = 0, run; done < count; done += run) {
        run = width - (first + done) % width;
        run = run < count - done ? run : count - done;
        char *strided = tb_locate(view, view->axes, first + done);
        char *packed = (char *)chunk + done * size;
        if (way == TO_TENSOR)
            copy_run(strided, step, packed, (ptrdiff_t)size, run, size);
        else
            copy_run(packed, (ptrdiff_t)size, strided, step, run, size);
    }
}

static size_t chunk_length(const tb_tensor *view, size_t first)
{
    size_t left = tb_elements(view) - first;
    return left < CHUNK ? left : CHUNK;
}

/* ---- Reading ------------------------------------------------------------------------------- */

static bool read_bytes(FILE *stream, void *bytes, size_t count, failure *why)
{
    if (fread(bytes, 1, count, stream) == count)
        return true;
    return fail(why, "%s", ferror(stream) ? strerror(errno) : "the file is truncated");
}

static bool read_magic(FILE *stream, failure *why)
{
    char magic[MAGIC_BYTES] = {0};
    size_t length = fread(magic, 1, sizeof magic, stream);
    if (length == 0)
        return fail(why, "%s", ferror(stream) ? strerror(errno) : "the file is empty");
    if (memcmp(magic, MAGIC, length) == 0)
        return true;
    if (memcmp(magic, "PK", 2) == 0)
        return fail(why, "a zip archive such as .npz, not a .npy file; unzip it");
    if (magic[0] == '\x80')
        return fail(why, "a pickled object, not a .npy file; save it with numpy.save");
    return fail(why, "not a .npy file");
}

static bool read_header(FILE *stream, npy_header *header, failure *why)
{
    unsigned char version[2], digits[4] = {0};
    if (!read_magic(stream, why) || !read_bytes(stream, version, sizeof version, why))
        return false;
    if (version[0] < 1 || version[0] > 3 || version[1] != 0)
        return fail(why, "version %d.%d of the .npy format is unknown", version[0], version[1]);
    if (!read_bytes(stream, digits, version[0] == 1 ? 2 : 4, why))
        return false;

    size_t length = 0;
    for (size_t i = 0; i < sizeof digits; i++)
        length |= (size_t)digits[i] << 8 * i;
    if (length > MOST_HEADER_BYTES)
        return fail(why, "the header claims %zu bytes, too many for an array of numbers", length);
    char *text = allocate(length + 1, 1);
    bool ok = read_bytes(stream, text, length, why) && npy_header_parse(text, header, why);
    free(text);
    return ok;
}

static bool check_length(const tb_tensor *tensor, off_t present, failure *why)
{
    off_t promised = (off_t)(tb_elements(tensor) * dtype_bytes(tensor->dtype));
    return present >= promised ||
           fail(why, "the file is truncated: it holds %jd of the %jd bytes of its array",
                (intmax_t)present, (intmax_t)promised);
}

static void reverse_each(unsigned char *bytes, size_t count, size_t size)
{
    for (unsigned char *item = bytes; item < bytes + count * size; item += size) {
        for (size_t low = 0, high = size - 1; low < high; low++, high--) {
            unsigned char byte = item[low];
            item[low] = item[high];
            item[high] = byte;
        }
    }
}

/* Floats are rounded, but nothing may overflow, and no fraction is dropped for an integer. */
static bool convert(const unsigned char *from, tb_dtype source, unsigned char *to, tb_dtype target,
                    size_t count, failure *why)
{
    const dtype_traits *type = dtype_of(target);
    long double highest = target == TB_I64   ? (long double)INT64_MAX /* which no double holds */
                          : target == TB_U64 ? (long double)UINT64_MAX
                                             : type->highest;
    for (size_t i = 0; i < count; i++, from += dtype_bytes(source), to += type->bytes) {
        long double value = dtype_load_exactly(source, from);
        bool fits = dtype_is_float(target)
                        ? !isfinite(value) || isfinite(dtype_round(target, (double)value))
                        : value >= type->lowest && value <= highest && value == floorl(value);
        if (!fits)
            return fail(why, "it holds %.9Lg, which %s cannot hold", value, type->name);
        if (dtype_is_float(target))
            dtype_store(target, to, (double)value);
        else
            dtype_store_bits(target, to, value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value);
    }
    return true;
}

/* If tensor->data is NULL, this only checks that the values fit the tensor's type. */
static bool read_data(FILE *stream, const npy_header *header, const tb_tensor *tensor, failure *why)
{
    const tb_tensor *stored = &header->tensor;
    if (stored->axes != tensor->axes ||
        memcmp(stored->shape, tensor->shape, (size_t)stored->axes * sizeof *stored->shape) != 0)
        return fail(why, "the array's shape has changed since the file was first read");

    tb_tensor view = in_file_order(tensor, header->fortran_order);
    tb_dtype source = stored->dtype, target = dtype_in_files(view.dtype);
    size_t size = dtype_bytes(source);
    _Alignas(uint64_t) unsigned char chunk[CHUNK * sizeof(uint64_t)], converted[sizeof chunk];
    for (size_t first = 0, count; (count = chunk_length(&view, first)); first += count) {
        if (!read_bytes(stream, chunk, count * size, why))
            return false;
        if (header->swapped)
            reverse_each(chunk, count, size);
        /* NumPy takes any byte but 0 for true, and kernels are promised 1. */
        for (size_t i = 0; source == TB_BOOL && i < count; i++)
            chunk[i] = chunk[i] != 0;
        if (source != target && !convert(chunk, source, converted, target, count, why))
            return false;
        if (view.data)
            copy_chunk(&view, first, count, source == target ? chunk : converted, TO_TENSOR);
    }
    return true;
}

/* Reads the data too, unless `tensor` is NULL. */
static bool read_file(const char *path, npy_header *header, const tb_tensor *tensor, failure *why)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail(why, "%s", strerror(errno));
    if (S_ISDIR(status.st_mode))
        return fail(why, "a directory, not a .npy file");
    if (!S_ISREG(status.st_mode))
        return fail(why, "not a regular file; tbench has to read it more than once");

    FILE *stream = file_open_input(path);
    if (!stream)
        return fail(why, "%s", strerror(errno));
    bool ok = read_header(stream, header, why) &&
              check_length(&header->tensor, status.st_size - ftello(stream), why) &&
              (!tensor || read_data(stream, header, tensor, why));
    fclose(stream);
    return ok;
}

bool npy_describe(const char *path, tb_tensor *tensor, failure *why)
{
    npy_header header;
    if (!read_file(path, &header, NULL, why))
        return fail_at(why, "%s", path);
    *tensor = header.tensor;
    return true;
}

bool npy_load(const char *path, const tb_tensor *tensor, failure *why)
{
    npy_header header;
    return read_file(path, &header, tensor, why) || fail_at(why, "%s", path);
}

bool npy_fits(const char *path, tb_dtype dtype, failure *why)
{
    tb_tensor nowhere;
    if (!npy_describe(path, &nowhere, why))
        return false;
    if (nowhere.dtype == TB_U16 && dtype == TB_BF16)
        return fail(why, "%s holds u16, which could be numbers or bf16's bits; save it as f32",
                    path);
    nowhere.dtype = dtype;
    return npy_load(path, &nowhere, why);
}

/* ---- Writing ------------------------------------------------------------------------------- */

/* Version 1.0, whose two bytes of length are ample for TB_MAX_AXES. */
static void write_header(FILE *stream, const tb_tensor *tensor)
{
    enum { PREAMBLE = MAGIC_BYTES + 4 };
    char *text = npy_header_format(tensor);
    int length = (((int)strlen(text) + PREAMBLE) / DATA_ALIGNMENT + 1) * DATA_ALIGNMENT - PREAMBLE;
    fprintf(stream, "%s%c%c%c%c%-*s\n", MAGIC, 1, 0, length & 0xff, length >> 8, length - 1, text);
    free(text);
}

static void write_as_f32(FILE *stream, tb_dtype dtype, const char *chunk, size_t count)
{
    float wide[CHUNK];
    for (size_t i = 0; i < count; i++)
        wide[i] = (float)dtype_load(dtype, chunk + i * dtype_bytes(dtype));
    fwrite(wide, sizeof *wide, count, stream);
}

static void write_file(FILE *stream, const void *content)
{
    tb_tensor stored = *(const tb_tensor *)content, view = in_file_order(content, false);
    bool is_widened = !dtype_of(view.dtype)->npy;
    stored.dtype = is_widened ? TB_F32 : view.dtype;
    write_header(stream, &stored);

    uint16_t chunk[CHUNK * sizeof(uint64_t) / sizeof(uint16_t)];
    for (size_t first = 0, count; (count = chunk_length(&view, first)); first += count) {
        copy_chunk(&view, first, count, chunk, TO_CHUNK);
        if (is_widened)
            write_as_f32(stream, view.dtype, (const char *)chunk, count);
        else
            fwrite(chunk, dtype_bytes(view.dtype), count, stream);
    }
}

bool npy_save(const char *path, const tb_tensor *tensor, failure *why)
{
    return file_replace(path, write_file, tensor, why);
}

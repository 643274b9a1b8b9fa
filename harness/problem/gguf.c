#include "harness/problem/gguf.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "harness/base/file.h"
#include "harness/base/memory.h"
#include "harness/base/text.h"

#define MAGIC "GGUF"

/* The largest models have 15 MiB of header, and a few thousand tensors. */
enum { MOST_HEADER_MIB = 64, MOST_ENTRIES = 1 << 16, MOST_NESTING = 4 };
enum { VALUE_U16 = 2, VALUE_U32 = 4, VALUE_STRING = 8, VALUE_ARRAY = 9 };
enum { TYPE_F32 = 0, PRESET_ALIGNMENT = 32 };

typedef struct {
    FILE *stream;
    uint64_t size, position;
    uint64_t alignment;
    double data_bytes; /* a lower bound on the data of the tensors read so far */
} reader;

/* ---- Bytes ---- */

static bool has_room(const reader *self, double bytes, failure *why)
{
    double end = (double)self->position + bytes;
    if (end > (double)self->size)
        return fail(why, "it is truncated or damaged: its header runs past its end");
    return end <= MOST_HEADER_MIB << 20 ||
           fail(why, "its header is over the limit of %d MiB", MOST_HEADER_MIB);
}

static bool read_bytes(reader *self, void *to, uint64_t bytes, failure *why)
{
    if (!has_room(self, (double)bytes, why))
        return false;
    self->position += bytes;
    return fread(to, 1, bytes, self->stream) == bytes || fail(why, "it cannot be read");
}

/* Short skips are reads, since a seek costs a system call and a vocabulary has many strings. */
static bool skip_bytes(reader *self, double bytes, failure *why)
{
    char unused[256];
    if (bytes <= sizeof unused)
        return read_bytes(self, unused, (uint64_t)bytes, why);
    if (!has_room(self, bytes, why))
        return false;
    self->position += (uint64_t)bytes;
    return fseeko(self->stream, (off_t)self->position, SEEK_SET) == 0 ||
           fail(why, "%s", strerror(errno));
}

/* Little-endian, as the CPUs that tbench runs on are. */
static bool read_number(reader *self, size_t bytes, uint64_t *number, failure *why)
{
    *number = 0;
    return read_bytes(self, number, bytes, why);
}

/* Truncates a long name, and turns anything but printable ASCII into a question mark. */
static bool read_name(reader *self, char name[GGUF_LONGEST_NAME + 1], failure *why)
{
    uint64_t length;
    if (!read_number(self, 8, &length, why))
        return false;
    uint64_t kept = length < GGUF_LONGEST_NAME ? length : GGUF_LONGEST_NAME;
    if (!read_bytes(self, name, kept, why))
        return false;
    for (size_t i = 0; i < kept; i++)
        if (name[i] < ' ' || name[i] > '~')
            name[i] = '?';
    name[kept] = '\0';
    return skip_bytes(self, (double)(length - kept), why);
}

/* ---- Metadata ---- */

static bool skip_values(reader *self, uint64_t type, uint64_t count, int depth, failure *why)
{
    /* The size of each type of value. For a string or an array, that of its header. */
    static const unsigned char bytes[] = {1, 1, 2, 2, 4, 4, 4, 1, 8, 12, 8, 8, 8};
    if (type >= COUNT_OF(bytes) || depth > MOST_NESTING)
        return fail(why, "it is damaged: its metadata has a value of no known type");
    if (type != VALUE_STRING && type != VALUE_ARRAY)
        return skip_bytes(self, (double)count * bytes[type], why);

    bool ok = has_room(self, (double)count * bytes[type], why);
    for (uint64_t i = 0, inner, length; ok && i < count; i++)
        ok = type == VALUE_STRING
                 ? read_number(self, 8, &length, why) && skip_bytes(self, (double)length, why)
                 : read_number(self, 4, &inner, why) && read_number(self, 8, &length, why) &&
                       skip_values(self, inner, length, depth + 1, why);
    return ok;
}

static bool read_metadata(reader *self, gguf_header *header, failure *why)
{
    char key[GGUF_LONGEST_NAME + 1];
    uint64_t type, parts;
    if (!read_name(self, key, why) || !read_number(self, 4, &type, why))
        return false;
    if (type == VALUE_U32 && strcmp(key, "general.alignment") == 0)
        return read_number(self, 4, &self->alignment, why) &&
               (self->alignment > 0 || fail(why, "it is damaged: its alignment is 0"));
    if (type != VALUE_U16 || strcmp(key, "split.count") != 0)
        return skip_values(self, type, 1, 0, why);
    bool ok = read_number(self, 2, &parts, why);
    header->parts = (unsigned)parts;
    return ok;
}

/* ---- Tensors ---- */

double gguf_values(const gguf_tensor *tensor)
{
    double values = 1;
    for (size_t i = 0; i < tensor->axes; i++)
        values *= (double)tensor->lengths[i];
    return values;
}

const dtype_traits *gguf_quantised_type(uint32_t type)
{
    for (const dtype_traits *each = dtype_table; each < dtype_table + dtype_count; each++)
        if (each->blocks && each->blocks->gguf_type == type)
            return each;
    return NULL;
}

char *gguf_type_name(uint32_t type)
{
    static const char *const names[] = {
        "f32",     "f16",    "q4_0",    "q4_1",  NULL,     NULL,    "q5_0",  "q5_1",
        "q8_0",    "q8_1",   "q2_k",    "q3_k",  "q4_k",   "q5_k",  "q6_k",  "q8_k",
        "iq2_xxs", "iq2_xs", "iq3_xxs", "iq1_s", "iq4_nl", "iq3_s", "iq2_s", "iq4_xs",
        "i8",      "i16",    "i32",     "i64",   "f64",    "iq1_m", "bf16"};
    return type < COUNT_OF(names) && names[type] ? text_copy(names[type])
                                                 : text_format("type %u", type);
}

/* No type has less than a bit for a value. */
static double least_bytes_of_value(uint32_t type)
{
    const dtype_traits *known = gguf_quantised_type(type);
    return known              ? (double)known->blocks->bytes / (double)known->blocks->values
           : type == TYPE_F32 ? 4
                              : 0.125;
}

static bool read_tensor(reader *self, gguf_tensor *tensor, failure *why)
{
    uint64_t axes, type, offset;
    if (!read_name(self, tensor->name, why) || !read_number(self, 4, &axes, why))
        return false;
    if (axes > GGUF_MOST_AXES)
        return fail(why, "it is damaged: %s has over %d axes", tensor->name, GGUF_MOST_AXES);
    if (!read_bytes(self, tensor->lengths, 8 * axes, why) || !read_number(self, 4, &type, why) ||
        !read_number(self, 8, &offset, why))
        return false;
    tensor->axes = (uint32_t)axes;
    tensor->type = (uint32_t)type;

    self->data_bytes =
        fmax(self->data_bytes,
             (double)offset + gguf_values(tensor) * least_bytes_of_value(tensor->type));
    return true;
}

/* ---- The file ---- */

static bool read_version(reader *self, failure *why)
{
    char magic[4];
    uint64_t version;
    if (!read_bytes(self, magic, sizeof magic, why) || memcmp(magic, MAGIC, sizeof magic) != 0)
        return fail(why, "it is not a GGUF file");
    if (!read_number(self, 4, &version, why))
        return false;
    if (version > 0 && version % (1 << 24) == 0)
        return fail(why, "it is a big-endian GGUF file, which tbench does not read");
    return version == 2 || version == 3 ||
           fail(why, "it has version %u of GGUF, and tbench reads 2 and 3", (unsigned)version);
}

/* Refuses truncated tensor data, but accepts a file that is only a header. */
static bool check_length(const reader *self, failure *why)
{
    double start = ceil((double)self->position / (double)self->alignment) * (double)self->alignment;
    return (double)self->size <= start || (double)self->size >= start + self->data_bytes ||
           fail(why, "it is truncated: it has %.0f bytes, and its tensors need at least %.0f",
                (double)self->size, start + self->data_bytes);
}

static bool read_header(reader *self, gguf_header *header, failure *why)
{
    uint64_t tensors, entries;
    if (!read_version(self, why) || !read_number(self, 8, &tensors, why) ||
        !read_number(self, 8, &entries, why))
        return false;
    if (tensors > MOST_ENTRIES || entries > MOST_ENTRIES)
        return fail(why, "it claims more than the limit of %d tensors or keys", MOST_ENTRIES);
    bool ok = true;
    for (uint64_t i = 0; ok && i < entries; i++)
        ok = read_metadata(self, header, why);
    while (ok && header->count < tensors) {
        header->tensors = grow(header->tensors, header->count, sizeof *header->tensors);
        ok = read_tensor(self, &header->tensors[header->count++], why);
    }
    return ok && check_length(self, why);
}

/* Refuses a pipe, which cannot be read twice and may block on opening. */
static bool open_regular(const char *path, reader *self, failure *why)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail(why, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(why, "it is not a regular file");
    *self = (reader){.stream = file_open_input(path),
                     .size = (uint64_t)status.st_size,
                     .alignment = PRESET_ALIGNMENT};
    return self->stream || fail(why, "%s", strerror(errno));
}

bool gguf_is_meant(const char *path)
{
    reader self;
    failure told_elsewhere;
    char magic[4];
    if (text_ends_with(path, ".gguf"))
        return true;
    if (!open_regular(path, &self, &told_elsewhere))
        return false;
    bool has_magic = read_bytes(&self, magic, sizeof magic, &told_elsewhere) &&
                     memcmp(magic, MAGIC, sizeof magic) == 0;
    fclose(self.stream);
    return has_magic;
}

bool gguf_read(const char *path, gguf_header *header, failure *why)
{
    reader self;
    *header = (gguf_header){0};
    if (!open_regular(path, &self, why))
        return fail_at(why, "%s", path);
    bool ok = read_header(&self, header, why) || fail_at(why, "%s", path);
    fclose(self.stream);
    return ok;
}

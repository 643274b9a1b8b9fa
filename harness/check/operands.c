#include "harness/check/operands.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/base/random.h"
#include "harness/problem/blocks.h"
#include "harness/problem/npy.h"

/* Memory filled with this byte is a NaN in every float type, and is not a valid bool. */
enum { POISON = 0xff };

static size_t first_output(const operands *self)
{
    return self->problem->input_count;
}

static size_t span_of(const operands *self, size_t index)
{
    return operand_span(&self->problem->operands[index]);
}

/* Small operands start on a cache line. Large ones start on a page and are followed by a spare
 * page, so that operands of equal size in huge pages do not map to the same cache sets. */
static size_t timing_slot(const operand *of, size_t alignment, size_t *used)
{
    enum { LINE = 64, PAGE = 4096 };
    size_t span = operand_span(of), line = alignment > LINE ? alignment : LINE;
    size_t start = round_up(*used, span < PAGE ? line : PAGE);
    *used = span < PAGE ? start + round_up(span, line) : start + round_up(span, PAGE) + PAGE;
    return start;
}

static size_t footprint(const problem *of, size_t alignment)
{
    size_t used = 0;
    for (size_t i = 0; i < of->operand_count; i++)
        timing_slot(&of->operands[i], alignment, &used);
    return used < 4096 ? used : round_up(used, 4096);
}

double operands_footprint(const problem *of)
{
    return (double)footprint(of, 0);
}

static bool place_for_timing(operands *self, size_t alignment)
{
    const problem *of = self->problem;
    self->copy_stride = footprint(of, alignment);
    self->mappings[0] = pages_map(self->copy_stride * self->copies, true);
    size_t used = 0;
    for (size_t i = 0; self->mappings[0].start && i < of->operand_count; i++)
        self->starts[i] = self->mappings[0].start + timing_slot(&of->operands[i], alignment, &used);
    return self->mappings[0].start;
}

/* How many bytes into its first page an operand starts. */
static size_t skew_of(const operands *self, size_t index)
{
    size_t size = dtype_alignment(self->problem->operands[index].dtype);
    bool is_input = index < first_output(self);
    switch (self->placement) {
    case SKEWED_APART: return (1 + index % 7) * size;
    case SKEWED_ALIKE: return size;
    case SKEWED_BY_16: return 16;
    case SKEWED_BY_32: return 32;
    case SKEWED_OUTPUT: return is_input ? 0 : size;
    case SKEWED_FIRST_INPUT: return index == 0 ? size : 0;
    case SKEWED_SECOND_INPUT: return is_input && index == 1 ? size : 0;
    case SKEWED_OTHER_INPUTS: return is_input && index > 1 ? size : 0;
    default: return 0;
    }
}

static bool place_at_guards(operands *self, size_t alignment)
{
    size_t count = self->problem->operand_count, grain = alignment ? alignment : 1;
    for (size_t i = 0; i < count; i++) {
        pages *own = &self->mappings[i];
        size_t skew = round_up(skew_of(self, i), grain);
        *own = pages_map_one_of(count, skew + span_of(self, i));
        if (!own->start)
            return false;
        size_t slack = own->size - round_up(span_of(self, i), grain);
        self->starts[i] = own->start + (self->placement == FLUSH_WITH_END ? slack : skew);
    }
    return true;
}

bool operands_place(operands *self, const problem *of, placement where, size_t copies,
                    size_t alignment, failure *why)
{
    size_t count = of->operand_count;
    *self = (operands){
        .problem = of,
        .placement = where,
        .mappings = allocate(count, sizeof *self->mappings),
        .starts = allocate(count, sizeof *self->starts),
        .stored = allocate(count, sizeof *self->stored),
        .seen = allocate(count, sizeof *self->seen),
        .earlier = allocate(count, sizeof *self->earlier),
        .copies = copies,
    };
    bool placed =
        where == FOR_TIMING ? place_for_timing(self, alignment) : place_at_guards(self, alignment);
    for (size_t i = 0; placed && i < count; i++)
        if (of->operands[i].role == ROLE_UPDATED)
            placed = (self->earlier[i] = pages_map(span_of(self, i), false)).start;
    if (!placed) {
        operands_free(self);
        return fail(why, "the system has no memory for the operands");
    }

    for (size_t i = 0; i < count; i++) {
        self->stored[i] = operand_stored(&of->operands[i], self->starts[i]);
        self->seen[i] = operand_seen(
            &of->operands[i], i < of->input_count ? self->starts[i] : self->earlier[i].start);
    }
    return true;
}

void operands_free(operands *self)
{
    for (size_t i = 0; self->problem && i < self->problem->operand_count; i++) {
        pages_unmap(&self->mappings[i]);
        pages_unmap(&self->earlier[i]);
    }
    free(self->earlier);
    free(self->mappings);
    free(self->starts);
    free(self->stored);
    free(self->seen);
    *self = (operands){0};
}

void operands_poison(const operands *self)
{
    if (self->placement == FOR_TIMING) {
        memset(self->mappings[0].start, POISON, self->copy_stride);
        return;
    }
    for (size_t i = 0; i < self->problem->operand_count; i++)
        memset(self->mappings[i].start, POISON, self->mappings[i].size);
}

/* Replaces with 1 the values that the kernel's caveats excuse it from. Values just above the
 * subnormals are replaced too, since their products and differences are subnormal. */
static void tame(const tb_tensor *tensor, leeway granted)
{
    if (!dtype_is_float(tensor->dtype) || !(granted.finite || granted.normal))
        return;
    double least = dtype_of(tensor->dtype)->least_normal * (tensor->dtype == TB_F16 ? 1 : 0x1p40);
    cursor place = cursor_at(tensor, 0);
    for (size_t left = tb_elements(tensor); left > 0; left--) {
        double size = fabs(cursor_read(&place));
        if ((granted.finite && !isfinite(size)) || (granted.normal && size > 0 && size < least))
            dtype_store(tensor->dtype, place.element, 1);
    }
}

void operands_note_outputs(const operands *self)
{
    for (size_t i = first_output(self); i < self->problem->operand_count; i++)
        if (self->earlier[i].start)
            memcpy(self->earlier[i].start, self->starts[i], span_of(self, i));
}

/* The file may differ from the operand by leading axes of length 1. */
static bool load_file(const operands *self, size_t index, const char *path, failure *why)
{
    tb_tensor file;
    if (!npy_describe(path, &file, why))
        return false;
    operand like_file = self->problem->operands[index];
    like_file.stored = shape_of(&file);
    if (operand_span(&like_file) != span_of(self, index))
        return fail(why, "%s has changed", path);
    file = operand_stored(&like_file, self->starts[index]);
    return npy_load(path, &file, why);
}

bool operands_write(const operands *self, const dataset *data, const text_list *files, failure *why)
{
    const problem *of = self->problem;
    of->op->fill(of, data, self->stored);
    for (size_t i = 0, file = 0; i < of->operand_count; i++) {
        if (of->operands[i].role == ROLE_OUTPUT)
            continue;
        if (!data->answers)
            tame(&self->stored[i], data->leeway);
        if (data->kind == DATA_GIVEN && file < files->count &&
            !load_file(self, i, files->items[file++], why))
            return false;
    }
    return true;
}

void operands_seal(const operands *self)
{
    operands_note_outputs(self);
    for (size_t i = 0; self->placement != FOR_TIMING && i < first_output(self); i++)
        pages_make_read_only(&self->mappings[i]);
    char *first = self->mappings[0].start;
    for (size_t copy = 1; copy < self->copies; copy++)
        memcpy(first + copy * self->copy_stride, first, self->copy_stride);
}

void operands_veil_variables(const operands *self)
{
    for (size_t i = 0; i < first_output(self); i++)
        if (!self->problem->operands[i].is_constant)
            memfrob(self->starts[i], span_of(self, i));
}

void operands_restore_outputs(const operands *self, size_t copy)
{
    for (size_t i = first_output(self); i < self->problem->operand_count; i++)
        if (self->earlier[i].start)
            memcpy(self->starts[i] + copy * self->copy_stride, self->earlier[i].start,
                   span_of(self, i));
}

void operands_zero_outputs(const operands *self)
{
    for (size_t i = first_output(self); i < self->problem->operand_count; i++) {
        cursor place = cursor_at(&self->stored[i], 0);
        for (size_t left = tb_elements(&self->stored[i]); left > 0; left--)
            cursor_write(&place, 0);
    }
}

static void swap_blocks(const tb_tensor *tensor, size_t bytes, generator *random)
{
    size_t count = tb_elements(tensor) / bytes;
    char *one = (char *)tensor->data + random_bits(random) % count * bytes;
    char *other = (char *)tensor->data + random_bits(random) % count * bytes;
    for (size_t i = 0; i < bytes; i++) {
        char held = one[i];
        one[i] = other[i];
        other[i] = held;
    }
}

void operands_swap_elements(const operands *self, size_t input, uint64_t seed)
{
    const tb_tensor *tensor = &self->stored[input];
    generator random = random_stream(seed, input);
    if (dtype_of(tensor->dtype)->blocks) {
        swap_blocks(tensor, dtype_of(tensor->dtype)->blocks->bytes, &random);
        return;
    }
    cursor one = cursor_at(tensor, random_bits(&random) % tb_elements(tensor));
    cursor other = cursor_at(tensor, random_bits(&random) % tb_elements(tensor));
    size_t size = dtype_bytes(tensor->dtype);
    uint64_t held;
    memcpy(&held, cursor_next(&one), size);
    memmove(one.element, cursor_next(&other), size);
    memcpy(other.element, &held, size);
}

void operands_lend(const operands *self, size_t copy, tb_tensor *tensors)
{
    for (size_t i = 0; i < self->problem->operand_count; i++)
        tensors[i].data = (char *)self->stored[i].data + copy * self->copy_stride;
}

/* The first byte that is no longer poison, or NULL. */
static const char *find_spoilt(const char *from, const char *to)
{
    for (; from < to; from++)
        if ((unsigned char)*from != POISON)
            return from;
    return NULL;
}

static void describe_place(const operands *self, size_t index, const char *verb, const char *at,
                           char *text, size_t size)
{
    const char *start = self->starts[index], *end = start + span_of(self, index);
    const char *role = index >= first_output(self) ? "output" : "input";
    const char *name = self->problem->operands[index].name;
    if ((uintptr_t)start - (uintptr_t)self->mappings[index].start > self->mappings[index].size)
        snprintf(text, size,
                 "has overwritten tbench's own memory, as an overrun of a block from malloc does");
    else if (at < start)
        snprintf(text, size, "out of bounds: %s byte %td before the start of the %s %s", verb,
                 start - at, role, name);
    else if (at >= end)
        snprintf(text, size, "out of bounds: %s byte %td past the end of the %s %s", verb,
                 at - end + 1, role, name);
    else if (index >= first_output(self))
        snprintf(text, size, "%s a gap between the elements of the %s %s", verb, role, name);
    else
        snprintf(text, size, "%s the %s %s, which must not be changed", verb, role, name);
}

/* For an operand whose elements lie in ascending order. */
static const char *find_spoilt_gap(const tb_tensor *tensor)
{
    const char *gap = tensor->data, *spoilt = NULL;
    cursor place = cursor_at(tensor, 0);
    for (size_t left = tb_elements(tensor); !spoilt && left > 0; left--) {
        spoilt = find_spoilt(gap, cursor_next(&place));
        gap = place.element + dtype_bytes(tensor->dtype);
    }
    return spoilt;
}

static bool check_surroundings(const operands *self, size_t index, failure *why)
{
    const pages *own = &self->mappings[index];
    const char *start = self->starts[index], *end = start + span_of(self, index);
    const char *spoilt = find_spoilt(own->start, start);
    if (!spoilt)
        spoilt = find_spoilt(end, own->start + own->size);
    layout laid_out = self->problem->operands[index].layout;
    if (!spoilt && (laid_out == LAYOUT_STEP || laid_out == LAYOUT_PADDED))
        spoilt = find_spoilt_gap(&self->stored[index]);
    if (spoilt)
        describe_place(self, index, "wrote to", spoilt, why->text, sizeof why->text);
    return !spoilt;
}

bool operands_check_surroundings(const operands *self, failure *why)
{
    bool ok = true;
    for (size_t i = first_output(self); ok && i < self->problem->operand_count; i++)
        ok = self->placement == FOR_TIMING || check_surroundings(self, i, why);
    return ok;
}

bool operands_judge(const operands *self, size_t copy, const dataset *data, const pages *expected,
                    double *max_error, failure *why)
{
    const problem *of = self->problem;
    size_t count = problem_outputs(of);
    tb_tensor *outputs = allocate(count, sizeof *outputs);
    judge *verdicts = allocate(count, sizeof *verdicts);
    for (size_t i = 0; i < count; i++) {
        outputs[i] = self->stored[of->input_count + i];
        outputs[i].data = (char *)outputs[i].data + copy * self->copy_stride;
        verdicts[i] = judge_start(&outputs[i], data->leeway, expected ? expected[i].start : NULL);
    }
    of->op->reference(of, data, self->seen, verdicts);

    bool ok = operands_check_surroundings(self, why);
    for (size_t i = 0; i < count; i++) {
        *max_error = fmax(*max_error, verdicts[i].max_error);
        ok = ok && judge_accepts(&verdicts[i], problem_output(of)[i].name, why);
    }
    free(verdicts);
    free(outputs);
    return ok;
}

void *operands_element(const operands *self, size_t copy, size_t which, size_t index)
{
    cursor place = cursor_at(&self->stored[which], index);
    return (char *)cursor_next(&place) + copy * self->copy_stride;
}

/* Hashes whole cache lines, in independent lanes so that it keeps up with memory. */
static uint64_t digest(const char *from, const char *to)
{
    uint64_t lanes[8] = {0}, sum = 0;
    for (; from < to; from += sizeof lanes)
        for (size_t i = 0; i < COUNT_OF(lanes); i++) {
            uint64_t word;
            memcpy(&word, from + i * sizeof word, sizeof word);
            lanes[i] = (lanes[i] ^ lanes[i] >> 29 ^ word) * 0x9e3779b97f4a7c15U;
        }
    for (size_t i = 0; i < COUNT_OF(lanes); i++)
        sum = random_mix(sum + lanes[i]);
    return sum | 1;
}

uint64_t operands_input_digest(const operands *self, size_t copy)
{
    size_t offset = copy * self->copy_stride;
    return digest(self->starts[0] + offset, self->starts[first_output(self)] + offset);
}

uint64_t operands_output_digest(const operands *self, size_t copy)
{
    size_t offset = copy * self->copy_stride, last = self->problem->operand_count - 1;
    return digest(self->starts[first_output(self)] + offset,
                  self->starts[last] + span_of(self, last) + offset);
}

bool operands_explain_fault(const operands *self, const void *address, char *text, size_t size)
{
    if (!self->problem || self->placement == FOR_TIMING)
        return false;
    for (size_t i = 0; i < self->problem->operand_count; i++) {
        const pages *own = &self->mappings[i];
        uintptr_t offset = (uintptr_t)address - (uintptr_t)own->start;
        if (offset + own->margin < own->size + 2 * own->margin) {
            const char *verb = offset < own->size ? "wrote to" : "read or wrote";
            describe_place(self, i, verb, address, text, size);
            return true;
        }
    }
    return false;
}

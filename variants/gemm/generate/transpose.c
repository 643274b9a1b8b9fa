/* The matrix goes by in bands of as many columns as a vector holds. A band goes by in patches, a
 * few rows deep. The lower half of each register holds the band's first columns, and the upper half
 * its last. A wide patch is twice as deep, and has twice the columns. */
#include "variants/gemm/generate/transpose.h"

#include "variants/gemm/generate/loop.h"

enum { HALF = 16, WHOLE = 32, WIDE = 64, PAIR = 8 }; /* bytes */

/* For x86_shuffle: of each half of two registers, these elements of f32. */
enum { FIRST_PAIRS = 0x44, SECOND_PAIRS = 0xee, EVENS = 0x88, ODDS = 0xdd };

/* Four registers of each. A wide patch has two such sets, and one register to join them. */
enum { LOADED = 0, PAIRED = 4, FINISHED = 8, SET = 12, JOINED = 2 * SET };

enum { UPPER_HALF_MASK = 1 };

/* The product has not set its AHEAD yet. */
enum { FROM = B, TO = AHEAD };
static const x86_register FETCHED = X86_RBX;

typedef struct {
    x86_code *code;
    const transposition *job;
    size_t size, lanes;
    size_t depth; /* of a patch */
    offsets moved;
} transposer;

typedef struct {
    size_t top, left, columns;
    size_t skipped; /* of its first rows, which the patch above has stored */
} patch;

static size_t width_of(const transposer *self, const patch *at)
{
    return at->columns * self->size > HALF ? WHOLE : HALF;
}

/* The first column in the upper half of a register. The halves of an exact band may overlap. */
static size_t upper_column(const transposer *self, const patch *at)
{
    bool overlaps = self->job->is_exact && width_of(self, at) == WHOLE;
    return overlaps ? at->columns - self->lanes / 2 : self->lanes / 2;
}

/* An exact band of two or three f32 is stored by pairs of columns, which may overlap too. */
static bool is_stored_in_pairs(const transposer *self, const patch *at)
{
    return self->job->is_exact && at->columns * self->size < HALF;
}

/* The last column stands in for any that are missing. Pairs have columns 0, 1, 0, 1 in their
 * register, or 0, 1, 1, 2. */
static x86_address top_of_column(const transposer *self, const patch *at, size_t j)
{
    size_t overlap = is_stored_in_pairs(self, at) && j >= 2 ? HALF / self->size - at->columns : 0;
    size_t column = at->left + least(j - overlap, at->columns - 1);
    return address_after(&self->moved, FROM,
                         (ptrdiff_t)(at->top * self->size) +
                             (ptrdiff_t)column * self->job->from_column);
}

static x86_address start_of_row(const transposer *self, const patch *at, size_t row)
{
    return address_after(&self->moved, TO,
                         (ptrdiff_t)(at->top + row) * self->job->to_row +
                             (ptrdiff_t)(at->left * self->size));
}

/* Column j, and its like in the upper half. */
static void emit_load(transposer *self, const patch *at, size_t j)
{
    x86_load(self->code, HALF, LOADED + (int)j, top_of_column(self, at, j), 0);
    if (j + upper_column(self, at) < at->columns)
        x86_load_upper(self->code, WHOLE, LOADED + (int)j,
                       top_of_column(self, at, j + upper_column(self, at)));
}

/* An exact row of under `width` bytes takes two stores of half that width, or one if it fits. */
static void emit_store(transposer *self, const patch *at, x86_address to, int from)
{
    size_t width = width_of(self, at), half = width / 2,
           bytes = self->job->is_exact ? at->columns * self->size : width;
    x86_store(self->code, bytes < width ? half : width, to, from, 0);
    if (bytes > half && bytes < width)
        x86_store_upper(self->code, width,
                        (x86_address){to.base, to.offset + (ptrdiff_t)(bytes - half)}, from);
}

/* Shuffles a row out of register `first` and the next, and stores it. */
static void emit_row(transposer *self, const patch *at, size_t row, int first, int choice)
{
    if (row < at->skipped)
        return;
    size_t width = width_of(self, at);
    x86_shuffle(self->code, width, FINISHED + (int)row, first, first + 1, choice);
    emit_store(self, at, start_of_row(self, at, row), FINISHED + (int)row);
}

/* A patch of f32 goes by two rows at a time, in two registers. Each half of the first has those
 * rows of two columns, and the same half of the second has them of the next two. */
static void emit_two_rows(transposer *self, const patch *at, size_t row)
{
    emit_row(self, at, row, PAIRED + (int)row, EVENS);
    emit_row(self, at, row + 1, PAIRED + (int)row, ODDS);
}

/* From columns j and j + 1. */
static void emit_load_of_pairs(transposer *self, const patch *at, int to, size_t j)
{
    x86_load(self->code, PAIR, to, top_of_column(self, at, j), 0);
    if (j + 1 < at->columns || is_stored_in_pairs(self, at))
        x86_load_upper(self->code, HALF, to, top_of_column(self, at, j + 1));
}

/* Columns of two or three f32 are too short for a load of half a vector. */
static void emit_shallow_patch(transposer *self, const patch *at)
{
    for (size_t i = 0; i < 2; i++) {
        size_t right = 2 * i + upper_column(self, at);
        emit_load_of_pairs(self, at, PAIRED + (int)i, 2 * i);
        if (right < at->columns) {
            emit_load_of_pairs(self, at, LOADED, right);
            x86_set_upper(self->code, PAIRED + (int)i, LOADED);
        }
    }
    emit_two_rows(self, at, 0);
}

/* Transposes half of a wide patch's columns, in one set of registers. Finished register i then has
 * row i in its even quarters, and the row half a patch below in its odd ones. */
static void emit_quarters(transposer *self, const patch *at, size_t left, int set)
{
    x86_code *code = self->code;
    size_t side = HALF / self->size;
    int loaded = set + LOADED, paired = set + (code->is_f64 ? FINISHED : PAIRED);
    for (size_t j = 0; j < side; j++) {
        x86_load(code, WHOLE, loaded + (int)j, top_of_column(self, at, left + j), 0);
        if (left + side + j < at->columns)
            x86_repeat(code, WIDE, loaded + (int)j, top_of_column(self, at, left + side + j), WHOLE,
                       UPPER_HALF_MASK, true);
    }
    for (int i = 0; i < (int)side; i += 2) {
        x86_shuffle(code, WIDE, paired + i, loaded + i, loaded + i + 1, FIRST_PAIRS);
        x86_shuffle(code, WIDE, paired + i + 1, loaded + i, loaded + i + 1, SECOND_PAIRS);
    }
    for (int row = 0; !code->is_f64 && row < (int)side; row++)
        x86_shuffle(code, WIDE, set + FINISHED + row, paired + row / 2, paired + row / 2 + 2,
                    row % 2 ? ODDS : EVENS);
}

/* It needs half the loads and stores of AVX2's patches, for the same elements. */
static void emit_wide_patch(transposer *self, const patch *at)
{
    size_t side = HALF / self->size;
    bool has_second_set = at->columns > 2 * side;
    emit_quarters(self, at, 0, 0);
    if (has_second_set)
        emit_quarters(self, at, 2 * side, SET);
    for (size_t row = at->skipped; row < self->depth; row++) {
        int first = FINISHED + (int)(row % side);
        x86_shuffle_quarters(self->code, JOINED, first, first + (has_second_set ? SET : 0),
                             row < side ? EVENS : ODDS);
        x86_store(self->code, WIDE, start_of_row(self, at, row), JOINED, 0);
    }
}

static void emit_patch(transposer *self, patch at)
{
    if (self->code->is_avx512) {
        emit_wide_patch(self, &at);
        return;
    }
    if (self->depth * self->size < HALF) {
        emit_shallow_patch(self, &at);
        return;
    }
    for (size_t j = 0; j < self->lanes / 2; j++)
        emit_load(self, &at, j);
    if (self->code->is_f64) {
        emit_row(self, &at, 0, LOADED, FIRST_PAIRS);
        emit_row(self, &at, 1, LOADED, SECOND_PAIRS);
        return;
    }
    for (size_t row = at.skipped / 2 * 2; row < self->depth; row += 2) {
        for (int i = 0; i < 2; i++)
            x86_shuffle(self->code, width_of(self, &at), PAIRED + (int)row + i, LOADED + 2 * i,
                        LOADED + 2 * i + 1, row ? SECOND_PAIRS : FIRST_PAIRS);
        emit_two_rows(self, &at, row);
    }
}

/* See gemm_fetches_columns. */
static void emit_prefetches(transposer *self, ptrdiff_t lead)
{
    size_t bytes = self->lanes * self->depth * self->size;
    for (size_t at = 0; at < bytes; at += CACHE_LINE)
        x86_prefetch(self->code, X86_L1, (x86_address){FETCHED, lead + (ptrdiff_t)at});
    x86_advance(self->code, FETCHED, (ptrdiff_t)bytes);
}

/* The last patch ends with the columns, and overlaps the one above. */
static void emit_band(transposer *self, size_t left, size_t columns)
{
    const transposition *job = self->job;
    const patch first = {.left = left, .columns = columns};
    size_t rest = job->rows % self->depth;
    if (job->prefetches)
        x86_copy(self->code, FETCHED, pointers[FROM]);
    loop down = loop_start(self->code, &self->moved, X86_R11, job->rows / self->depth);
    if (job->prefetches)
        emit_prefetches(self, top_of_column(self, &first, 0).offset + GEMM_TRANSPOSING_LEAD);
    emit_patch(self, first);
    loop_end(self->code, &self->moved, &down,
             (offsets){{[FROM] = (ptrdiff_t)(self->depth * self->size),
                        [TO] = (ptrdiff_t)self->depth * job->to_row}});
    if (rest)
        emit_patch(self, (patch){job->rows - self->depth, left, columns, self->depth - rest});
}

static void emit_bands(transposer *self)
{
    size_t columns = self->job->columns, rest = columns % self->lanes;
    if (columns >= self->lanes) {
        loop across = loop_start(self->code, &self->moved, X86_R10, columns / self->lanes);
        emit_band(self, 0, self->lanes);
        loop_end(self->code, &self->moved, &across,
                 (offsets){{[FROM] = (ptrdiff_t)self->lanes * self->job->from_column,
                            [TO] = (ptrdiff_t)(self->lanes * self->size)}});
    }
    if (rest && self->job->is_exact) /* it overlaps the band before */
        rest = least(columns, rest <= self->lanes / 2 ? self->lanes / 2 : self->lanes);
    if (rest)
        emit_band(self, columns - rest, rest);
}

void transposition_emit(x86_code *code, const transposition *job)
{
    size_t size = code->is_f64 ? sizeof(double) : sizeof(float);
    bool is_wide = job->may_be_wide && gemm_fills_wide_patch(job->rows, job->columns, size);
    size_t width = is_wide ? WIDE : WHOLE;
    x86_code own = *code;
    own.is_avx512 = is_wide;
    transposer self = {.code = &own,
                       .job = job,
                       .size = size,
                       .lanes = width / size,
                       .depth = job->rows * size < HALF ? 2 : width / 2 / size};
    if (is_wide)
        x86_set_mask(&own, UPPER_HALF_MASK,
                     x86_low_bits(WHOLE / X86_MASKED_BYTES) << WHOLE / X86_MASKED_BYTES);
    x86_copy(&own, pointers[TO], X86_R9);
    if (job->prefetches)
        x86_push(&own, FETCHED);
    emit_bands(&self);
    if (job->prefetches)
        x86_pop(&own, FETCHED);
    code->length = own.length;
}

/* The epilogue: from finished sums, still in cache, to the output in its own type and layout. */
#include "variants/gemm/vector/pack.h"

/* The bias or the addend, along one row. If it is absent or broadcast, `data` points to one
 * constant vector and `step` is 0. */
typedef struct {
    const char *data;
    ptrdiff_t step; /* from one element to the next */
} term;

SIMD_INLINE term term_along(tb_dtype type, gemm_matrix matrix, size_t row, vector *constant)
{
    *constant = (vector){0};
    if (!matrix.data)
        return (term){(const char *)constant, 0};
    const char *first = gemm_from(matrix, row, 0).data;
    if (matrix.column)
        return (term){first, matrix.column};
    store(type, constant, VECTOR(broadcast)(load(type, first, 1)[0]), LANES);
    return (term){(const char *)constant, 0};
}

SIMD_INLINE void finish_row(tb_dtype type, const gemm_epilogue *e, size_t row)
{
    vector constants[2], floor = floor_for(e->relu);
    term bias = term_along(type, e->bias, row, &constants[0]);
    term addend = term_along(type, e->addend, row, &constants[1]);
    const char *sums = gemm_from(e->sums, row, 0).data;
    char *out = gemm_from(e->out, row, 0).data;
    ptrdiff_t size = size_of(type), n = (ptrdiff_t)e->n, j = 0;

    if (e->sums.column == size_of(REAL) && e->out.column == size &&
        (size_t)bias.step <= (size_t)size && (size_t)addend.step <= (size_t)size)
        for (; j + LANES <= n; j += LANES) {
            vector value = load(REAL, sums + j * size_of(REAL), LANES) +
                           load(type, bias.data + j * bias.step, LANES) +
                           load(type, addend.data + j * addend.step, LANES);
            store(type, out + j * size, VECTOR(max)(floor, value), LANES);
        }
    for (; j < n; j += LANES) {
        size_t count = least(LANES, (size_t)(n - j));
        vector value = gather(REAL, sums + j * e->sums.column, e->sums.column, count);
        value += bias.step ? gather(type, bias.data + j * bias.step, bias.step, count)
                           : load(type, bias.data, LANES);
        value += addend.step ? gather(type, addend.data + j * addend.step, addend.step, count)
                             : load(type, addend.data, LANES);
        scatter(type, out + j * e->out.column, e->out.column, VECTOR(max)(floor, value), count);
    }
}

static void finish_rows(const gemm_epilogue *restrict e)
{
    for (size_t row = 0; row < e->m; row++)
        WITH_TYPE(e->type, finish_row, e, row);
}

/* The same work, with rows and columns exchanged. */
static gemm_epilogue transposed(const gemm_epilogue *e)
{
    gemm_epilogue t = *e;
    t.m = e->n;
    t.n = e->m;
    gemm_matrix *matrices[] = {&t.sums, &t.bias, &t.addend, &t.out};
    for (size_t i = 0; i < 4; i++)
        *matrices[i] = gemm_transposed(*matrices[i]);
    return t;
}

/* So many rows of one column of the bias or the addend, which may be absent. */
SIMD_INLINE vector column_of(tb_dtype type, gemm_matrix matrix, size_t top, size_t column,
                             size_t rows)
{
    return matrix.data ? gather(type, gemm_from(matrix, top, column).data, matrix.row, rows)
                       : (vector){0};
}

/* Transposes up to LANES rows and columns of the sums, and finishes each column as a vector. */
SIMD_INLINE void finish_square(tb_dtype type, const gemm_epilogue *e, size_t top, size_t left,
                               size_t rows)
{
    size_t columns = least(LANES, e->n - left);
    vector square[LANES], floor = floor_for(e->relu), bias = {0};
    transpose_square(REAL, (char *)square, sizeof *square,
                     gemm_transposed(gemm_from(e->sums, top, left)), columns, rows);
    SIMD_NO_UNROLL
    for (size_t j = 0; j < columns; j++) {
        if (j == 0 || e->bias.column)
            bias = column_of(type, e->bias, top, left + j, rows);
        vector value = square[j] + bias + column_of(type, e->addend, top, left + j, rows);
        scatter(type, gemm_from(e->out, top, left + j).data, e->out.row, VECTOR(max)(floor, value),
                rows);
    }
}

/* For an output that runs by columns. A square may use only part of a line of each row of the sums,
 * so a band has no more rows than stay in L1 for the next square. */
SIMD_INLINE void finish_squares(tb_dtype type, const gemm_epilogue *e)
{
    enum { BAND = 128 };
    for (size_t band = 0; band < e->m; band += BAND)
        for (size_t left = 0; left < e->n; left += LANES) {
            size_t top = band, end = least(band + BAND, e->m);
            for (; top + LANES <= end; top += LANES)
                finish_square(type, e, top, left, LANES);
            if (top < end)
                finish_square(type, e, top, left, end - top);
        }
}

/* Up to half a vector of rows are quicker to store one element at a time. */
static bool suits_squares(const gemm_epilogue *e)
{
    return e->m > LANES / 2 && e->n > 1 && e->sums.column == sizeof(real) &&
           gemm_by_columns(e->out, e->m);
}

static void finish_columns(const gemm_epilogue *restrict e)
{
    WITH_TYPE(e->type, finish_squares, e);
}

/* Whether the rows of a matrix are contiguous, and have no gaps between them. */
static bool adjoins(gemm_matrix matrix, size_t columns, size_t size)
{
    return matrix.column == (ptrdiff_t)size && matrix.row == (ptrdiff_t)(columns * size);
}

/* Whether a term is the same in every row, and is contiguous, a single value or absent. */
static bool repeats(gemm_matrix matrix, size_t size)
{
    return !matrix.data ||
           (matrix.row == 0 && (matrix.column == 0 || matrix.column == (ptrdiff_t)size));
}

static bool can_join_rows(const gemm_epilogue *e)
{
    size_t size = tb_size_of(e->type);
    return e->n <= GEMM_JOINED_COLUMNS && e->m >= GEMM_JOINED_ROWS &&
           adjoins(e->sums, e->n, sizeof(real)) && adjoins(e->out, e->n, size) && e->bias.data &&
           repeats(e->bias, size) && (repeats(e->addend, size) || adjoins(e->addend, e->n, size));
}

/* Returns the term for a group of rows. If it is one row, `room` gets a copy for each. */
static gemm_matrix for_a_group(gemm_matrix matrix, size_t bytes, void *room)
{
    if (!matrix.data || matrix.row != 0 || matrix.column == 0)
        return matrix;
    memcpy(room, matrix.data, bytes);
    for (size_t done = bytes; done < GEMM_JOINED_ROWS * bytes; done *= 2)
        memcpy((char *)room + done, room, done);
    matrix.data = room;
    return matrix;
}

/* Short rows would leave most of a vector empty, so each group of them is finished as one row. */
static void finish_joined_rows(const gemm_epilogue *e)
{
    _Alignas(vector) real rooms[2][GEMM_JOINED_ROWS * GEMM_JOINED_COLUMNS];
    size_t bytes = e->n * tb_size_of(e->type);
    gemm_epilogue groups = *e;
    groups.m = e->m / GEMM_JOINED_ROWS;
    groups.n = e->n * GEMM_JOINED_ROWS;
    groups.bias = for_a_group(e->bias, bytes, rooms[0]);
    groups.addend = for_a_group(e->addend, bytes, rooms[1]);
    gemm_matrix *matrices[] = {&groups.sums, &groups.addend, &groups.out};
    for (size_t i = 0; i < 3; i++)
        matrices[i]->row *= GEMM_JOINED_ROWS;
    finish_rows(&groups);

    for (size_t i = 0; i < 3; i++)
        if (matrices[i]->data)
            *matrices[i] = gemm_from(*matrices[i], groups.m, 0);
    groups.m = 1;
    groups.n = e->m % GEMM_JOINED_ROWS * e->n;
    finish_rows(&groups);
}

/* Adds the other parts to the first. Their rows are padded to whole vectors. */
static void add_up_parts(const gemm_epilogue *e)
{
    for (size_t part = 1; part < e->parts; part++)
        for (size_t i = 0; i < e->m; i++) {
            char *total = gemm_from(e->sums, i, 0).data, *more = total + part * e->part_stride;
            for (size_t j = 0; j < e->n * sizeof(real); j += VECTOR_BYTES)
                store(REAL, total + j, load(REAL, total + j, LANES) + load(REAL, more + j, LANES),
                      LANES);
        }
}

/* Whether sums that lie by columns, as dots scatter them, can be finished as joined rows. */
static bool can_join_columns(const gemm_epilogue *e)
{
    gemm_epilogue columns = transposed(e);
    return can_join_rows(&columns);
}

static void finish(const gemm_epilogue *e)
{
    add_up_parts(e);
    if (suits_squares(e)) {
        finish_columns(e);
    } else if (gemm_by_columns(e->sums, e->m) && can_join_columns(e)) {
        gemm_epilogue columns = transposed(e);
        finish_joined_rows(&columns);
    } else if (e->n == 1 || (e->m >= LANES && gemm_by_columns(e->sums, e->m))) {
        gemm_epilogue columns = transposed(e); /* as rows, which fill their vectors */
        finish_rows(&columns);
    } else if (can_join_rows(e)) {
        finish_joined_rows(e);
    } else {
        finish_rows(e);
    }
}

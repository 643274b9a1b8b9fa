#include "harness/ops/product_data.h"

#include <math.h>

#include "harness/base/memory.h"
#include "harness/base/random.h"
#include "harness/problem/cursor.h"

/* The chance, at most, that a misplaced factor equals the right one in every exact round. */
#define LUCK 1e-4

enum {
    LIVE_TERMS = 4,
    END_TERMS = 16, /* special values favour the first and last eight places along K */
    SMALL = 4,      /* the largest whole number in a live term */
    WIDEST = 256,   /* every type holds the whole numbers up to here */
    /* The bound grows with the number of terms, and at a large K would hide half precision. So in
     * sharp data only about this many elements of each column of B are not zero. */
    SHARP_DEPTH = 128,
};

/* The ordinary round follows the all-NaN one, to catch a kernel that keeps old values in a
 * buffer. */
enum {
    ROUND_MIXED,
    ROUND_OVERFLOW,
    ROUND_ALL_NAN,
    ROUND_ORDINARY,
    ROUND_HOLLOW_A,
    ROUND_HOLLOW_B,
    NAMED_ROUNDS
};

enum { SIDE_A, SIDE_B };

/* ---- The pairs ---- */

static bool are_coprime(size_t a, size_t b)
{
    while (b != 0) {
        size_t rest = a % b;
        a = b;
        b = rest;
    }
    return a == 1;
}

pairing pairing_of(const problem *self, const dataset *data)
{
    size_t k = self->k, live = k;
    bool is_special = data->kind == DATA_SPECIAL;
    if (data->kind == DATA_EXACT || data->kind == DATA_SUBNORMAL)
        live = LIVE_TERMS;
    else if (is_special && self->flops / 2 > data->effort)
        live = END_TERMS;
    live = live < k ? live + (k - live) % 2 : k;
    if (is_special)
        return (pairing){k, live, END_TERMS / 2 % k, 1};

    generator random = random_stream(data->seed, TB_MAX_INPUTS);
    size_t step = 1 + random_bits(&random) % k;
    while (!are_coprime(step, k))
        step--;
    return (pairing){k, live, random_bits(&random) % k, step};
}

/* The largest factor in a pair. A wider range makes it less likely that a misplaced factor equals
 * the right one. But even the sum of all positive terms must be exact in f32, which holds up to a K
 * of ten million. Past that, the mixed signs keep the partial sums small. */
static int widest_factor(const problem *self)
{
    return (int)fmin(fmax(sqrt(0x1p26 / (double)self->k), 2), WIDEST);
}

unsigned product_rounds(const problem *self, data_kind kind)
{
    switch (kind) {
    case DATA_EXACT: return (unsigned)ceil(log(1 / LUCK) / log(2 * widest_factor(self)));
    case DATA_SPECIAL: return NAMED_ROUNDS + 2; /* the extra two are mixed rounds */
    case DATA_SUBNORMAL: return 2;              /* in A, then in B */
    default: return 1;
    }
}

/* A dump has every expected value, and in a large product only exact data makes those cheap. */
data_kind product_dumped_data(const problem *self)
{
    return self->flops > 5e8 ? DATA_EXACT : DATA_PLAIN;
}

/* ---- One element ---- */

/* For the elements of A or of B. A line is a row of A, or a column of B. */
typedef struct {
    const dataset *data;
    pairing terms;
    int side, widest;
    tb_dtype dtype;
    int top_exponent; /* of the type */
    size_t lines;     /* in one matrix */
    uint64_t seed;
} recipe;

/* The same line and number always give the same generator, in whatever order they come. */
static generator generator_at(const recipe *self, size_t line, size_t number)
{
    return (generator){random_mix(self->seed + line) + number * 0xd1342543de82ef95U};
}

static generator generator_of_line(const recipe *self, size_t line)
{
    return generator_at(self, line, self->terms.depth);
}

/* No factor is 0, so that every term counts. */
static double whole_element(const recipe *self, size_t line, size_t rank)
{
    size_t live = self->terms.live;
    bool is_second = rank >= live && (rank - live) % 2;
    generator random = generator_at(self, line, rank - is_second);
    double value = random_whole(&random, rank < live ? SMALL : self->widest);
    if (rank < live && self->data->kind == DATA_EXACT)
        return fabs(value);
    return is_second && self->side == SIDE_A ? -value : value;
}

/* Both operands have zeros, for kernels that treat them specially. Each line has its own scale, to
 * catch kernels that drop small values or let large values' errors swamp small ones. A kernel that
 * declares a tolerance gets one scale for each operand. */
static double sharp_element(const recipe *self, size_t line, size_t rank)
{
    generator random = generator_at(self, line, rank), of_line = generator_of_line(self, line);
    size_t depth = self->terms.depth;
    bool is_zero = self->side == SIDE_B && depth > SHARP_DEPTH
                       ? random_bits(&random) > UINT64_MAX / depth * SHARP_DEPTH
                       : random_below(&random, 16) == 0;
    if (is_zero)
        return 0;
    int reach = self->top_exponent / 5;
    int exponent = self->data->leeway.tolerance > 0 ? (self->side == SIDE_A ? -reach : reach)
                                                    : (int)random_whole(&of_line, reach);
    return ldexp(random_real(&random), exponent);
}

/* A kernel that takes no subnormals must still take small values. */
static double tiny_value(const dataset *data, tb_dtype dtype)
{
    if (!data->leeway.normal)
        return dtype_spacing(dtype, 0);
    return dtype_of(dtype)->least_normal * (dtype == TB_F16 ? 1 : 0x1p44);
}

/* Only in a few lines, since some CPUs take a hundred times as long over a subnormal. */
static double subnormal_element(const recipe *self, size_t line, size_t rank)
{
    generator of_line = generator_of_line(self, line);
    size_t place = line % self->lines;
    bool is_tiny =
        (unsigned)self->side == self->data->round % 2 &&
        (place == 0 || place == self->lines - 1 || random_bits(&of_line) % self->lines < 4);
    return whole_element(self, line, rank) * (is_tiny ? tiny_value(self->data, self->dtype) : 1);
}

/* One term of each sum is large. It overflows, or else stays well clear of doing so. */
static double overflowing_element(const recipe *self, size_t line, size_t rank)
{
    generator of_line = generator_of_line(self, line);
    int top = self->top_exponent;
    const int exponents[] = {0, top / 2, top / 2 + 3, top};
    double value = whole_element(self, line, rank);
    return rank > 0 ? value : ldexp(copysign(1, value), exponents[random_below(&of_line, 4)]);
}

/* Zero times infinity is a NaN, which a kernel that skips zeros misses. A line of one sign with no
 * zeros keeps the infinity, which a kernel that pads with zeros turns into a NaN. */
static double mixed_element(const recipe *self, size_t line, size_t rank)
{
    enum { ONE_NAN, ONE_INFINITY, ANOTHER, ALL_NAN, ALL_INFINITY, ZEROS, POSITIVE, KINDS = 12 };
    generator of_line = generator_of_line(self, line);
    uint64_t kind = random_below(&of_line, KINDS);
    double value = whole_element(self, line, rank);
    size_t live = self->terms.live;
    if (kind == ZEROS || rank >= live)
        return kind == ZEROS ? 0 : value;

    size_t reach = live > END_TERMS && random_below(&of_line, 2) ? END_TERMS : live;
    bool is_the_one = rank == random_bits(&of_line) % reach;
    if (kind == ALL_NAN || (kind == ONE_NAN && is_the_one))
        return NAN;
    if (kind == ALL_INFINITY)
        return INFINITY;
    if (kind <= ANOTHER && is_the_one)
        return copysign(INFINITY, value);
    return kind == POSITIVE ? fabs(value) : fabs(value) == (double)SMALL ? 0 : value;
}

/* One side has nothing but zeros at the first places along K, and the other its infinities there:
 * for kernels that skip a whole row, column or block of zeros. */
static double hollow_element(const recipe *self, size_t line, size_t rank)
{
    bool is_hollow = (self->data->round == ROUND_HOLLOW_A) == (self->side == SIDE_A);
    if (rank >= END_TERMS || rank >= self->terms.live)
        return whole_element(self, line, rank);
    return is_hollow                                       ? 0
           : line % 3 == 0 && rank == line / 3 % END_TERMS ? INFINITY
                                                           : whole_element(self, line, rank);
}

static double element(const recipe *self, size_t line, size_t rank)
{
    switch (self->data->kind) {
    case DATA_EXACT: return whole_element(self, line, rank);
    case DATA_SHARP: return sharp_element(self, line, rank);
    case DATA_SUBNORMAL: return subnormal_element(self, line, rank);
    default: break;
    }
    switch (self->data->round) {
    case ROUND_OVERFLOW: return overflowing_element(self, line, rank);
    case ROUND_ALL_NAN: return NAN;
    case ROUND_ORDINARY: return whole_element(self, line, rank);
    case ROUND_HOLLOW_A:
    case ROUND_HOLLOW_B: return hollow_element(self, line, rank);
    default: return mixed_element(self, line, rank);
    }
}

/* ---- Whole operands ---- */

static void write_element(cursor *place, double value)
{
    if (isnan(value))
        dtype_store_nan(place->tensor->dtype, cursor_next(place), random_mix(place->index));
    else
        cursor_write(place, value);
}

static void fill_factor(const recipe *self, const tb_tensor *stored, bool k_is_last)
{
    const pairing *terms = &self->terms;
    size_t lines = tb_elements(stored) / terms->depth, side_by_side = k_is_last ? 1 : self->lines;
    cursor place = cursor_at(stored, 0);
    for (size_t first = 0; first < lines; first += side_by_side)
        for (size_t k = 0, rank = terms->first_rank; k < terms->depth; k++) {
            for (size_t line = first; line < first + side_by_side; line++)
                write_element(&place, element(self, line, rank));
            rank = pairing_next(terms, rank);
        }
}

static double addend_element(const dataset *data, tb_dtype dtype, generator *random)
{
    double whole = random_whole(random, SMALL);
    if (data->kind == DATA_SPECIAL && data->round == ROUND_MIXED && random_below(random, 8) == 0)
        return fabs(whole) == 1 ? NAN : whole * INFINITY;
    switch (data->kind) {
    case DATA_EXACT: return fabs(whole);
    case DATA_SPECIAL: return whole;
    case DATA_SUBNORMAL: return whole * tiny_value(data, dtype);
    default: return random_real(random);
    }
}

void product_fill(const problem *self, const dataset *data, const tb_tensor *stored,
                  bool b_is_transposed)
{
    bool is_plain = data->kind == DATA_PLAIN || data->kind == DATA_GIVEN;
    for (size_t i = 0; i < self->input_count; i++) {
        generator random = random_stream(data->seed, i);
        tb_dtype dtype = stored[i].dtype;
        if (is_plain || i > SIDE_B) {
            cursor place = cursor_at(&stored[i], 0);
            for (size_t left = tb_elements(&stored[i]); left > 0; left--)
                write_element(&place, is_plain ? random_real(&random)
                                               : addend_element(data, dtype, &random));
            continue;
        }
        recipe factor = {
            .data = data,
            .terms = pairing_of(self, data),
            .side = (int)i,
            .widest = data->kind == DATA_EXACT ? widest_factor(self) : 2,
            .dtype = dtype,
            .top_exponent = ilogb(dtype_of(dtype)->highest),
            .lines = i == SIDE_A ? self->m : self->n,
            .seed = random.state,
        };
        fill_factor(&factor, &stored[i], i == SIDE_A || b_is_transposed);
    }
}

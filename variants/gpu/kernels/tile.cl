/* A group computes TILE_M x TILE_N of the output, and each of its work-items holds ITEM_M x ITEM_N
 * of that in registers. A work-item's share is not one block but runs of RUN rows by strips of
 * CHUNK columns, spread over the tile, so that neighbours read neighbouring local memory. */
#define DOWN (TILE_M / ITEM_M)
#define ACROSS (TILE_N / ITEM_N)
#define STRIPS (ITEM_N / CHUNK)
#define RUN (ITEM_M % CHUNK == 0 ? CHUNK : ITEM_M)

/* How far a work-item's i-th row and j-th strip lie from its first. */
#define ROW(i) ((i) / RUN * (DOWN * RUN) + (i) % RUN)
#define COLUMN(j) ((j) * (ACROSS * CHUNK))

#define UNROLLED_STRIPS(i, j) UNROLLED (i, ITEM_M) UNROLLED (j, STRIPS)
#if STAGES > 1
#define EACH_STRIP UNROLLED_STRIPS
#else /* the tile waits in memory in any case, and short code builds sooner */
#define EACH_STRIP(i, j)                                                                           \
    _Pragma("unroll 1") for (int n = 0, i = 0, j = 0; n < ITEM_M * STRIPS;                         \
                             n++, i = n / STRIPS, j = n % STRIPS)
#endif

typedef struct {
    lanes at[ITEM_M][STRIPS];
} tile;

typedef struct {
    uint matrix;     /* of the batch */
    int top, left;   /* the group's tile, in the output */
    int row, column; /* the work-item's first element, in the tile */
    int slice;       /* which part of the depth it sums; only part 0 goes on to store */
} place;

FUNCTION place locate(gpu_product product)
{
    uint group = get_group_id(0), within = group % product.tiles;
    uint item = get_local_id(0) % (DOWN * ACROSS);
    /* Pairs of work-items share their columns, and pairs of pairs their rows. Local memory then
     * serves a warp's wide reads in half the cycles. */
    uint pair = DOWN % 2 == 0 && CHUNK > 1 ? 2 : 1;

    place at;
    at.matrix = group / product.tiles;
    at.top = within / product.tiles_across * TILE_M;
    at.left = within % product.tiles_across * TILE_N;
    at.row = (item / (pair * ACROSS) * pair + item % pair) * RUN;
    at.column = item / pair % ACROSS * CHUNK;
    at.slice = SLICES > 1 ? get_local_id(0) / (DOWN * ACROSS) : 0;
    return at;
}

/* Where a strip lies in a matrix of the output's shape, and how much of it is inside. */
typedef struct {
    long offset;
    int count;
} strip;

FUNCTION strip find(gpu_matrix matrix, gpu_product product, place at, int i, int j)
{
    int row = at.top + at.row + ROW(i), column = at.left + at.column + COLUMN(j);
    strip found = {matrix.start + row * matrix.row_stride + column * matrix.column_stride,
                   row < product.m && at.slice == 0 ? product.n - column : 0};
    return found;
}

/* Whether all the strips are whole and packed, so that none needs a test. This is asked of the
 * group's tile: PoCL 3.1 may send a whole group into a loop that its first work-item enters. */
FUNCTION bool is_plain(gpu_matrix matrix, gpu_product product, place at)
{
    return matrix.packed && at.top + TILE_M <= product.m && at.left + TILE_N <= product.n &&
           at.slice == 0;
}

FUNCTION void clear(tile *sums)
{
    EACH_STRIP (i, j)
        sums->at[i][j] = (lanes)(real)0;
}

/* A work-item's part in bringing a factor to local memory. */
typedef struct {
    int row, depth;
    bool exists;
} piece;

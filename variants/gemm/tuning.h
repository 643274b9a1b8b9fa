/* The planner's block sizes, thresholds and main costs, and the parameters that overrule its
 * choices. The cycle counts of single kernels are in cost.c.
 *
 * The names are BLIS's. A register tile is MR x NR, and its loop does KU steps of k a turn. A block
 * of B, KC x NC, stays in L2 while MC rows of A pass over it. (BLIS is column-major, and so has A
 * and B the other way round.) */
#ifndef VARIANTS_GEMM_TUNING_H
#define VARIANTS_GEMM_TUNING_H

#include "variants/simd/designs.h"

enum {
    /* ---- Generated register tiles; the compiled ones are in vector/real.h ---- */
    GEMM_MOST_MR = 16,          /* unless the CPU follows strides */
    GEMM_CROWDED_MR = 8,        /* where the rows compete for the ways of L1 */
    GEMM_MOST_NR = 6,           /* in vectors */
    GEMM_BEST_NR = 4,           /* with AVX-512, it beats widths that are estimated 2% quicker */
    GEMM_FETCHED_NR = 3,        /* in its place, if a Zen 5 or a Xeon prefetches down B */
    GEMM_WIDE_SUMS = 28,        /* about so many of AVX-512's registers hold sums */
    GEMM_SHALLOW_K = 24,        /* up to here a large C's stores set the pace */
    GEMM_SHALLOW_NARROW_MR = 6, /* the most rows that a tile then has with AVX2... */
    GEMM_THREE_VECTORS_K = 6,   /* ...where up to here it is three vectors wide, and beyond two */
    GEMM_SHALLOW_MR = 4,        /* its rows with AVX-512, where also: */
    GEMM_ONE_LINE_K = 16,       /* up to here it is just a cache line wide */
    GEMM_SPLIT_NR = 4,          /* or so many vectors, if each store straddles two lines */
    GEMM_ONE_ROW_K = 4,         /* up to here such a tile has one row, if C is in L2 */
    GEMM_EARLY_BIAS_K = 48,     /* up to here a generated tile adds its bias... */
    GEMM_BIAS_LEAD = 16,        /* ...so many steps before its end */
    GEMM_CROWDED_ADDEND_K = 8,  /* up to here, AVX2's tile has two rows if the addend crowds */
    GEMM_CROWDED_ADDEND_LEAD = 64, /* bytes by which it prefetches along such an addend's rows */
    GEMM_FAR_C_K = 96,             /* up to here a C beyond L2 is prefetched */
    GEMM_NEAR_C_IN_L3 = 6,         /* sixteenths; up to here, it is found in L3 in every call */
    GEMM_FETCHED_C_IN_L3 = 11,     /* or up to here for narrow tiles, which then prefetch... */
    GEMM_NEAR_C_LEAD = 256,        /* ...so many bytes ahead, along long rows */
    GEMM_FAR_A_MR = 6,             /* where A is beyond L2... */
    GEMM_HALVED_MR = 8,            /* ...unless rows of B are loaded in halves */
    GEMM_FAR_A_VECTORS = 24,       /* in a row of C, up to which such an A is prefetched */
    GEMM_FETCHING_ROWS = 4,        /* of A; up to GEMM_SHORT_MC, tiles prefetch the next task's B */
    GEMM_FETCHED_LEAD = 4096,      /* the least bytes by which such an A or B is prefetched... */
    GEMM_FETCHED_GAP = 256,        /* ...if no more bytes than this lie between its runs */
    GEMM_KU = 4,
    GEMM_UNROLLED_FMAS = 160, /* a tile with at most this many is unrolled completely */

    /* ---- Blocks ---- */
    GEMM_MC = 1024,         /* beyond here, packing B once more is lost in the noise */
    GEMM_THREADED_MC = 768, /* shorter tasks let threads of unequal speed end together */
    GEMM_SHORT_MC = 128, /* up to here, fetching the next block of B counts for more than C does */
    /* KC is the size of L1 in bytes, divided by one of these. A deeper block reads and writes C
     * less often, and a wider one copies A less often. */
    GEMM_L1_PER_KC = 64,
    GEMM_L1_PER_SHORT_KC = 192,
    GEMM_L1_PER_FOLLOWED_SHORT_KC = 96, /* for a short A, where the CPU follows many streams */
    GEMM_DEEP_PANELS_ROW = 192,         /* bytes; or narrow tiles have a block so wide... */
    GEMM_DEEPEST_KC = 1024,             /* ...and at most so deep */
    GEMM_L1_PER_PANEL = 2,     /* so a panel or block of B that is meant for L1 takes half of it */
    GEMM_PANELWISE_IN_L1 = 12, /* sixteenths; deeper panels spare a short A some passes over C */
    /* The size of a block of B, in sixteenths of L2. It is well under half, because physical pages
     * fill the cache's sets unevenly. With few rows of A it is smaller still, because the next
     * block is being prefetched beside it for much of the time. */
    GEMM_BLOCK_IN_L2 = 6,
    GEMM_SHORT_BLOCK_IN_L2 = 4,
    GEMM_PANEL_IN_L3 = 4,         /* likewise, each of the two panels of A that a team shares */
    GEMM_FETCHED_BLOCK_IN_L2 = 2, /* likewise, for generated code, which reads B in place */
    GEMM_UNBLOCKED_B_IN_L2 = 9,   /* likewise, the largest B that it takes as one block */
    GEMM_LEAST_KC = 32,           /* of generated code's blocks */
    GEMM_UNBLOCKED_K = 48, /* up to here, passes over C can cost more than blocks or streams gain */
    GEMM_DEEP_KC = 96,     /* the least for wide tiles and many rows */
    GEMM_LONE_TILE_KC = 96,      /* the most for a very deep column-major A... */
    GEMM_COLUMN_MAJOR_KC = 64,   /* ...or this, if its columns are short, or if... */
    GEMM_REVISITED_A_KC = 200,   /* ...blocks would be deeper than this... */
    GEMM_THREE_VECTORS_ROW = 96, /* ...and have more bytes in a row than one narrow tile spans */
    GEMM_THIN_KC = 8,      /* for a row or two of A: no more streams than the hardware follows */
    GEMM_FEW_ROWS_KC = 16, /* likewise, for up to GEMM_FEW_ROWS */
    GEMM_WALKED_RUN = 384, /* bytes of each row in such blocks, if whole rows overflow L1... */
    GEMM_WALKED_K = 640,   /* ...and B has at most so many rows, each of them on another page */
    GEMM_DIRECT_KC = 64,   /* the least for B read in place, which keeps loads of C rare */
    GEMM_ONE_STRIP_KC = 192,
    GEMM_STREAMED_KC = 192,      /* beyond one strip; see stretch.h for fewer rows */
    GEMM_BAND_STRIPS = 16,       /* copied, multiplied and finished together */
    GEMM_PREFETCHING_KC = 32,    /* a shallower tile is over before a prefetch arrives */
    GEMM_ALIGNING_KC = 208,      /* from here on, narrow tiles gain by packing an unaligned B... */
    GEMM_TALL_ALIGNING_KC = 144, /* ...or from here, if A is tall... */
    GEMM_CROWDED_KC = 150,       /* ...or from here, divided by the rows that crowd one set of L1 */
    GEMM_COPIED_K = 128,         /* up to here, narrow generated tiles read a copy of B from L1 */
    GEMM_TRANSPOSED_K = 2048,    /* up to here, they transpose B for a short A */
    GEMM_FAR_TRANSPOSED_K = 512, /* likewise for wide ones, if B is far */
    GEMM_TRANSPOSED_A_K = 20,    /* from here, they leave a crowded column-major A to be packed */
    GEMM_STRADDLING_ROW = 384,   /* bytes; a copy with shorter rows notices a slow last tile */
    GEMM_PEELING_KC = 48,        /* below this depth, a plan's `peels` does not pay */

    /* ---- Generated code's special ways to read B; rows and runs are in bytes ---- */
    GEMM_PANEL_ROW = 128,        /* so narrow a B is as good as packed */
    GEMM_SHORT_ROW = 512,        /* a block has the whole of such rows */
    GEMM_ORDERED_ROW = 2048,     /* the longest that are read in order */
    GEMM_ORDERED_K = 96,         /* beyond here, one row of A reads in order */
    GEMM_ORDERED_KC = 48,        /* the least, beyond GEMM_FEW_ROWS */
    GEMM_L1_PER_ROW_OF_A = 16,   /* such a block takes this part of L1 for each row of A */
    GEMM_DOWN_K = 16,            /* the least for tiles to prefetch down their columns... */
    GEMM_ONE_ROW_DOWN_K = 32,    /* ...and with one row of A... */
    GEMM_ONE_ROW_B_IN_L2 = 18,   /* ...if B takes at most so many sixteenths of L2 */
    GEMM_DOWN_KC = 128,          /* of their blocks */
    GEMM_DOWN_RUN = 1152,        /* their width, which also bounds the rules for a narrow B... */
    GEMM_NARROW_DOWN_RUN = 192,  /* ...or this, on several threads... */
    GEMM_NARROW_DOWN_K = 384,    /* ...or up to this K */
    GEMM_DOWN_MC = 384,          /* the most rows of A for narrow blocks, if one takes all of K */
    GEMM_DEEP_BLOCK_ROW = 2304,  /* the longest for blocks that fill half of L2 */
    GEMM_DOWN_LEAD = 8,          /* rows of B... */
    GEMM_PAGED_DOWN_LEAD = 12,   /* ...or so many, if each is on another page */
    GEMM_DOWN_B_IN_L2 = 48,      /* sixteenths; the largest wide B, beyond GEMM_IN_PLACE_ROWS */
    GEMM_CROWDED_DOWN_K = 40,    /* up to here, a short A goes down even a crowded B... */
    GEMM_CROWDED_DOWN_WAYS = 11, /* ...if no more of its rows than this fall in one set */
    GEMM_STRADDLED_K = 7,        /* from here, a B that straddles one set needs thin blocks */
    GEMM_ALONG_LEAD = 256,       /* of narrow tiles that prefetch along B's rows... */
    GEMM_ALONG_KC = 24,          /* ...and the depth of their blocks */
    GEMM_CROWDED_ALONG_A = 64,   /* the most elements of A for that, if B is crowded */
    GEMM_STAGED_KC = 96,         /* of deep blocks in stages... */
    GEMM_STAGED_RUN = 768,       /* ...their width... */
    GEMM_SHALLOW_STAGED_RUN = 1536, /* ...and that of the others */
    GEMM_WHOLE_STAGED_ROWS = 14,    /* of A, up to which those blocks have whole rows... */
    GEMM_WHOLE_STAGED_ROW = 7168,   /* ...if these are no longer than this... */
    GEMM_WHOLE_STAGED_KC = 24,      /* ...and then have so many */

    /* ---- Generated code on a CPU that follows strides; runs are in bytes ---- */
    GEMM_FOLLOWED_DOWN_RUN = 768, /* of each row in the blocks that several strips go down... */
    GEMM_FOLLOWED_DOWN_KC = 1024, /* ...their depth... */
    GEMM_FOLLOWED_DOWN_IN_L2 = 3, /* ...and the sixteenths that shallower ones widen to fill */
    GEMM_FOLLOWED_K = 8,          /* the least for up to three rows to prefetch B */
    GEMM_CROWDED_DOWN_LEAD = 2,   /* rows of a crowded B... */
    GEMM_SHORT_LEAD_K = 24,       /* ...though below this K, a B in one set has twice that */
    GEMM_FAR_DOWN_LEAD = 28,      /* rows of a far B */
    GEMM_NARROW_LEAD = 4096,      /* bytes of a narrow B... */
    GEMM_FAR_NARROW_LEAD = 8192,  /* ...or of a far one... */
    GEMM_NARROW_LEAD_ROWS = 32,   /* ...for at most so many rows of A */
    GEMM_FOLLOWED_B_IN_L2 = 24,   /* sixteenths; the largest B that needs no prefetches */
    GEMM_UNCUT_B_IN_L2 = 13,      /* likewise, the largest that several strips take at once */
    GEMM_FOLLOWED_RUN = 1024,     /* of each row in the plain blocks of a larger B... */
    GEMM_FOLLOWED_KC = 256,       /* ...and their depth... */
    GEMM_FAR_FOLLOWED_KC = 96,    /* ...or this, if B is far, wide and deep... */
    GEMM_FAR_FOLLOWED_ROWS = 32,  /* ...and A has at most so many rows */
    GEMM_FOLLOWED_C_RUN = 1024,   /* the least of each row of a shallow C in a task... */
    GEMM_L1_PER_SHALLOW_B = 5,    /* ...and otherwise as much as keeps B in this part of L1... */
    GEMM_L1_PER_WHOLE_ROW = 3,    /* ...or with a single step, in this part */
    GEMM_FAR_C_RUN = 8192,        /* of each row of a far C, for a short A */
    GEMM_FOLLOWED_C_MR = 8,       /* the tile for such a C, if it is prefetched... */
    GEMM_FOLLOWED_C_NR = 2,       /* ...and its vectors, as for any tall tile on such a CPU */
    GEMM_ONE_STREAM_K = 6,        /* up to here, a narrow C needs no prefetches */
    GEMM_SMALL_TILE_SUMS = 12,    /* of the tile for a C in L2... */
    GEMM_SMALL_TILE_K = 12,       /* ...up to this K... */
    GEMM_RAGGED_SMALL_TILE_K = 6, /* ...or for one in L1 with unaligned rows, up to this one */
    GEMM_MEDIUM_TILE_K = 64,      /* up to here, a tile that spans a narrow C has few rows: */
    GEMM_MEDIUM_MR = 5,           /* so many... */
    GEMM_TWO_VECTORS_MR = 7,      /* ...or so many, if it is two vectors wide */
    GEMM_LEAST_TALL_TILE_M = 10,  /* from this M, tiles over a B in L2 are tall... */
    GEMM_LEAST_TALL_TILE_K = 4,   /* ...from this K... */
    GEMM_TALL_TILE_K = 16,        /* ...up to this one */
    GEMM_TALL_STRIP_ROWS = 14,    /* up to this M, one strip of them is best even for a far B... */
    GEMM_LEAST_TALL_STRIP_K = 3,  /* ...from this K */
    GEMM_LONG_BLOCK_MR = 10,      /* of the tiles over a block of B that exceeds L1... */
    GEMM_LONG_BLOCK_K = 48,       /* ...up to this K */
    GEMM_UNFOLDED_ROWS = 8,       /* so few do not fold half a vector beside a whole one... */
    GEMM_UNFOLDED_QUARTER_ROWS = 3, /* ...and so few not even a quarter */
    GEMM_COPIED_B_IN_L1 = 12,    /* sixteenths; a task's copy of B, for a near C or a far addend */
    GEMM_UNSPREAD_ROWS = 32,     /* so many may read even an unaligned B in one set in place */
    GEMM_SPREAD_K = 160,         /* up to here, generated code may read a copy of a crowded B: */
    GEMM_ONE_SET_COPY_K = 3,     /* from this K, if B's rows fall in one set... */
    GEMM_ONE_SET_COPY_ROWS = 60, /* ...and A has more rows than this */
    GEMM_TWO_SETS_COPY_K = 7,    /* likewise if they fall in two */
    GEMM_TWO_SETS_COPY_ROWS = 96,
    GEMM_FOLLOWED_WAYS = 12, /* of L1; more rows of B than this in one set are worth a copy */

    /* ---- Generated code on a CPU that waits for L2; runs are in bytes ---- */
    GEMM_STORE_BOUND_K = 8,         /* up to here, the stores to a C beyond L1 set the pace... */
    GEMM_NEAR_B_STORE_BOUND_K = 16, /* ...or up to here, if B is in L1 */
    GEMM_LATE_IN_L2S = 4,           /* a B or C of so many times L2 keeps even deep tiles waiting */
    GEMM_LONGEST_STRIDE = 2048,     /* from here, the hardware does not follow a walk down B */
    GEMM_FETCHED_KC = 256,          /* of the blocks that full strips go down, if B is in L2 */
    GEMM_WIDE_STAGED_KC = 48,       /* of the blocks in stages, if B is deep and late... */
    GEMM_WIDE_STAGED_RUN = 3072,    /* ...and their width */
    GEMM_FETCHED_RUN = 1024,        /* of a task's rows, unless it waits for C */
    GEMM_UNALIGNED_ROWS = 24,       /* the most that read a large, deep and unaligned B from L2 */
    GEMM_UNCOPIED_ROWS = 48,        /* likewise for a shallow one */
    GEMM_ALIGNED_NARROW_ROWS = 512, /* beyond so many rows of A, even a narrow B is aligned */
    GEMM_SHORT_COPIED_K = 1024,     /* up to here, a short A has generated code over a copy of B */
    GEMM_UNROLLED_TALL_K = 16,      /* up to here, a tile of one vector's width has no loop */
    GEMM_AVX2_K = 3,                /* up to here, unaligned rows are quicker with AVX2... */
    GEMM_SHORT_ROW_AVX2_K = 6,      /* ...or up to here, if they have at most a line and a half */
    GEMM_QUARTERED_DOTS_K = 128,    /* the least for a row or two of dots to read B as streams */

    /* ---- Dots on a CPU that follows many streams ---- */
    GEMM_DOTS_RUN = 2048,        /* the least bytes of each row in a block of A */
    GEMM_DOTS_COLUMNS_IN_L1 = 8, /* of B, beside that block: four in use, and four on their way */
    GEMM_BLOCKED_DOTS_COLUMNS = 32, /* the least that pay for copying A */
    GEMM_REREAD_ROWS = 16,          /* more wait for an A that is not copied, on a Zen 5 */
    GEMM_DOTS_STREAMS_K = 128,      /* beyond here, a Zen 5's few rows read even L2 as streams... */
    GEMM_ONE_ROW_STREAMS_K = 64,    /* ...or beyond here, if there is one */
    GEMM_NARROW_LOADS_IN_L2 = 5, /* sixteenths; up to here, its lone dot product has AVX2's loads */

    /* ---- bf16 in pairs ---- */
    GEMM_PAIRED_KC = 1024,
    GEMM_SHORT_PAIRED_KC = 256, /* for longer runs of a row-major B, which count for more... */
    GEMM_SHORT_PAIRED_MC = 64,  /* ...up to so many rows of A */
    GEMM_PAIRED_DOTS_ROWS = 96, /* the most that pass over a B in place */
    GEMM_FOLDED_PAIRS_M = 16,   /* the least that pays for folding B's last panel... */
    GEMM_FOLDED_PAIRS_K = 12,   /* ...and for adding up its lanes */

    /* ---- Thresholds. Each element of B is used once for each row of A, so the rows say how much a
     * copy of B, or a better pattern of reading it, can earn ---- */
    GEMM_MEMORY_BOUND_ROWS = 2,
    /* Up to this many rows, even a constant B is left unpacked if it is larger than the caches. */
    GEMM_UNPACKED_ROWS = 8,
    GEMM_ONE_STRIP_ROWS = 6, /* one strip of tiles uses a line of B too briefly to hide its fetch */
    GEMM_TWO_STRIP_ROWS = 8, /* and two strips of four rows hardly longer */
    GEMM_FAR_STREAMED_ROWS = 4,    /* so few wait for a far B, which streams read fastest... */
    GEMM_NARROW_STREAMED_ROWS = 5, /* ...or so few, against narrow tiles */
    GEMM_FEW_ROWS = 12,            /* up to here, narrow generated tiles wait for B's streams */
    GEMM_SHALLOW_BLOCK_ROWS = 16,  /* beyond here, deep blocks or a copy beat shallow blocks */
    GEMM_STREAMED_ROWS = 20,
    GEMM_DEEP_COPY_ROWS = 24, /* beyond here, a badly crowded B is copied up to GEMM_COPIED_K */
    GEMM_DOTS_ROWS = 48,
    GEMM_FINISHED_DOTS_COLUMNS = 64,   /* the most for which dots apply the epilogue themselves */
    GEMM_JOINED_DOTS_ROWS = 96,        /* from here they leave short rows to the second pass */
    GEMM_SCATTERED_ROWS = 20,          /* the most for which they scatter C... */
    GEMM_SCATTERED_LAYER_COLUMNS = 64, /* ...and the least columns, if an epilogue follows */
    GEMM_STAGED_ROWS = 48,
    GEMM_SHALLOW_STAGED_ROWS = 64,
    GEMM_IN_PLACE_ROWS = 40,
    GEMM_GENERATED_ROWS = 80,
    GEMM_PANELWISE_ROWS = 80,
    GEMM_PANELWISE_COLUMN = 640,        /* bytes; with AVX2, the most in a column of A... */
    GEMM_PANELWISE_COPIED_COLUMN = 960, /* ...or in one of a column-major A */
    GEMM_PANELWISE_K = 64,              /* the least */
    GEMM_FOLLOWED_ROW = 2048,     /* bytes; from here, each row is a stream of its own on a Zen 5 */
    GEMM_INTERLEAVED_K = 16,      /* the least that pays for its final sums */
    GEMM_SPARE_LANE_K = 128,      /* from here, `interleaved` pays for a layer of 15 rows... */
    GEMM_FAR_SPARE_LANES_K = 256, /* ...and from here for any of 7 to 16, on far weights */
    GEMM_OUTRUNNING_K = 64,       /* the least for `interleaved` to prefetch an A that is in L2 */
    GEMM_FETCHING_COLUMNS = 5,    /* from here, its broad form does so at any K */
    GEMM_STEADY_DOTS_K = 32,      /* the least for narrow dots to read a near B as streams... */
    GEMM_STEADY_B_IN_L2 = 5,      /* ...and the least such B, in sixteenths */
    GEMM_ORDERED_DOTS_B_IN_L2 = 20, /* likewise for more rows to prefetch B in order... */
    GEMM_ORDERED_DOTS_IN_L1 = 12,   /* ...and the most that two tiles' columns then take of L1 */
    GEMM_FAR_ORDERED_COLUMN = 1536, /* bytes; the longest that a few rows fetch so from memory */
    GEMM_ONE_COLUMN_DOTS_K = 32,    /* from here, slow shuffles make dots beat `interleaved` */
    GEMM_WALKED_A_K = 768,      /* the most columns of a column-major A that a tile walks quickly */
    GEMM_FAR_DOTS_K = 512,      /* the least for which dots beat `interleaved` on a far A */
    GEMM_TILES_PACK_ROWS = 256, /* beyond here, a separate pass to pack B costs next to nothing */
    GEMM_NARROW_ROW = 256,    /* bytes; the columns of so narrow a B can be walked at any stride */
    GEMM_STREAMED_TILES = 12, /* across a row of B that is long enough for a stream */
    GEMM_FAR_STREAMED_ROW = 128,      /* likewise in a far B, for each row of A... */
    GEMM_LONE_STREAMED_ROW = 176,     /* ...or for a single one, with narrow tiles... */
    GEMM_L3_STREAMED_ROW = 400,       /* ...and if L3 may hold that B */
    GEMM_CROWDED_STREAMED_ROW = 1536, /* likewise in a crowded B that is not far */
    GEMM_OWN_STREAM_ROW = 16 << 10,   /* bytes; from here, a row in L3 is a stream by itself */
    GEMM_PACKED_A_ROWS = 64,          /* the least for which a copy of all A pays... */
    GEMM_PACKED_A_COLUMNS = 512,      /* ...and the least columns of B */
    GEMM_L2_PER_WALKED_ROW = 128,
    GEMM_L3_PER_WALKED_B = 8,
    GEMM_L3_PER_RESIDENT = 4,   /* an operand of such a part of L3 is found there in every call */
    GEMM_THIN_B_IN_L2S = 2,     /* up to here, a B is small for one strip of tiles */
    GEMM_FETCHED_IN_L2S = 3,    /* beyond here, dots prefetch B, and `interleaved` A */
    GEMM_FAR_B_IN_L2S = 8,      /* a B of so many times L2 is far, however large L3 is */
    GEMM_GENERATED_B_IN_L2 = 6, /* sixteenths; up to here, for any number of rows */
    GEMM_NEAR_COPY = 12 << 10,  /* bytes; the most of B that is transposed within L1 */
    GEMM_WIDE_COPY = 128 << 10, /* bytes; the most that is transposed with AVX-512 */
    GEMM_SMALL_A = 128 << 10,   /* bytes; the most for which estimates ignore where it comes from */
    GEMM_CACHED_A = 8 << 20,    /* or this, with five or six columns of B */
    GEMM_SHARED_B = 160 << 10,  /* bytes; the most that several threads each fetch for free */
    GEMM_MEMBER_ELEMENTS = 1 << 14, /* the fewest elements of C for a team's member */
    GEMM_SHARE_TASKS = 12, /* of generated code, for a thread: enough to even out their speeds... */
    GEMM_STOLEN_ROWS = 24, /* ...and no more than if each had a multiple of so many rows */
    GEMM_FINELY_CUT_ROW = 2048,    /* bytes; threads divide a narrower staged C by lines */
    GEMM_OVERRUN_LINES = 20,       /* that the hardware prefetches beyond a run of stores */
    GEMM_OVERRUN_ROWS = 4,         /* fewer lose less by that than by using one thread */
    GEMM_CONTESTED_ROW = 96 << 10, /* bytes; the shortest rows of C whose runs count as overruns */
    GEMM_ASCENDING_ROW = 400,      /* bytes; the shortest rows of C that tiles take upwards */
    GEMM_ASCENDING_ROWS = 384,     /* the most that they take upwards in a C beyond GEMM_KEPT_C */
    GEMM_KEPT_C = 3 << 20,      /* bytes of a thread's C that stay near: not stolen, may ascend */
    GEMM_KEPT_K = 48,           /* up to here, nothing in one of several L3s is stolen */
    GEMM_CONTENDED_PASSES = 8,  /* over a C that threads divide; from here, private sums pay */
    GEMM_GAP_ROWS = 32,         /* between two threads' buffers... */
    GEMM_LARGEST_GAP = 1 << 20, /* ...but no more bytes than this */
    GEMM_TEAM_THREADS = 4,      /* fewer save no traffic worth a barrier */
};

/* ---- Costs, in cycles of a core with two FMA units ---- */
#define GEMM_FMA_LATENCY 4
#define GEMM_CALL_CYCLES 120        /* of the compiled loops around the first tile */
#define GEMM_INTERLEAVING_CYCLES 30 /* for `interleaved` to start, and to drain its last sums */
#define GEMM_REPEATING_CYCLES 0.55  /* of a slow load that repeats its bytes to fill a vector */
#define GEMM_TRANSPOSING_CYCLES 10  /* that tiles wait for a transposition's last stores */
#define GEMM_UNSTAGING_CYCLES 60    /* of the driver and the second call, for a staged C */
#define GEMM_FOLDING_TURNS 60       /* of one FMA unit, to start and end a folded tail */
#define GEMM_SHARED_LINE_CYCLES 64  /* to take a cache line from another core */
#define GEMM_FORK_CYCLES 3000       /* to start other threads and wait for them... */
#define GEMM_QUICK_FORK_CYCLES 1200 /* ...or so many, if the CPU forks quickly... */
#define GEMM_THREAD_CYCLES 300      /* ...and for each of them besides */
#define GEMM_BARRIERS_PER_FORK 4    /* so many take as long as one */
#define GEMM_CLAIM_CYCLES 10000     /* the work that is worth a claim */
#define GEMM_STREAM_CYCLES 16       /* to start a stream afresh... */
#define GEMM_L3_STREAM_CYCLES 64    /* ...or one that waits for L3... */
#define GEMM_FAR_STREAM_CYCLES 256  /* ...or for memory */
#define GEMM_USUAL_NC 256           /* for estimates: A is read again for each block of columns */
#define GEMM_PACKING_MARGIN 1.2     /* by which packing A must beat generated code's estimate */
#define GEMM_STAGING_MARGIN 1.1     /* likewise for wide tiles that stage their C */
#define GEMM_ONE_VECTOR_MARGIN 1.5  /* or this, on a Sapphire Rapids, if B has one vector */
#define GEMM_WALKING_MARGIN 1.3     /* by which a walk across a far A is slower than its estimate */
#define GEMM_CROWDED_MARGIN 1.5     /* likewise across a crowded one */
#define GEMM_REREADING_MARGIN 1.25  /* likewise for dots that read A from L2 again and again */
#define GEMM_HALF_LINE_MARGIN 1.1   /* likewise for tiles that use half of each line of B */
#define GEMM_LEFTOVERS_MARGIN 0.75  /* the part of their estimate that dots in L1 take */
#define GEMM_L3_BYTES_A_CYCLE 16    /* from memory, for all the cores of one last-level cache */

typedef enum {
    GEMM_PACKED,    /* B is copied into L2 a block at a time, and all of A's rows pass over it */
    GEMM_DIRECT,    /* a copy would not pay, so the same tiles read B in place */
    GEMM_STREAMED,  /* A has few rows, and B is read once, row after row */
    GEMM_DOTS,      /* likewise, column after column */
    GEMM_GENERATED, /* code that is made for the shape reads B, in place if it can */
    GEMM_SHARED,    /* as packed, and the cores of one last-level cache pack panels of A together */
    GEMM_PANELWISE, /* A is short, and B is copied into L1, a panel at a time */
    GEMM_INTERLEAVED, /* B is narrow, and is copied so that a vector holds several steps of k */
    GEMM_PAIRED,      /* as packed, but bf16 stays as it is, and a lane holds two steps of k */
    GEMM_PAIRED_DOTS, /* as dots, with such lanes */
    GEMM_STRATEGIES,
} gemm_strategy;

/* The ways in which generated code reads B. */
typedef enum {
    GEMM_READS_PLAINLY,   /* whole if it stays in L2; or else each block prefetches the next */
    GEMM_READS_IN_ORDER,  /* likewise, but a block has whole rows, and usually fits L1 */
    GEMM_READS_DOWN,      /* each tile prefetches its own columns, a few rows further down */
    GEMM_READS_IN_STAGES, /* likewise, into L1, while each block prefetches the next into L2 */
    GEMM_READS_BY_PANELS, /* a block is one tile wide and as deep as B, and nothing is prefetched */
    GEMM_READS_ALONG,     /* each tile prefetches its own rows, a little further along */
    GEMM_WAYS_TO_READ,
} gemm_way_to_read;

/* Whether blocks leave all the prefetching of B to their tiles. */
static inline bool gemm_tiles_fetch_own_b(gemm_way_to_read way)
{
    return way == GEMM_READS_DOWN || way == GEMM_READS_ALONG;
}

/* 0 leaves a choice to the planner. A choice that the problem does not allow is ignored. */
typedef struct {
    size_t strategy;   /* 1 + a gemm_strategy */
    size_t transposes; /* 1 for no, 2 for yes */
    size_t mc, kc, nc, mr, nr;
    size_t splits; /* the only axis that threads share: 1 for m, 2 for n, 3 for k */
    bool cannot_generate;
    bool l2s_share_lines; /* a line that several cores read stays in the L2 of each */
    bool halves_vectors;  /* an operation on 512 bits takes two turns, and one on 256 bits one */
    bool follows_strides; /* the hardware prefetches a walk down columns, from as far as L3 */
    bool fetches_into_l1; /* while memory is busy, a prefetch into L1 is quicker than one into L2 */
    bool forks_quickly;   /* cores hand work to each other in under half a microsecond */
    bool has_several_l3s; /* or may have, though a virtual machine shows only one */
    bool waits_for_l2;    /* wide tiles need B and C prefetched into L1 */
    bool loads_slowly;    /* a wide load takes longer than an FMA, and far longer if unaligned */
    bool shuffles_slowly; /* a shuffle takes a turn of an FMA unit */
    bool repeats_slowly;  /* so may a load that repeats 16 or 32 bytes to fill a vector */
    bool pairs_quickly;   /* the instruction for pairs of bf16 takes no longer than an FMA */
} gemm_tuning;

/* Such a CPU loses nothing by reading many rows at once, or each of them in short runs. */
static inline bool gemm_follows_many_streams(const gemm_tuning *tuning)
{
    return tuning->follows_strides || tuning->waits_for_l2;
}

/* As a Sapphire Rapids does. */
static inline bool gemm_waits_only_for_l2(const gemm_tuning *tuning)
{
    return tuning->waits_for_l2 && !tuning->loads_slowly;
}

/* In the order of those fields. */
// clang-format off
#define GEMM_PARAMS {                                                                              \
    {"strategy", "1 packed, 2 direct, 3 streamed, 4 dots, 5 generated, 6 shared, 7 panelwise, "   \
     "8 interleaved, 9 paired, 10 paired dots", 0, 1, GEMM_STRATEGIES},                            \
    {"transposes", "2 computes the transposed product, and 1 does not", 0, 1, 2},                  \
    {"mc", "rows of A that pass over a packed block of B", 0, 96, 4096},                           \
    {"kc", "the depth of a block of B", 0, 4, 2048},                                               \
    {"nc", "its width", 0, 64, 4096},                                                              \
    {"mr", "rows of a generated register tile", 0, 1, GEMM_MOST_MR},                               \
    {"nr", "its width in vectors", 0, 1, GEMM_MOST_NR},                                            \
    {"splits", "the axis that threads share: 1 M, 2 N, 3 K", 0, 1, 3},                             \
}
// clang-format on

/* What the planner cannot tell from the sizes of the caches. */
static inline void gemm_describe_cpu(gemm_tuning *tuning, simd_design design)
{
#if defined(__x86_64__)
    tuning->l2s_share_lines = !__builtin_cpu_is("intel") || __builtin_cpu_is("icelake-server");
    tuning->has_several_l3s = __builtin_cpu_is("amd");
#else
    tuning->l2s_share_lines = true;
#endif
    tuning->pairs_quickly = design == SIMD_ZEN_4 || design == SIMD_ZEN_5;
    tuning->halves_vectors = design == SIMD_ZEN_4;
    tuning->follows_strides = tuning->repeats_slowly = design == SIMD_ZEN_5;
    tuning->waits_for_l2 = tuning->shuffles_slowly = simd_is_xeon(design);
    tuning->loads_slowly = design == SIMD_ICE_LAKE;
    tuning->fetches_into_l1 = tuning->forks_quickly = design == SIMD_ZEN_5 || simd_is_xeon(design);
}

static inline gemm_tuning gemm_tuning_of(const tb_call *call)
{
    size_t values[TB_MAX_PARAMS];
    for (size_t i = 0; i < TB_MAX_PARAMS; i++)
        values[i] = (size_t)call->params[i];
    gemm_tuning tuning = {values[0], values[1], values[2], values[3],
                          values[4], values[5], values[6], .splits = values[7]};
    gemm_describe_cpu(&tuning, simd_design_of(call->machine->isa));
    return tuning;
}

#endif

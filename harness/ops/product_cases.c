#include "harness/base/memory.h"
#include "harness/ops/product.h"

void product_edge_cases(text_list *cases, const char *more_layouts)
{
    /* Around the widths of vectors and register tiles; then each length past common blocks. */
    static const char all[] =
        "1x1x1 1x1x2 1x2x1 2x1x1 2x2x2 3x3x3 2x3x5 5x2x3 4x4x4 1x1x9 1x9x1 9x1x1 7x7x7 8x8x8 9x9x9 "
        "6x16x4 4x8x5 5x17x3 13x11x7 15x15x15 16x16x16 17x17x17 1x33x31 31x1x33 33x31x1 32x32x32 "
        "31x33x35 29x47x23 64x64x64 63x65x67 3x130x70 130x3x70 97x101x103 128x128x128 "
        "1x1031x523 1031x1x523 8x521x517 1031x19x21 19x4133x11 23x37x1031 7x9x4099 1x1x70001 "
        "66001x2x3 2x66001x3 2x3x1000003 256x256x256 257x263x531";
    static const char some[] = "1x1x1 5x17x3 1x67x131 67x1x131 31x33x35 7x70x1100 131x150x290";
    static const char *const dtypes[] = {"f64", "f16", "bf16"};
    static const char *const pairs[] = {"c:f", "f:c", "f:f", "step:flip"};
    static const char *const layouts[] = {"f", "step", "flip"};

    op_add_cases(cases, all, "dtype=f32");
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        op_add_cases(cases, some, "layout=%s%s", pairs[i], more_layouts);
    op_add_cases(cases, some, "layout=padded");
    op_add_cases(cases, "5x17x3 16x32x24", "layout=padded:c%s", more_layouts);
    op_add_cases(cases, "5x17x3 16x32x24", "layout=c:padded%s", more_layouts);
    op_add_cases(cases, "5x17x3 16x32x24", "layout=c:c%s:padded", more_layouts);
    for (size_t i = 0; i < COUNT_OF(dtypes); i++) {
        op_add_cases(cases, "13x19x23", "dtype=%s layout=padded", dtypes[i]);
        op_add_cases(cases, some, "dtype=%s", dtypes[i]);
        op_add_cases(cases, "1x67x131 31x33x35", "dtype=%s layout=%s%s", dtypes[i], pairs[i],
                     more_layouts);
        op_add_cases(cases, "5x17x3 37x41x600", "layout=%s", layouts[i]);
        op_add_cases(cases, "13x19x23", "dtype=%s layout=%s", dtypes[i], layouts[i]);
    }
}

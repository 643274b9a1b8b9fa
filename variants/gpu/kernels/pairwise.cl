/* As in tbench.h. */
enum { TB_EQ, TB_NE, TB_LT, TB_LE, TB_GT, TB_GE, TB_CLOSE, TB_FAR, TB_AND, TB_OR, TB_XOR,
       TB_ABS_LT, TB_ABS_LE, TB_ABS_GT, TB_ABS_GE, TB_ISINF, TB_ISNAN, TB_FINITE };

#define EACH(test)                                                                                 \
    UNROLLED (i, CHUNK) {                                                                          \
        number x = NUMBER(get_$x(left, i)), y = NUMBER(get_$x(right, i));                          \
        put_u8(&truth, i, test);                                                                   \
    }                                                                                              \
    break

FUNCTION chunk_u8 combine(chunk_$x left, chunk_$y right, gpu_walk walk)
{
    chunk_u8 truth;
    switch (PREDICATE) {
    case TB_EQ: EACH(x == y);
    case TB_NE: EACH(x != y);
    case TB_LT: EACH(x < y);
    case TB_LE: EACH(x <= y);
    case TB_GT: EACH(x > y);
    case TB_GE: EACH(x >= y);
    case TB_CLOSE: EACH(x == y || IS_WITHIN(x, y));
    case TB_FAR: EACH(IS_BEYOND(x, y));
    case TB_AND: EACH(IS_TRUE(x) && IS_TRUE(y));
    case TB_OR: EACH(IS_TRUE(x) || IS_TRUE(y));
    case TB_XOR: EACH(IS_TRUE(x) != IS_TRUE(y));
    case TB_ABS_LT: EACH(MAGNITUDE_IS(x, <, y));
    case TB_ABS_LE: EACH(MAGNITUDE_IS(x, <=, y));
    case TB_ABS_GT: EACH(MAGNITUDE_IS(x, >, y));
    case TB_ABS_GE: EACH(MAGNITUDE_IS(x, >=, y));
    case TB_ISINF: EACH(IS_INFINITE(x));
    case TB_ISNAN: EACH(IS_NAN(x));
    case TB_FINITE: EACH(!IS_INFINITE(x) && !IS_NAN(x));
    default: EACH(IS_INFINITE(x) || IS_NAN(x));
    }
    return truth;
}

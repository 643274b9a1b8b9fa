/* What the predicates ask of integers, exactly. A distance always fits the unsigned type, and the
 * host has rounded eps down into it. */
typedef register_$x number;
typedef $unsigned size;
#define NUMBER(stored) (stored)

FUNCTION size distance_between(number x, number y)
{
    return x < y ? (size)y - (size)x : (size)x - (size)y;
}

#define IS_WITHIN(x, y) (distance_between(x, y) <= (size)walk.eps.bits)
#define IS_BEYOND(x, y) (!IS_WITHIN(x, y))
#define IS_TRUE(x) (x != (number)walk.falsy.bits || !walk.has_falsy)
/* Any magnitude stands to a negative number as 1 does to 0. */
#define MAGNITUDE_IS(x, is, y) (y < 0 ? 1 is 0 : distance_between(x, 0) is (size)y)
#define IS_INFINITE(x) false
#define IS_NAN(x) false

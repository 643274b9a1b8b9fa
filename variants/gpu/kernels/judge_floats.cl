/* What the predicates ask of floats. */
typedef real number;
#define NUMBER(stored) widen_$x(stored)

#define IS_WITHIN(x, y) (fabs(x - y) <= walk.eps.$real)
#define IS_BEYOND(x, y) (fabs(x - y) > walk.eps.$real)
#define IS_TRUE(x) (x != walk.falsy.$real)
#define MAGNITUDE_IS(x, is, y) (fabs(x) is y)
#define IS_INFINITE(x) (isinf(x) != 0)
#define IS_NAN(x) (x != x)

/* The types that tensors are stored in, to and from `real`, in which arithmetic is done. */
typedef $scalar real;
typedef float f32;
#if HAS_F64
typedef double f64;
#endif
typedef ushort f16, bf16, u16;
typedef signed char i8;
typedef uchar u8;
typedef short i16;
typedef int i32;
typedef uint u32;
typedef long i64;
typedef ulong u64;

typedef uchar bytes1;
typedef ushort bytes2;
typedef uint bytes4;

#define LANE(vector, i) ((real *)&(vector))[i]
/* Only a loop that is unrolled leaves its arrays in registers. */
#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)

#define widen_f32(value) ((real)(value))
#define widen_f64(value) ((real)(value))
#define widen_f16(bits) ((real)half_to_float(bits))
#define widen_bf16(bits) ((real)as_float((uint)(bits) << 16))
#define widen_i8(value) ((real)(value))
#define widen_u8(value) ((real)(value))
#define widen_i32(value) ((real)(value))

/* The first of two steps to a half type. Rounding twice to nearest can land on a tie that was none,
 * so this truncates, and sets the last bit if that lost something. */
FUNCTION float to_odd_float(real value)
{
    float nearest = (float)value;
    if (sizeof(real) == sizeof(float) || isnan(value))
        return nearest;
    uint truncated = as_uint(nearest) - (fabs((real)nearest) > fabs(value));
    return as_float(truncated | (nearest != value));
}

FUNCTION bf16 float_to_bf16(float value)
{
    uint bits = as_uint(value);
    return isnan(value) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

FUNCTION int round_within(real value, int least, int most)
{
    return value > least ? (value < most ? (int)rint(value) : most) : least;
}

#define narrow_f32(value) ((f32)(value))
#define narrow_f64(value) ((f64)(value))
#define narrow_f16(value) float_to_half(to_odd_float(value))
#define narrow_bf16(value) float_to_bf16(to_odd_float(value))
#define narrow_i8(value) ((i8)round_within(value, -128, 127))
#define narrow_u8(value) ((u8)round_within(value, 0, 255))
#define narrow_i32(value) round_within(value, -2147483647 - 1, 2147483647)

/* Enough of OpenCL C for NVRTC to compile the other components, with no header. */
#define KERNEL extern "C" __global__ __launch_bounds__(GROUP) void
#define FUNCTION static __device__ __forceinline__
#define SHARED __shared__

#define __global
#define __local
#define restrict __restrict__
#define get_local_id(axis) threadIdx.x
#define get_group_id(axis) blockIdx.x
#define barrier(fence) __syncthreads()
#define as_float __uint_as_float
#define as_uint __float_as_uint

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

typedef uint2 bytes8;
typedef uint4 bytes16;
struct bytes32 {
    bytes16 halves[2];
};
struct bytes64 {
    bytes32 halves[2];
};

/* CHUNK numbers that arithmetic takes at once. */
struct alignas(CHUNK * sizeof($scalar)) lanes {
    $scalar at[CHUNK];

    lanes() = default;
    __device__ lanes($scalar value)
    {
        for (int i = 0; i < CHUNK; i++)
            at[i] = value;
    }
};

FUNCTION lanes operator+(lanes x, lanes y)
{
    for (int i = 0; i < CHUNK; i++)
        x.at[i] += y.at[i];
    return x;
}

FUNCTION lanes operator*(lanes x, lanes y)
{
    for (int i = 0; i < CHUNK; i++)
        x.at[i] *= y.at[i];
    return x;
}

FUNCTION float half_to_float(ushort bits)
{
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

FUNCTION ushort float_to_half(float value)
{
    ushort bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}

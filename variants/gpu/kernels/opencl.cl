/* The few things that OpenCL and CUDA spell differently, as OpenCL spells them. */
#if HAS_F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#if SHUNS_INLINING
#define FUNCTION static inline
#else
#define FUNCTION static inline __attribute__((always_inline))
#endif
#define SHARED __local

typedef uint2 bytes8;
typedef uint4 bytes16;
typedef uint8 bytes32;
typedef uint16 bytes64;

/* CHUNK numbers that arithmetic takes at once. */
typedef $vector lanes;

/* These need no cl_khr_fp16. A CPU driver's are long, and it is slow to build many copies. */
#if IS_CPU
#define CONVERSION static __attribute__((noinline))
#else
#define CONVERSION FUNCTION
#endif

CONVERSION float half_to_float(ushort bits)
{
    return vload_half(0, (const half *)&bits);
}

CONVERSION ushort float_to_half(float value)
{
    ushort bits;
    vstore_half_rte(value, 0, (half *)&bits);
    return bits;
}

/* As much of an x86-64 assembler as a matrix product needs: AVX2 with FMA, or AVX-512. */
#ifndef VARIANTS_GEMM_GENERATE_X86_H
#define VARIANTS_GEMM_GENERATE_X86_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    X86_RAX,
    X86_RCX,
    X86_RDX,
    X86_RBX,
    X86_RSI = 6,
    X86_RDI,
    X86_R8,
    X86_R9,
    X86_R10,
    X86_R11
} x86_register;

/* With no `bytes`, it only counts. */
typedef struct {
    unsigned char *bytes;
    size_t length;
    bool is_avx512, is_f64;
} x86_code;

typedef struct {
    x86_register base; /* one of the first eight */
    ptrdiff_t offset;
} x86_address;

typedef enum { X86_L1 = 1, X86_L2 = 2 } x86_cache;

enum { X86_MASKED_BYTES = 4 }; /* by each bit of a mask, whatever the type */

static inline size_t x86_low_bits(size_t count)
{
    return ((size_t)1 << count) - 1;
}

/* Vector registers go by their numbers, and widths are in bytes: 16, 32 or 64. A load or a store
 * may also have 4 or 8. AVX-512 has masks 1 to 7, and 0 stands for none. */
void x86_set_mask(x86_code *code, int mask, size_t bits);
void x86_load(x86_code *code, size_t width, int to, x86_address from, int mask);
void x86_store(x86_code *code, size_t width, x86_address to, int from, int mask);

/* AVX-512 only. To expand is to load adjacent elements into the lanes of a mask, and to compress is
 * to move those lanes together again. The other lanes become zero, unless it `merges`. */
void x86_expand(x86_code *code, size_t width, int to, x86_address from, int mask, bool merges);
void x86_compress(x86_code *code, size_t width, int vector, int mask);

/* AVX-512 only: repeats 8, 16 or 32 bytes, in a vector that is wider than that. The lanes outside a
 * mask become zero, unless it `merges`. */
void x86_repeat(x86_code *code, size_t width, int to, x86_address from, size_t bytes, int mask,
                bool merges);

/* AVX-512 only: each run of 4, 8 or 16 bytes changes places with its neighbour. */
void x86_swap(x86_code *code, size_t width, int to, int from, size_t bytes);

/* AVX2 only: the upper half of a vector of 16 or 32 bytes. A load keeps the lower half. */
void x86_load_upper(x86_code *code, size_t width, int to, x86_address from);
void x86_store_upper(x86_code *code, size_t width, x86_address to, int from);

/* AVX2 only: the lower half of `from` becomes the upper half of `to`. */
void x86_set_upper(x86_code *code, int to, int from);

/* Each 16 bytes of `to` get two f32 from the same part of x, and then two from that of y. Two bits
 * of `choice` number each of them, from the lowest on. */
void x86_shuffle(x86_code *code, size_t width, int to, int x, int y, int choice);

/* AVX-512 only: likewise, but it chooses quarters of whole vectors. */
void x86_shuffle_quarters(x86_code *code, int to, int x, int y, int choice);

void x86_broadcast(x86_code *code, size_t width, int to, x86_address from);
void x86_zero(x86_code *code, int vector);
void x86_add(x86_code *code, size_t width, int to, int other);
void x86_add_from(x86_code *code, size_t width, int to, x86_address from);
void x86_raise(x86_code *code, size_t width, int vector, int floor); /* a NaN stays */

/* to = a * b, or with `adds`, to += a * b. The form with an element in memory needs AVX-512. */
void x86_multiply(x86_code *code, size_t width, bool adds, int to, int a, int b);
void x86_multiply_element(x86_code *code, size_t width, bool adds, int to, x86_address a, int b);

void x86_prefetch(x86_code *code, x86_cache into, x86_address line);
void x86_copy(x86_code *code, x86_register to, x86_register from);
void x86_load_pointer(x86_code *code, x86_register to, x86_address from);
void x86_set_pointer(x86_code *code, x86_register to, const void *value);
void x86_push(x86_code *code, x86_register from); /* of the first eight */
void x86_pop(x86_code *code, x86_register to);
void x86_advance(x86_code *code, x86_register pointer, ptrdiff_t bytes);
size_t x86_start_loop(x86_code *code, x86_register counter, size_t count); /* returns its top */
void x86_end_loop(x86_code *code, x86_register counter, size_t top);
void x86_return_zero(x86_code *code);

#endif

/* The encodings are in volume 2 of Intel's Software Developer's Manual: VEX in 2.3, and EVEX
 * in 2.7. */
#include "variants/gemm/generate/x86.h"

static void emit(x86_code *code, size_t byte)
{
    if (code->bytes)
        code->bytes[code->length] = (unsigned char)byte;
    code->length++;
}

static void emit_32(x86_code *code, ptrdiff_t value)
{
    for (int shift = 0; shift < 32; shift += 8)
        emit(code, (size_t)value >> shift);
}

static bool fits_a_byte(ptrdiff_t value)
{
    return value >= INT8_MIN && value <= INT8_MAX;
}

/* ---- Vector instructions ---- */

enum { NO_PREFIX, PREFIX_66, PREFIX_F3, PREFIX_F2 };
enum { MAP_0F = 1, MAP_0F38, MAP_0F3A };

typedef struct {
    size_t prefix, map, opcode, width;
    bool is_wide, zeroes, broadcasts;
    int mask;
    int first, second;         /* registers */
    int third;                 /* a register, unless... */
    const x86_address *memory; /* ...this is set */
    size_t access; /* the bytes read or written there, by which EVEX scales a short offset */
} instruction;

/* The prefixes hold the high bits of register numbers inverted. */
static size_t not_bit(int number, int bit)
{
    return (size_t)(~number >> bit & 1);
}

static void emit_prefix(x86_code *code, const instruction *self)
{
    size_t registers =
        not_bit(self->first, 3) << 7 | not_bit(self->third, 4) << 6 | not_bit(self->third, 3) << 5;
    size_t operand = (size_t)self->is_wide << 7 | (size_t)(~self->second & 15) << 3 | self->prefix;
    size_t length = self->width / 32;
    if (!code->is_avx512) {
        emit(code, 0xc4);
        emit(code, registers | self->map);
        emit(code, operand | length << 2);
        return;
    }
    emit(code, 0x62);
    emit(code, registers | not_bit(self->first, 4) << 4 | self->map);
    emit(code, operand | 4);
    emit(code, (size_t)self->zeroes << 7 | length << 5 | (size_t)self->broadcasts << 4 |
                   not_bit(self->second, 4) << 3 | (size_t)self->mask);
}

static void emit_instruction(x86_code *code, instruction self)
{
    emit_prefix(code, &self);
    emit(code, self.opcode);
    size_t first = (size_t)(self.first & 7) << 3;
    if (!self.memory) {
        emit(code, 0xc0 | first | (size_t)(self.third & 7));
        return;
    }
    ptrdiff_t offset = self.memory->offset, scale = code->is_avx512 ? (ptrdiff_t)self.access : 1;
    if (offset % scale == 0 && fits_a_byte(offset / scale)) {
        emit(code, 0x40 | first | self.memory->base);
        emit(code, (size_t)(offset / scale));
    } else {
        emit(code, 0x80 | first | self.memory->base);
        emit_32(code, offset);
    }
}

static size_t element_size(const x86_code *code)
{
    return code->is_f64 ? sizeof(double) : sizeof(float);
}

/* mov eax, BITS; kmovw MASK, eax */
void x86_set_mask(x86_code *code, int mask, size_t bits)
{
    emit(code, 0xb8);
    emit_32(code, (ptrdiff_t)bits);
    emit_32(code, 0xc092f8c5 | (ptrdiff_t)mask << 27);
}

/* vmovss, vmovsd or vmovups */
static void emit_move(x86_code *code, bool is_load, size_t width, int vector, x86_address memory,
                      int mask)
{
    emit_instruction(code, (instruction){.prefix = width == 4   ? PREFIX_F3
                                                   : width == 8 ? PREFIX_F2
                                                                : NO_PREFIX,
                                         .map = MAP_0F,
                                         .opcode = is_load ? 0x10 : 0x11,
                                         .width = width,
                                         .is_wide = width == 8,
                                         .mask = mask,
                                         .zeroes = mask && is_load,
                                         .first = vector,
                                         .memory = &memory,
                                         .access = width});
}

void x86_load(x86_code *code, size_t width, int to, x86_address from, int mask)
{
    emit_move(code, true, width, to, from, mask);
}

void x86_store(x86_code *code, size_t width, x86_address to, int from, int mask)
{
    emit_move(code, false, width, from, to, mask);
}

/* vxorps */
void x86_zero(x86_code *code, int vector)
{
    emit_instruction(code, (instruction){.map = MAP_0F,
                                         .opcode = 0x57,
                                         .width = 16,
                                         .first = vector,
                                         .second = vector,
                                         .third = vector});
}

/* vexpandps. Its form that zeroes still waits for the register's old value on AMD's CPUs. */
void x86_expand(x86_code *code, size_t width, int to, x86_address from, int mask, bool merges)
{
    if (!merges)
        x86_zero(code, to);
    emit_instruction(code, (instruction){.prefix = PREFIX_66,
                                         .map = MAP_0F38,
                                         .opcode = 0x88,
                                         .width = width,
                                         .mask = mask,
                                         .first = to,
                                         .memory = &from,
                                         .access = sizeof(float)});
}

/* vcompressps */
void x86_compress(x86_code *code, size_t width, int vector, int mask)
{
    emit_instruction(code, (instruction){.prefix = PREFIX_66,
                                         .map = MAP_0F38,
                                         .opcode = 0x8a,
                                         .width = width,
                                         .zeroes = true,
                                         .mask = mask,
                                         .first = vector,
                                         .third = vector});
}

/* vbroadcastf32x2, vbroadcastf32x4 or vbroadcastf32x8 */
void x86_repeat(x86_code *code, size_t width, int to, x86_address from, size_t bytes, int mask,
                bool merges)
{
    emit_instruction(code, (instruction){.prefix = PREFIX_66,
                                         .map = MAP_0F38,
                                         .opcode = 0x19 + bytes / 16,
                                         .width = width,
                                         .zeroes = mask && !merges,
                                         .mask = mask,
                                         .first = to,
                                         .memory = &from,
                                         .access = bytes});
}

/* vpermilps, or for 16 bytes vpermpd */
void x86_swap(x86_code *code, size_t width, int to, int from, size_t bytes)
{
    emit_instruction(code, (instruction){.prefix = PREFIX_66,
                                         .map = MAP_0F3A,
                                         .opcode = bytes == 16 ? 0x01 : 0x04,
                                         .width = width,
                                         .is_wide = bytes == 16,
                                         .first = to,
                                         .third = from});
    emit(code, bytes == 4 ? 0xb1 : 0x4e);
}

/* vmovhps, or for 32 bytes vinsertf128 and vextractf128 */
static void emit_upper_move(x86_code *code, bool is_load, size_t width, int vector,
                            x86_address memory)
{
    bool is_lane = width == 32;
    emit_instruction(code, (instruction){.prefix = is_lane ? PREFIX_66 : NO_PREFIX,
                                         .map = is_lane ? MAP_0F3A : MAP_0F,
                                         .opcode = (is_lane ? 0x18U : 0x16U) + !is_load,
                                         .width = width,
                                         .first = vector,
                                         .second = is_load ? vector : 0,
                                         .memory = &memory,
                                         .access = width / 2});
    if (is_lane)
        emit(code, 1);
}

void x86_load_upper(x86_code *code, size_t width, int to, x86_address from)
{
    emit_upper_move(code, true, width, to, from);
}

void x86_store_upper(x86_code *code, size_t width, x86_address to, int from)
{
    emit_upper_move(code, false, width, from, to);
}

/* vinsertf128 */
void x86_set_upper(x86_code *code, int to, int from)
{
    emit_instruction(code, (instruction){.prefix = PREFIX_66,
                                         .map = MAP_0F3A,
                                         .opcode = 0x18,
                                         .width = 32,
                                         .first = to,
                                         .second = to,
                                         .third = from});
    emit(code, 1);
}

/* vshufps */
void x86_shuffle(x86_code *code, size_t width, int to, int x, int y, int choice)
{
    emit_instruction(
        code,
        (instruction){
            .map = MAP_0F, .opcode = 0xc6, .width = width, .first = to, .second = x, .third = y});
    emit(code, (size_t)choice);
}

/* vshuff32x4 */
void x86_shuffle_quarters(x86_code *code, int to, int x, int y, int choice)
{
    emit_instruction(code, (instruction){.prefix = PREFIX_66,
                                         .map = MAP_0F3A,
                                         .opcode = 0x23,
                                         .width = 64,
                                         .first = to,
                                         .second = x,
                                         .third = y});
    emit(code, (size_t)choice);
}

/* vbroadcastss, or vbroadcastsd, which has no form of 16 bytes. */
void x86_broadcast(x86_code *code, size_t width, int to, x86_address from)
{
    emit_instruction(code, (instruction){.prefix = PREFIX_66,
                                         .map = MAP_0F38,
                                         .opcode = code->is_f64 ? 0x19 : 0x18,
                                         .width = code->is_f64 && width < 32 ? 32 : width,
                                         .is_wide = code->is_f64 && code->is_avx512,
                                         .first = to,
                                         .memory = &from,
                                         .access = element_size(code)});
}

static void emit_arithmetic(x86_code *code, size_t opcode, size_t width, int to, int x, int y)
{
    emit_instruction(code, (instruction){.prefix = code->is_f64 ? PREFIX_66 : NO_PREFIX,
                                         .map = MAP_0F,
                                         .opcode = opcode,
                                         .width = width,
                                         .is_wide = code->is_f64,
                                         .first = to,
                                         .second = x,
                                         .third = y});
}

/* vaddps or vaddpd */
void x86_add(x86_code *code, size_t width, int to, int other)
{
    emit_arithmetic(code, 0x58, width, to, to, other);
}

void x86_add_from(x86_code *code, size_t width, int to, x86_address from)
{
    emit_instruction(code, (instruction){.prefix = code->is_f64 ? PREFIX_66 : NO_PREFIX,
                                         .map = MAP_0F,
                                         .opcode = 0x58,
                                         .width = width,
                                         .is_wide = code->is_f64,
                                         .first = to,
                                         .second = to,
                                         .memory = &from,
                                         .access = width});
}

/* vmaxps or vmaxpd, which gives its last operand if either is a NaN */
void x86_raise(x86_code *code, size_t width, int vector, int floor)
{
    emit_arithmetic(code, 0x5f, width, vector, floor, vector);
}

/* vfmadd231ps or vmulps, or their forms for f64 */
static instruction multiplication(const x86_code *code, size_t width, bool adds, int to, int b)
{
    return (instruction){.prefix = adds || code->is_f64 ? PREFIX_66 : NO_PREFIX,
                         .map = adds ? MAP_0F38 : MAP_0F,
                         .opcode = adds ? 0xb8 : 0x59,
                         .width = width,
                         .is_wide = code->is_f64,
                         .first = to,
                         .second = b};
}

void x86_multiply(x86_code *code, size_t width, bool adds, int to, int a, int b)
{
    instruction self = multiplication(code, width, adds, to, b);
    self.third = a;
    emit_instruction(code, self);
}

void x86_multiply_element(x86_code *code, size_t width, bool adds, int to, x86_address a, int b)
{
    instruction self = multiplication(code, width, adds, to, b);
    self.memory = &a;
    self.access = element_size(code);
    self.broadcasts = true;
    emit_instruction(code, self);
}

/* ---- Pointers and loops ---- */

/* prefetcht0 or prefetcht1 */
void x86_prefetch(x86_code *code, x86_cache into, x86_address line)
{
    emit(code, 0x0f);
    emit(code, 0x18);
    emit(code, 0x80 | (size_t)into << 3 | (size_t)line.base);
    emit_32(code, line.offset);
}

/* mov TO, FROM */
void x86_copy(x86_code *code, x86_register to, x86_register from)
{
    emit(code, 0x48 | (size_t)from >> 3 << 2 | (size_t)to >> 3);
    emit(code, 0x89);
    emit(code, 0xc0 | ((size_t)from & 7) << 3 | ((size_t)to & 7));
}

/* mov TO, [FROM] */
void x86_load_pointer(x86_code *code, x86_register to, x86_address from)
{
    emit(code, 0x48 | (size_t)to >> 3 << 2);
    emit(code, 0x8b);
    emit(code, 0x80 | ((size_t)to & 7) << 3 | (size_t)from.base);
    emit_32(code, from.offset);
}

/* movabs TO, VALUE */
void x86_set_pointer(x86_code *code, x86_register to, const void *value)
{
    emit(code, 0x48 | (size_t)to >> 3);
    emit(code, 0xb8 | ((size_t)to & 7));
    emit_32(code, (intptr_t)value);
    emit_32(code, (intptr_t)value >> 32);
}

void x86_push(x86_code *code, x86_register from)
{
    emit(code, 0x50 | (size_t)from);
}

void x86_pop(x86_code *code, x86_register to)
{
    emit(code, 0x58 | (size_t)to);
}

/* add POINTER, BYTES */
void x86_advance(x86_code *code, x86_register pointer, ptrdiff_t bytes)
{
    if (bytes == 0)
        return;
    emit(code, 0x48);
    emit(code, 0x81);
    emit(code, 0xc0 | (size_t)pointer);
    emit_32(code, bytes);
}

/* mov COUNTER, COUNT */
size_t x86_start_loop(x86_code *code, x86_register counter, size_t count)
{
    emit(code, 0x40 | (size_t)counter >> 3);
    emit(code, 0xb8 | ((size_t)counter & 7));
    emit_32(code, (ptrdiff_t)count);
    return code->length;
}

/* dec COUNTER; jnz TOP */
void x86_end_loop(x86_code *code, x86_register counter, size_t top)
{
    emit(code, 0x40 | (size_t)counter >> 3);
    emit(code, 0xff);
    emit(code, 0xc8 | ((size_t)counter & 7));
    emit(code, 0x0f);
    emit(code, 0x85);
    emit_32(code, (ptrdiff_t)top - (ptrdiff_t)code->length - 4);
}

/* vzeroupper; xor eax, eax; ret */
void x86_return_zero(x86_code *code)
{
    static const unsigned char bytes[] = {0xc5, 0xf8, 0x77, 0x31, 0xc0, 0xc3};
    for (size_t i = 0; i < sizeof bytes; i++)
        emit(code, bytes[i]);
}

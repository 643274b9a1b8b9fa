#include "harness/worker/convention.h"

#include <stdint.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"

#define HIDDEN __attribute__((visibility("hidden"), used))

/* Shared with the assembly below. Each callee-saved register gets a value of its own before the
 * call, and sets its bit of `convention_changed` if it holds another afterwards. */
HIDDEN any_function *convention_target;
HIDDEN uint32_t convention_changed;
void convention_stand_in(void);

typedef struct {
    const char *name;
    uint64_t mask; /* of the bits that modes_of gives */
} mode;

#if defined(__x86_64__)

static const char *const registers[] = {
    "rbx", "rbp", "r12", "r13", "r14", "r15", "the direction flag"};

__asm__(".pushsection .text\n"
        ".hidden convention_stand_in\n"
        ".globl convention_stand_in\n"
        ".type convention_stand_in, @function\n"
        "convention_stand_in:\n"
        "    .cfi_startproc\n"
        "    endbr64\n"
        "    .irp saved, rbx, rbp, r12, r13, r14, r15\n"
        "        push %\\saved\n"
        "        .cfi_adjust_cfa_offset 8\n"
        "        .cfi_rel_offset %\\saved, 0\n"
        "    .endr\n"
        "    sub $136, %rsp\n"
        "    .cfi_adjust_cfa_offset 136\n"
        "    mov $128, %r10d\n"
        "1:  mov 184(%rsp,%r10), %r11\n"
        "    mov %r11, -8(%rsp,%r10)\n"
        "    sub $8, %r10\n"
        "    jnz 1b\n"
        "    .set .Lbit, 1\n"
        "    .irp saved, rbx, rbp, r12, r13, r14, r15\n"
        "        movabs $0x5bd1e995a3c59a00 + .Lbit, %\\saved\n"
        "        .set .Lbit, 2 * .Lbit\n"
        "    .endr\n"
        "    call *convention_target(%rip)\n"
        "    .set .Lbit, 1\n"
        "    .irp saved, rbx, rbp, r12, r13, r14, r15\n"
        "        movabs $0x5bd1e995a3c59a00 + .Lbit, %r11\n"
        "        cmp %r11, %\\saved\n"
        "        je 2f\n"
        "        orl $.Lbit, convention_changed(%rip)\n"
        "2:      .set .Lbit, 2 * .Lbit\n"
        "    .endr\n"
        "    pushfq\n"
        "    pop %r11\n"
        "    test $0x400, %r11d\n"
        "    jz 3f\n"
        "    cld\n"
        "    orl $.Lbit, convention_changed(%rip)\n"
        "3:  add $136, %rsp\n"
        "    .cfi_adjust_cfa_offset -136\n"
        "    .irp saved, r15, r14, r13, r12, rbp, rbx\n"
        "        pop %\\saved\n"
        "        .cfi_adjust_cfa_offset -8\n"
        "    .endr\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".size convention_stand_in, . - convention_stand_in\n"
        ".popsection\n");

enum { FLUSHING = 0x8040 };

static const mode modes[] = {
    {"the rounding mode (in MXCSR)", 0x6000},
    {"the flush-to-zero mode (FTZ, in MXCSR)", 0x8000},
    {"the denormals-are-zero mode (DAZ, in MXCSR), which flushes subnormals,", 0x0040},
    {"the floating-point exception masks (in MXCSR)", 0x1f80},
    {"the x87 rounding mode", UINT64_C(0x0c00) << 16},
    {"the x87 control word", UINT64_C(0x033f) << 16},
    {"the x87 register stack, as MMX without emms does,", UINT64_C(0xffff) << 32},
};

static uint64_t modes_of(const fenv_t *environment)
{
    return (environment->__mxcsr & 0xffff) | (uint64_t)environment->__control_word << 16 |
           (uint64_t)environment->__tags << 32;
}

#elif defined(__aarch64__)

static const char *const registers[] = {"x19", "x20", "x21", "x22", "x23", "x24", "x25",
                                        "x26", "x27", "x28", "x29", "d8",  "d9",  "d10",
                                        "d11", "d12", "d13", "d14", "d15"};

/* The frame is 128 bytes of arguments, then x19 to x30, then d8 to d15. */
__asm__(".pushsection .text\n"
        ".macro convention_value number\n"
        "    mov x9, #0x9a00 + \\number\n"
        "    movk x9, #0x5bd1, lsl #48\n"
        ".endm\n"
        ".macro convention_note number, bit\n"
        "    convention_value \\number\n"
        "    cmp x9, x10\n"
        "    cset w9, ne\n"
        "    orr w11, w11, w9, lsl #\\bit\n"
        ".endm\n"
        ".hidden convention_stand_in\n"
        ".globl convention_stand_in\n"
        ".type convention_stand_in, %function\n"
        ".p2align 2\n"
        "convention_stand_in:\n"
        "    .cfi_startproc\n"
        "    hint #34\n" /* bti c */
        "    sub sp, sp, #288\n"
        "    .cfi_adjust_cfa_offset 288\n"
        "    .irp word, 0, 2, 4, 6, 8, 10, 12, 14\n"
        "        ldp x9, x10, [sp, #288 + 8 * \\word]\n"
        "        stp x9, x10, [sp, #8 * \\word]\n"
        "    .endr\n"
        "    .irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30\n"
        "        str x\\n, [sp, #128 + 8 * (\\n - 19)]\n"
        "        .cfi_rel_offset \\n, 128 + 8 * (\\n - 19)\n"
        "        convention_value \\n\n"
        "        mov x\\n, x9\n"
        "    .endr\n"
        "    .irp n, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "        str d\\n, [sp, #224 + 8 * (\\n - 8)]\n"
        "        convention_value \\n\n"
        "        fmov d\\n, x9\n"
        "    .endr\n"
        "    adrp x9, convention_target\n"
        "    ldr x9, [x9, :lo12:convention_target]\n"
        "    blr x9\n"
        "    adrp x12, convention_changed\n"
        "    ldr w11, [x12, :lo12:convention_changed]\n"
        "    .irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29\n"
        "        mov x10, x\\n\n"
        "        convention_note \\n, (\\n-19)\n"
        "        ldr x\\n, [sp, #128 + 8 * (\\n - 19)]\n"
        "    .endr\n"
        "    .irp n, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "        fmov x10, d\\n\n"
        "        convention_note \\n, (\\n+3)\n"
        "        ldr d\\n, [sp, #224 + 8 * (\\n - 8)]\n"
        "    .endr\n"
        "    str w11, [x12, :lo12:convention_changed]\n"
        "    ldr x30, [sp, #216]\n"
        "    add sp, sp, #288\n"
        "    .cfi_adjust_cfa_offset -288\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".size convention_stand_in, . - convention_stand_in\n"
        ".popsection\n");

enum { FLUSHING = 1 << 24 | 1 << 19 | 1 };

static const mode modes[] = {
    {"the rounding mode (in FPCR)", 3 << 22},
    {"the flush-to-zero mode (FZ, in FPCR)", FLUSHING},
    {"a floating-point mode (in FPCR)", UINT32_MAX},
};

static uint64_t modes_of(const fenv_t *environment)
{
    return environment->__fpcr;
}

#else
#error "tbench runs on x86-64 and arm64"
#endif

any_function *convention_guard(any_function *target)
{
    convention_target = target;
    return convention_stand_in;
}

bool convention_check_registers(failure *why)
{
    const char *names[COUNT_OF(registers)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(registers); i++)
        if (convention_changed >> i & 1)
            names[count++] = registers[i];
    convention_changed = 0;
    if (count == 0)
        return true;
    char *list = text_join(names, count, ", ");
    failure_set(why, "leaves %s changed, which a function must preserve (callee-saved)", list);
    free(list);
    return false;
}

bool convention_check_modes(const fenv_t *before, const fenv_t *after, bool may_flush, failure *why)
{
    uint64_t changed = (modes_of(before) ^ modes_of(after)) & ~(uint64_t)(may_flush ? FLUSHING : 0);
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        if (changed & modes[i].mask)
            return fail(why, "leaves %s changed for its caller", modes[i].name);
    return true;
}

bool convention_flushes_subnormals(const fenv_t *environment)
{
    return modes_of(environment) & FLUSHING;
}

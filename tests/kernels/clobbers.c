/* A right add in the short form, after which INSTRUCTION, a string of assembly, runs. */
#include <stddef.h>

#ifndef INSTRUCTION
#define INSTRUCTION "nop"
#endif

__attribute__((used, visibility("hidden"))) void body(size_t n, const float *x, const float *y,
                                                      float *out)
{
    for (size_t i = 0; i < n; i++)
        out[i] = x[i] + y[i];
}

__asm__(".pushsection .text\n"
        ".globl add\n"
        ".p2align 2\n"
        "add:\n"
#ifdef __x86_64__
        "    push %rax\n"
        "    call body\n"
        "    pop %rax\n"
#else
        "    str x30, [sp, #-16]!\n"
        "    bl body\n"
        "    ldr x30, [sp], #16\n"
#endif
        INSTRUCTION "\n"
        "    ret\n"
        ".popsection\n");

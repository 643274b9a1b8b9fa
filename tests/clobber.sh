#!/usr/bin/env bash
# Checks that tbench names each register and floating-point mode that a kernel leaves changed.
# Usage: clobber.sh CC TBENCH...   (the rest of the words are the command that runs tbench)
set -euo pipefail
cc=$1
shift
source=$(dirname "$0")/kernels/clobbers.c
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# expect STATUS TEXT INSTRUCTION
expect() {
    "$cc" -O1 -shared -fPIC "-DINSTRUCTION=\"$3\"" -o "$work/kernel.so" "$source"
    local said
    said=$("${tbench[@]}" --kernel "$work/kernel.so" --size 9 --json |
        jq -r '.results[] | "\(.status): \(.reason)"') || true
    [[ $said == "$1: "*"$2"* ]] || {
        echo "after '$3' it should be $1 ($2), but is: $said"
        exit 1
    }
}

tbench=("$@")
# shellcheck disable=SC2016 # the dollars are the assembler's
if [[ $("$cc" -dumpmachine) == x86_64* ]]; then
    expect ok null 'xor %r11, %r11'
    for register in rbx rbp r12 r13 r14 r15; do
        expect wrong "leaves $register changed" "xor %$register, %$register"
    done
    expect wrong 'direction flag' std
    expect wrong 'rounding mode' 'movl $(0x7f80), -4(%rsp); ldmxcsr -4(%rsp)'
    expect wrong flush-to-zero 'movl $(0x9f80), -4(%rsp); ldmxcsr -4(%rsp)'
    expect wrong denormals-are-zero 'movl $(0x1fc0), -4(%rsp); ldmxcsr -4(%rsp)'
else
    expect ok null 'mov x9, xzr; movi v16.2d, #0; mov v8.d[1], xzr'
    for register in x{19..29}; do
        expect wrong "leaves $register changed" "mov $register, xzr"
    done
    for register in d{8..15}; do
        expect wrong "leaves $register changed" "fmov $register, xzr"
    done
    expect wrong 'rounding mode' 'mov x9, #1 << 22; msr fpcr, x9'
    expect wrong flush-to-zero 'mov x9, #1 << 24; msr fpcr, x9'
fi

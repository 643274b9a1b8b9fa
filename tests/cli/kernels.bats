# Bringing a kernel: its forms, its names, and what can be amiss before it ever runs.
load common

@test "the examples run, from any directory" {
    run -0 tbench matmul --kernel "$ROOT/examples/short_form.c" --baseline naive --size 32 \
        --time 0.01 -o short.json
    holds '[.results[] | [.variant, .baseline, .threads]]
           == [["naive", "naive", 1], ["short_form", "naive", 1]]' short.json
    holds '.results[1].impl | test("-O3 -march=native -fopenmp")' short.json

    run -0 tbench check add --kernel "$ROOT/examples/full_form.c" --param chunk=7,64 \
        --threads 1,3 --size 1000,10x3:3 -o full.json
    holds '[.results[] | select(.status == "ok") | [.params, .threads]]
           == [["chunk=7", 1], ["chunk=7", 3], ["chunk=64", 1], ["chunk=64", 3]]' full.json
    holds '.results[-1].reason == "does not broadcast"' full.json
}

@test "a TVM packed function runs, and its own error comes through" {
    local kernel=(--kernel "$ROOT/examples/packed_form.c" --size 9x10x11 --json)
    run -0 --separate-stderr tbench check dense "${kernel[@]}" --packed fused_dense_add --addend full
    holds '.results[0].status == "ok"'
    passes check dense --kernel "$ROOT/examples/packed_form.c" --packed fused_dense_add --addend full
    run -1 --separate-stderr tbench check dense "${kernel[@]}" --packed fused_dense_add
    holds '.results[0].reason | test("returned -1: expected five")'
    run -1 --separate-stderr tbench check dense "${kernel[@]}" --packed fused
    holds '.results[0].reason | test("no function .fused.")'
}

@test "shared objects run in both forms" {
    tbench header >tbench.h
    cc -shared -fPIC -I. -o full.so "$ROOT/examples/full_form.c"
    cc -shared -fPIC -o short.so "$ROOT/examples/short_form.c"
    passes check add --kernel full.so --size 100
    passes check matmul --kernel short.so --size 2x3x4x5
}

@test "a kernel that does not build or load says why, and the others still run" {
    echo 'void matmul(size_t m) { oops }' >syntax.c
    echo 'void mat_mul(void) {}' >misnamed.c
    echo 'void helper(void); void matmul(void) { helper(); }' >unlinked.c
    echo 'no ELF' >text.so
    mkdir future
    tbench header | sed 's/define TB_CONTRACT 1/define TB_CONTRACT 99/' >future/tbench.h
    cp "$ROOT/examples/full_form.c" future/later.c
    cp "$ROOT/examples/full_form.c" adder.c
    run -1 tbench check matmul --size 4 -o report.json --kernel={syntax,misnamed,unlinked}.c \
        --kernel={text.so,future/later.c,adder.c,"$ROOT/examples/short_form.c"}
    holds '[.results[].status] == ["error", "error", "error", "error", "error", "error", "ok"]' report.json
    holds '[.results[].reason] | (.[0] | test("does not compile: syntax.c:1"))
           and (.[1] | test("no function .matmul.")) and (.[2] | test("undefined symbol: helper"))
           and (.[3] | test("does not load")) and (.[4] | test("version 99"))
           and (.[5] | test("variant of add"))' report.json
}

@test "across ops, a kernel runs where it belongs" {
    run -0 --separate-stderr tbench check --kernel "$ROOT/examples/full_form.c" --size 8 --json
    holds '[.results[].op] == ["add"]'
    echo '#error no' >errors.c
    run -1 tbench check add --kernel errors.c --param chunk=1 --size 8
    [[ $output == *'does not compile'* ]]
}

@test "kernels are named by their stems, or by their paths where those clash" {
    mkdir ada bo
    for file in ada/mm.c bo/mm.c solo.c naive.c; do cp "$ROOT/examples/short_form.c" "$file"; done
    run -0 --separate-stderr tbench check matmul --size 3 --json --dump saved \
        --kernel={ada/mm.c,bo/mm.c,solo.c,solo.c,naive.c} --variant naive
    holds '[.results[].variant] == ["ada/mm.c", "bo/mm.c", "solo", "solo#2", "naive.c", "naive"]'
    [[ -f saved/0/ada_mm.c.npy && -f saved/0/solo#2.npy ]]
}

@test "--cflags and CC reach the compiler as words, and run no command" {
    printf '#if WIDTH != 8\n#error no width\n#endif\n#include "%s"\n' \
        "$ROOT/examples/short_form.c" >-wide.c
    CC='cc -O1' passes check matmul --size 3 --kernel=-wide.c --cflags "'-DWIDTH=4 + 4'"
    # shellcheck disable=SC2016 # it must reach tbench unexpanded
    refused --cflags check matmul --kernel=-wide.c --cflags '$(touch planted)'
    [[ ! -e planted ]]
}

@test "a kernel built with -ffast-math does not make the judge flush subnormals" {
    echo 'void add(size_t n, float *x, float *y, float *out) {
              for (size_t i = 0; i < n; i++) out[i] = x[i] + y[i]; }' >plus.c
    passes check add --kernel plus.c --size 9001
    echo '__attribute__((constructor)) static void flush(void) {
          #ifdef __x86_64__
              __builtin_ia32_ldmxcsr(0x9fc0);
          #else
              __asm__("msr fpcr, %0" :: "r"(1UL << 24));
          #endif
          }' >>plus.c
    run -1 --separate-stderr tbench check add --kernel plus.c --size 9001 --json
    holds '[.results[] | .status, .caveats[].kind] == ["wrong", "subnormals"]'
    holds '.results[0].reason | test("-ffast-math")'
}

@test "--in-process loads a full-form kernel, for every problem" {
    passes check add --kernel "$ROOT/examples/full_form.c" --size 10,20 --in-process
    passes add --kernel "$ROOT/examples/full_form.c" --size 10 --time 0.01 --in-process
}

@test "every variant that a file registers runs, and its parameters in any letter case" {
    cat >two.c <<'END'
#include "tbench.h"
static tb_status run(tb_call *call) {
    *(float *)call->out.data = *(float *)call->in[0].data + *(float *)call->in[1].data;
    return TB_OK;
}
static tb_status idle(tb_call *call) { return TB_OK; }
static const tb_variant first = {.op = "add", .name = "first", .params = {{"BM", "", 64, 1, 99}}, .run = run};
static const tb_variant other = {.op = "sum", .name = "other", .run = idle};
static const tb_variant second = {.op = "add", .name = "second", .run = idle};
TB_REGISTER(first)
TB_REGISTER(other)
TB_REGISTER(second)
END
    run -1 --separate-stderr tbench check add --kernel two.c --size 1 --param BM=8 --param bm=16 --json
    holds '[.results[] | [.variant, .params, .status]]
           == [["two", "BM=8", "ok"], ["two", "BM=16", "ok"], ["two:second", "", "wrong"]]'
}

@test "a shared object that is rebuilt during a run is not mixed in" {
    matmuls writes_zeros
    cc -shared -fPIC -o rebuilt.so writes_zeros.c
    cat >first.c <<END
#define KERNEL replaces_itself
#include "$ROOT/tests/kernels/matmuls/product.h"
void replaces_itself(product p) {
    if (p.m == 5)
        rename("rebuilt.so", "mine.so");
    plain(p);
}
END
    cc -shared -fPIC -o mine.so first.c
    passes check matmul --kernel mine.so --size 4,5,6
    holds '(.results | length == 3) and (.warnings[0] | test("mine.so has changed"))'
    run -1 tbench check matmul --kernel mine.so --size 4
}

@test "the first release's options keep their abbreviations" {
    passes sum --va naive --a --si 4 --time 0.01
    holds '[.results[] | [.variant, (.problem | test("accumulate"))]] == [["naive", true]]'
}

@test "the frozen kernel, suite and report of the first release still work" {
    local frozen=$ROOT/tests/frozen
    passes check add --kernel "$frozen/kernel.c" --threads 2 --param chunk=5 --size 1000
    run -0 --separate-stderr tbench run "$frozen/suite.json" --json
    holds '[.results[] | [.problem, .variant, .params, .threads]]
           == '"$(jq -c '[.results[] | [.problem, .variant, .params, .threads]]' "$frozen/report.json")"
    run -0 --separate-stderr tbench report "$frozen/report.json" --json
    # jq 1.7 compares numbers as they are written, until it has computed with them.
    holds "def computed: walk(if type == \"number\" then . + 0 else . end);
           computed | contains($(jq -c '.results |= .[:3]' "$frozen/report.json") | computed)"
    holds ".results | length == $(jq '.results | length' "$frozen/report.json")"
}

@test "the frozen kernel, op file, report and tuning of release 1.1 still work" {
    local frozen=$ROOT/tests/frozen/1.1
    passes dense --weights const --act relu --size 5x7x9 --kernel "$frozen/kernel.c" --baseline naive --time 0.003
    holds '.results[] | select(.variant == "kernel") | .builds_on == "naive" and .caveats[0].declared'
    passes check "$frozen/op.c" --size 6x40 --kernel "$frozen/op.c"
    holds '.results[0].problem | test("^normalize 6x40 .*eps=0.001")'
    for report in report tuning; do
        tbench report "$frozen/$report.json" --json >again.json
        jq --slurpfile old "$frozen/$report.json" 'contains($old[0])' again.json >verdict.json
        holds . verdict.json
    done
    passes matmul --variant tiled --tuned "$frozen/tuning.json" --threads 1 --time 0.003
    holds "any(.results[]; .params == $(jq '.tuning[0].params' "$frozen/tuning.json"))"
}

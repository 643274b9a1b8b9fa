# An op that is one plain C function.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

# op NAME: writes NAME.c from standard input, after the usual headers.
op() {
    printf '#include <%s.h>\n' math stddef stdint stdio stdlib string >"$1.c"
    cat >>"$1.c"
}

scale_op() {
    op scale <<'END'
#pragma tbench size=5x40 set.by=3 flops="rows * cols"
void scale(size_t rows, size_t cols, float by, const float x[rows][cols], float y[rows][cols])
{
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < cols; j++)
            y[i][j] = by * x[i][j];
}
END
}

# scale_kernel NAME BODY
scale_kernel() {
    op "$1" <<<"void scale(size_t rows, size_t cols, float by, const float *x, float *y)
                { size_t n = rows * cols; $2 }"
}

# tells_ways_apart SEED OP...: of each op in tests/ops/, the right ways pass and the wrong ones do not.
tells_ways_apart() {
    local seed=$1 names=("${@:2}")
    [[ -z ${SANITIZED-} ]] || names=("$2")
    for name in "${names[@]}"; do
        "$ROOT/tests/ways.sh" "$TBENCH" "$ROOT/tests/ops/$name.c" --seed "$seed" >ways
        cat ways
        [[ $(wc -l <ways) -eq $(($(head -n 1 "$ROOT/tests/ops/$name.c" | wc -w) - 2)) ]]
        awk -F '\t' '$4 != ($3 == "right" ? "ok" : "wrong") { exit 1 }' ways
    done
}

# bats test_tags=slow
@test "derived bounds tell right from wrong in reductions and a scan" {
    tells_ways_apart 1 dot norm logsumexp scan
}

@test "derived bounds tell right from wrong in a transformer's ops" {
    tells_ways_apart 2 gelu softmax layernorm attention
}

@test "derived bounds tell right from wrong in stencils, a gather, an argmax and integers" {
    tells_ways_apart 3 hash heat fir gather argmax histogram quantise
}

# bats test_tags=slow
@test "the examples' kernels are right, and are timed against their definitions" {
    for name in conv2d stencil transpose; do
        passes "$ROOT/examples/$name.c" --kernel "$ROOT/examples/${name}_tuned.c" --size 19 --time 0.01
        holds ".results | map(.variant) == [\"reference\", \"${name}_tuned\"]
               and (.[1] | .op == \"$name\" and .baseline == \"reference\" and .speedup > 0 and .gbps > 0)"
    done
}

@test "sizes, scalars and flops come from the pragma, or else from the options" {
    scale_op
    passes scale.c --time 0.01
    holds '.results[0] | .size == "5x40" and .flops == 200 and .bytes == 1600 and .efficiency > 0
           and (.definition | endswith("scale.c"))'
    passes check scale.c --size 3,2x7 --set by=2,0.5 --dump out
    holds '.results | map(.size) == ["3x3", "3x3", "2x7", "2x7"]'
    "$PYTHON" -c "
import numpy as np
assert np.array_equal(np.load('out/3/expected.npy'), np.load('out/3/in0.npy') / 2)
np.save('x.npy', np.arange(6, dtype='f4').reshape(2, 3))"
    passes check scale.c --input x.npy --dump given
    "$PYTHON" -c "
import numpy as np
assert np.load('given/0/reference.npy').tolist() == [[0, 3, 6], [9, 12, 15]]"
    refused "did you mean 'by'" scale.c --set bye=1
}

# bats test_tags=slow
@test "a kernel of an op file meets guard pages, caveats and the gate" {
    scale_op
    scale_kernel right 'for (size_t i = 0; i < n; i++) y[i] = by * x[i];'
    scale_kernel overruns 'for (size_t i = 0; i <= n; i++) y[i] = by * x[i];'
    scale_kernel by_eights 'for (size_t i = 0; i < n / 8 * 8; i++) y[i] = by * x[i];'
    run -1 tbench scale.c --kernel right.c --kernel overruns.c --kernel by_eights.c --time 0.01 -o report.json
    verdict_is overruns wrong 'past the end'
    holds '.results | map([.status, (.caveats | map(.kind))]) | .[1] == ["ok", []] and .[3] == ["ok", ["sizes"]]' report.json
    run -1 tbench scale.c --kernel by_eights.c --time 0.01 --fail-slower 1000%
    passes check scale.c --kernel 'by_eights.c requires="cols % 8 == 0"' --size 3x8 --strict
}

@test "reports of an op file are charted and compared, with or without flops" {
    op copy <<<'void copy(int n, const int16_t x[n], int16_t y[n]) { memcpy(y, x, 2 * (size_t)n); }'
    tbench copy.c --size 100,200 --time 0.01 -o old.json -o old.html -o old.csv
    holds '.results | all(.gflops == null and .gbps > 0)' old.json
    grep -q '<svg' old.html
    run -1 grep -iw nan old.html old.csv
    tbench report old.json --format gbench | jq -e '.benchmarks | length > 0'
    op copy <<<'void copy(int n, const int16_t x[n], int16_t y[n]) { while (n--) y[n] = x[n] / 2; }'
    tbench copy.c --size 100,200 --time 0.01 -o new.json
    run -0 tbench compare old.json new.json
    [[ $output == *definition* ]]
}

@test "a problem costs 13 calls of the definition, however many kernels there are" {
    op counted <<END
void counted(size_t n, const float x[n], float y[n])
{
    FILE *log = fopen("$PWD/calls", "a");
    fputs("call\n", log);
    fclose(log);
    for (size_t i = 0; i < n; i++)
        y[i] = x[i] / 3;
}
END
    op one <<<'void counted(size_t n, const float *x, float *y) { while (n--) y[n] = x[n] / 3; }'
    cp one.c two.c
    passes check counted.c --kernel one.c --kernel two.c --size 50 --threads 1,2
    [[ $(wc -l <calls) -eq 13 ]]
}

@test "a definition that is at fault is told what to write" {
    while IFS='|' read -r cause source; do
        op f <<<"$source"
        refused "$cause" f.c --size 20
    done <<'END'
undeclared|void f(size_t n, const float x[n], float y[n]) { y[0] = z; }
pointer without bounds|void f(size_t n, const float *x, float y[n]) { y[0] = x[0]; }
crashes|void f(size_t n, const float x[n], float y[n]) { abort(); }
leaves its arrays|void f(size_t n, const float x[n], float y[n]) { for (size_t i = 0; i < n; i++) y[i] = x[i + 1]; }
y[0]|void f(size_t n, const float x[n], float y[n]) { for (size_t i = 1; i < n; i++) y[i] = x[i]; }
updates=y|void f(size_t n, const float x[n], float y[n]) { for (size_t i = 0; i < n; i++) y[i] += x[i]; }
no finite value|void f(size_t n, const float x[n], float y[n]) { while (n--) y[n] = sqrtf(-1 - x[n] * x[n]); }
has no output|void f(size_t n, const float x[n]) {}
which of its functions|void g(int n, float y[n]) {} void h(int n, float y[n]) {}
END
}

@test "a definition that sums in double does not demand that of a kernel" {
    op total <<<'float total(size_t n, const float x[n]) { double sum = 0; while (n--) sum += x[n]; return sum; }'
    op single <<<'float total(size_t n, const float *x) { float sum = 0; while (n--) sum += x[n]; return sum; }'
    passes check total.c --kernel single.c --size 100000
}

@test "an op that works in place starts each call from the same values" {
    op halve <<'END'
#pragma tbench updates=x
void halve(size_t n, float x[n]) { while (n--) x[n] /= 2; }
END
    op wary <<<'void halve(size_t n, float *x) { float sum = 0; while (n--) sum += fabsf(x[n] /= 2); if (sum < 1e-9F) abort(); }'
    passes halve.c --kernel wary.c --size 100 --time 0.01
}

@test "a definition that takes only the user's data, or counts on a float's size, still judges" {
    op jump <<<'void jump(size_t n, const int32_t at[n], const float x[n], float y[n]) { for (size_t i = 0; i < n; i++) y[i] = x[at[i] * 9999 % 9998]; }'
    "$PYTHON" -c "
import numpy as np
np.save('at.npy', np.array([2, 0, 1], 'i4'))
np.save('x.npy', np.array([5, 6, 7], 'f4'))"
    passes check jump.c --input at.npy --input x.npy
    holds '.warnings | any(test("--input alone"))'

    op sums <<<'void sums(size_t n, const float x[n], float y[n]) { memset(y, 0, n * 4); while (n--) y[n] += x[n] / 3; }'
    op other <<<'void sums(size_t n, const float *x, float *y) { while (n--) y[n] = x[n] / 3.01F; }'
    run -1 tbench check sums.c --variant reference --kernel other.c --size 50 -o report.json
    holds '[.results[].status] == ["ok", "wrong"]' report.json
}

@test "integers that pass through floats must be rounded as the definition does" {
    op dim <<<'void dim(size_t n, const uint8_t x[n], uint8_t y[n]) { while (n--) y[n] = x[n] * 0.299F + 0.5F; }'
    op rounds <<<'void dim(size_t n, const uint8_t *x, uint8_t *y) { while (n--) y[n] = (x[n] * 299 + 500) / 1000; }'
    op cuts <<<'void dim(size_t n, const uint8_t *x, uint8_t *y) { while (n--) y[n] = x[n] * 0.299F; }'
    run -1 tbench check dim.c --kernel rounds.c --kernel cuts.c --size 1000 -o report.json
    holds '[.results[].status] == ["ok", "wrong"]' report.json
}

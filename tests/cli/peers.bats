#!/usr/bin/env bats
# The BLAS libraries, as far as they are installed.
load common

# needs NAME: the machine has that library, and tbench finds it. `make deps` installs all but MKL and libxsmm.
needs() {
    has_library "$1" || case $1 in
        mkl | libxsmm) skip "install conda-forge's $1 and put it on LD_LIBRARY_PATH" ;;
        onednn) missing libdnnl-dev ;;
        *) missing "lib$1-dev" ;;
    esac
    run -0 --separate-stderr tbench list matmul --json
    holds ".ops[0].variants[] | select(.name == \"$1\") | .available"
}

# agrees NAME PATTERN: the library is right in every form that BLAS has, and names its version.
# The sizes are multiples of 8, since BLIS 0.9 declines some ragged ones.
agrees() {
    needs "$1"
    run -0 --separate-stderr tbench check matmul --variant "$1" --threads 2 --json \
        --size 48x32x24,1x32x24,48x1x24 --layout c,c:f,f:c:c,c:c:f
    holds ".results | length == 12 and all(.status == \"ok\" and (.impl | test(\"$2\")))"
    run -0 --separate-stderr tbench check matmul --variant "$1" --threads 2 --json \
        --size 3x16x32x24,1x16x24:3x24x32,3x16x24:1x24x32
    holds '.results | length == 3 and all(.status == "ok")'
}

@test "openblas is right and names its version and kernels" {
    agrees openblas '^OpenBLAS [0-9.]+[a-z]*, [A-Za-z]'
}

@test "blis is right and names its version and kernels" {
    agrees blis '^BLIS [0-9].*, [a-z]'
}

@test "mkl is right and names its version" {
    agrees mkl '^MKL 20[0-9.]+'
}

@test "onednn is right and names its version" {
    agrees onednn '^oneDNN [23][0-9.]+, '
}

@test "libxsmm is right and names its version" {
    needs libxsmm
    passes check matmul --variant libxsmm --size 5,101x90x80,3x16x32x24 --dtype f32,f64 --threads 1,2
    holds '.results | all(.impl | test("^libxsmm [12][.][0-9]+"))'
}

@test "libxsmm 2 is found, and takes a transposed B that is small" {
    "$PYTHON" -c "import ctypes; ctypes.CDLL('libxsmm.so.1')" 2>/dev/null && skip 'libxsmm.so.1 would come first'
    cc -shared -fPIC -o libxsmm.so.2.0.0 "$ROOT/tests/fixtures/fake_xsmm.c"
    ln -s libxsmm.so.2.0.0 libxsmm.so.2
    LD_LIBRARY_PATH=$PWD passes check matmul --variant libxsmm --size 7x5x3 --layout c,f:c,c:f,f:f --dtype f32,f64 --threads 1
    holds '.results | length == 8 and all(.impl == "libxsmm 2.0.0, fake")'
    LD_LIBRARY_PATH=$PWD run -0 --separate-stderr \
        tbench check matmul --variant libxsmm --size 2x512x512,2x513x512 --layout c:f --threads 1 --json
    holds '[.results[].status] == ["ok", "unsupported"]'
}

@test "the environment does not reach a library's threads, and one that leaves them idle is named" {
    (($(nproc) > 1)) || skip "this machine has one core"
    cat >serial.c <<'END'
#include <stdlib.h>
void cblas_sgemm(int o, int s, int t, int m, int n, int k, float x, float *a, int lda, float *b, int ldb, float y, float *c, int ldc)
{
    if (getenv("MKL_DOMAIN_NUM_THREADS") || getenv("BLIS_JC_NT"))
        abort();
    for (int i = 0; i < m * n; i++) {
        c[i] = 0;
        for (int p = 0; p < k; p++)
            c[i] += a[i / n * k + p] * b[p * n + i % n];
    }
}
END
    cc -shared -fPIC -o serial.so serial.c
    MKL_DOMAIN_NUM_THREADS=1 BLIS_JC_NT=1 passes matmul --variant cblas --library cblas=./serial.so --size 128 --threads 2 --time 0.02
    holds '.warnings | any(test("cblas used only 1 of its 2 threads"))'
}

@test "a library's epilogue is right on its own threads" {
    needs openblas
    needs blis
    passes check dense --variant openblas,blis --size 201x200x8 --addend full --act relu --threads 2
}

@test "a BLAS runs dense with its epilogue, in f64 too" {
    needs openblas
    run -0 --separate-stderr tbench check dense --variant openblas --size 9x17x33,1x17x33 --dtype f32,f64 \
        --addend none,full,row,scalar --act relu --threads 1 --json
    holds '.results | length == 16 and all(.status == "ok")'
}

@test "a BLAS declines strides that it cannot express" {
    needs openblas
    run -0 --separate-stderr tbench check matmul --variant openblas --size 8 --layout c,step,flip --threads 1 --json
    holds '[.results[].status] == ["ok", "unsupported", "unsupported"]'
}

@test "a library of the wrong kind is unavailable, and the missing function is named" {
    run -0 --separate-stderr tbench list matmul --library blis=libm.so.6 --json
    holds '.ops[0].variants[] | select(.name == "blis") | .reason | test("has no cblas_sgemm")'
}

@test "OpenBLAS on kernels older than the CPU draws a warning" {
    grep -qw avx2 /proc/cpuinfo || skip "this CPU has no AVX2"
    needs openblas
    OPENBLAS_CORETYPE=Nehalem run -0 --separate-stderr \
        tbench matmul --variant openblas --size 8 --threads 1 --time 0.01 --json
    holds '.warnings | any(test("Nehalem kernels, which are older"))'
}

# bats test_tags=no-tbench
@test "the ratios of make bench are against the best library on each problem" {
    jq -n '{results: [["fast", 1], ["unfused", 2], ["openblas", 0.5], ["blis", 0.8]] | map(
        {variant: .[0], speedup: .[1], problem: "p", size: "8x8x8", threads: 1, gflops: 0.5,
         status: "ok"}), warnings: ["blis: old kernels"]}' >report.json
    run -0 jq -r -f "$ROOT/results/ratios.jq" report.json
    [[ $output == *"| 1 | 8x8x8 | 0.5 | blis | 1.25 |"*"mean 1.25"*"Warning: blis: old kernels" ]]
}

@test "a BLIS that would read past a transposed B declines, and is not blamed" {
    needs blis
    run -0 --separate-stderr tbench check dense --variant blis --size 25x100x100,10x100x9,24x100x100 --threads 1 --json
    holds '.results | all(.status == "ok" or (.reason | test("out of bounds"))) and .[2].status == "ok"'
}

@test "MKL stays within a transposed B at the sizes where its generated kernel does not" {
    needs mkl
    passes check dense --variant mkl --size 7x3x6,10x215x146 --threads 1
}

@test "oneDNN is found under Debian 13's name for it" {
    echo 'const int *dnnl_version(void) { static const int v[] = {3, 6, 1}; return v; }' |
        cc -shared -fPIC -xc -o libdnnl.so.3.31 -
    "$PYTHON" -c "import ctypes; ctypes.CDLL('libdnnl.so.3')" 2>/dev/null && skip 'libdnnl.so.3 would come first'
    LD_LIBRARY_PATH=$PWD run -2 tbench check softmax --variant onednn --size 4
    [[ $output == *'the library has no dnnl_'* ]]
}

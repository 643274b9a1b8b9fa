# Kernels as people have them: in other languages, under other names, and with other signatures.
# shellcheck disable=SC2154 # `run` sets $stderr
load common

SIZE=(--size 5x7x9)

# product HEAD [C A B]: a C function with that head, and those expressions for the elements.
product() {
    echo "$1 { for (int i = 0; i < m; i++) for (int j = 0; j < n; j++) { double sum = 0;
          for (int p = 0; p < k; p++) sum += (double)${3:-a[i * k + p]} * ${4:-b[p * n + j]};
          ${2:-c[i * n + j] =} sum; } }"
}
PLAIN='(size_t m, size_t n, size_t k, const float *a, const float *b, float *c)'

@test "function= and call= reach a kernel, from its text, an option or a pragma" {
    product "void other$PLAIN" >named.c
    product 'static void gemm(float *c, float *a, float *b, int k, int n, int m)' >odd.c
    { echo '#pragma tbench call="gemm(c, a, b, k, n, m)" name=told' && cat odd.c; } >pragma.c
    passes check matmul "${SIZE[@]}" --kernel 'named.c function=other' --kernel pragma.c
    holds '[.results[].variant] == ["named", "told"]'
    passes check matmul "${SIZE[@]}" --kernel odd.c --call 'gemm(c, a, b, k, n, m)'
    run -1 tbench check matmul "${SIZE[@]}" --kernel 'pragma.c call="gemm(c, b, a, k, n, m)"'
    passes check --size 5 --kernel 'named.c function=other'
    holds '[.results[].op] == ["matmul"]'
    run -1 tbench check matmul "${SIZE[@]}" --kernel named.c
    [[ $output == *function=* ]]
}

@test "a column-major kernel in f64 that adds into C is judged as it is, and requires= has its sizes" {
    product 'void dgemm(int m, int n, int k, double *a, double *b, double *c)' \
        'c[j * m + i] +=' 'a[p * m + i]' 'b[j * k + p]' >d.c
    passes check matmul "${SIZE[@]}" --kernel 'd.c function=dgemm dtype=f64 order=column output=added requires=m==7'
    holds '.results[0].dtype == "f64"'
    passes check matmul "${SIZE[@]}" --kernel d.c --function dgemm --dtype f64 --order column --output added
    run -1 tbench check matmul "${SIZE[@]}" --kernel d.c --function dgemm --dtype f64 --order column -o report.json
    run -1 bash -c "$(jq -r '.results[0].reproduce' report.json)"
    run -1 tbench check matmul "${SIZE[@]}" --kernel 'd.c call="dgemm(m, n, k, a, b, c)"'
    [[ $output == *dtype=* ]]
    refused 'order=column is not for dense' dense --kernel 'd.c order=column'
}

@test "C++ needs no extern C, and a header can be the kernel" {
    command -v c++ >/dev/null || missing g++
    product "void matmul$PLAIN" >plain.cpp
    product 'template <class T> void times(int m, int n, int k, T *a, T *b, T *c)' >Generic
    passes check matmul "${SIZE[@]}" --kernel plain.cpp --kernel 'Generic call="times(m, n, k, a, b, c)"'
}

@test "Fortran is called by reference, in a module or not, or as C if it says so" {
    command -v gfortran >/dev/null || missing gfortran
    local body='real :: a(m, k), b(k, n), c(m, n)
        do j = 1, n; do i = 1, m; c(i, j) = sum(a(i, :) * b(:, j)); end do; end do
        end subroutine'
    printf 'subroutine matmul(m, n, k, a, b, c) ! no bind(c)\n%s\n' "$body" >classic.f90
    printf 'module Mine\ncontains\nsubroutine mm(a, b, c, m, n, k)\n%s\nend module\n' "$body" >inside.f90
    printf 'subroutine mm(m, n, k, a, b, c) bind(c)\ninteger(8), value :: m, n, k\n%s\n' "$body" >bound.f90
    passes check matmul "${SIZE[@]}" --order column --kernel classic.f90 \
        --kernel 'inside.f90 call="mm(a, b, c, m, n, k)"' --kernel 'bound.f90 function=mm'
}

@test "assembly, more files, a library and a shared object all link" {
    product "void matmul$PLAIN" >plain.c
    cc -include stddef.h -O1 -fPIC -S -o made.s plain.c
    product "void inner$PLAIN" >inner.c
    cc -include stddef.h -shared -fPIC -Wl,-soname,libinner.so.1 -o libinner.so.1 inner.c
    ln -s libinner.so.1 libinner.so
    cc -include stddef.h -fPIC -S -o inner.S inner.c
    echo "void inner$PLAIN; void matmul$PLAIN { inner(m, n, k, a, b, c); }" >outer.c
    passes check matmul "${SIZE[@]}" --kernel made.s --kernel 'outer.c with=[io]*er.c' --kernel 'outer.c with=inner.S' \
        --kernel "outer.c flags='-L. -linner -Wl,-rpath,$PWD'" --kernel 'libinner.so call="inner(m, n, k, a, b, c)"'
    passes check matmul "${SIZE[@]}" --kernel outer.c --cflags "-O1 -Wl,--as-needed -L. -linner -Wl,-rpath,$PWD"
    refused 'with=absent.c' matmul --kernel 'outer.c with=absent.c'
}

@test "--kernel takes several files, or a folder with keys for each" {
    mkdir 'my class'
    product "void other$PLAIN" | tee 'my class/b10.c' 'my class/b9.c' >'my class/notes.txt'
    passes check matmul "${SIZE[@]}" --kernel 'my class function=other'
    holds '[.results[].variant] == ["b9", "b10"]'
    passes check --kernel 'my class/b10.c' 'my class/b9.c' matmul "${SIZE[@]}" --function other
    holds '[.results[].variant] == ["b10", "b9"]'
}

@test "--cflags warns of what it has dropped, and flags= is for one kernel and adds" {
    product "void matmul$PLAIN" >k.c
    passes check matmul "${SIZE[@]}" --kernel k.c --cflags -DTILE=32
    holds '.warnings | any(test("without optimisation.*flags="))'
    passes check matmul "${SIZE[@]}" --kernel k.c --cflags -O1 --kernel k.c --cflags -O2
    holds '.warnings | any(test("only the last --cflags.*flags="))'
    passes check matmul "${SIZE[@]}" --kernel 'k.c flags=-O1' --kernel 'k.c flags=-DX cc=clang'
    holds '.warnings == [] and (.results[0].impl | endswith("-fopenmp -O1")) and (.results[1].impl | test("clang.*-DX$"))'
    echo '{"runs": [{"op": "matmul", "define": "X=1"}]}' >suite.json
    refused 'names no code' run suite.json
}

@test "a kernel of an op file can be in C++ or Fortran" {
    command -v c++ >/dev/null || missing g++
    echo 'float total(int n, float by, const float x[n]) { float s = 0; while (n--) s += by * x[n]; return s; }' >total.c
    echo 'float add_up(const float *x, const float *end) { float s = 0; while (x < end) s += *x++; return s; }' >mine.cc
    command -v gfortran >/dev/null || missing gfortran
    printf 'subroutine total(n, by, x, answer)\nreal :: x(n)\nanswer = by * sum(x)\nend\n' >theirs.f90
    passes check total.c --set by=3 --size 50 --kernel 'mine.cc call="by * add_up(x, x + n)"' --kernel theirs.f90
}

@test "cblas runs any library that has cblas_sgemm" {
    product 'void cblas_sgemm(int o, int s, int t, int m, int n, int k, float x, float *a, int lda, float *b, int ldb,
             float y, float *c, int ldc)' >mini.c
    cc -shared -fPIC -o mini.so mini.c
    passes check matmul --variant cblas --library cblas=./mini.so --size 5x7x9,1x7x9
    run -2 tbench check matmul --variant cblas --library cblas=./mini.so --size 5 --dtype f64
    [[ $output == *cblas_dgemm* ]]
}

@test "--packed takes TVM's current convention, by its symbol or by its behaviour" {
    passes check add --size 33 --packed current --kernel "$ROOT/tests/kernels/packed_current.c" \
        --kernel "$ROOT/tests/kernels/packed_current.c flags=-Dcurrent=__tvm_ffi_current"
    run -1 tbench check add --size 33 --dtype f64 --packed current --kernel "$ROOT/tests/kernels/packed_current.c"
    [[ $output == *'TypeError: not f32'* ]]
}

@test "--dump saves the assembly and the remarks, and under perf the object outlives the run" {
    echo 'void add(size_t n, const float *x, const float *y, float *out) { for (size_t i = 0; i < n; i++) out[i] = x[i] + y[i]; }' >mine.c
    mkdir temporary
    TMPDIR=$PWD/temporary PERF_BUILDID_DIR=anything passes check add --size 9 --kernel mine.c --dump out
    grep -q '^add:' out/0/mine.s
    grep -qi vectorized out/0/mine.remarks
    [[ $(find temporary -type f -printf %f) == mine.so ]]
    passes check add --kernel mine.c --dump battery
    grep -q '^add:' battery/0/mine.s
    sed -i 's/for (/for (volatile int again = 0; again < TIMES; again++) &/; 1i #ifndef TIMES\n#define TIMES 50\n#endif' mine.c
    passes tune add --size 9 --kernel mine.c -D TIMES=9,1 --budget 20s --time 0.01 --dump tuned
    grep -q '^add:' tuned/0/mine_TIMES=1_threads=1.s
    run -1 cmp -s tuned/0/mine{,_TIMES=1_threads=1}.s
}

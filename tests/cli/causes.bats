# A failure's cause is named where an experiment shows it, and never otherwise.
load common

# names_no_cause VARIANT: its reason has none of the phrases that a cause begins with.
names_no_cause() {
    holds "[.results[] | select(.variant == \"$1\")] | last | debug
           | .status != \"ok\" and (.reason | test(\"; (it|its|this|the) |stack\") | not)" report.json
}

@test "a kernel's idea of the product is named, in a battery and on a cube" {
    matmuls column_major transposed_{a,b} accumulates column_major_and_accumulates unset_heap
    for size in --seed=1 --size=32; do
        run -1 tbench check matmul "${KERNELS[@]}" "$size" -o report.json
        verdict_is column_major wrong 'is column-major.*columns .see order=column.$'
        verdict_is transposed_a wrong 'has A transposed'
        verdict_is transposed_b wrong 'has B transposed'
        verdict_is accumulates wrong 'adds into the output'
        [[ -n ${SANITIZED-} ]] || verdict_is unset_heap wrong 'from malloc before setting' # ASan's malloc
    done
    verdict_is column_major_and_accumulates wrong 'is column-major.*zeroed first'
}

@test "another signature is named, and one that only looks different is not blamed" {
    local loops='for (int i = 0; i < m * n; i++) { c[i] = 0;
        for (int q = 0; q < k; q++) c[i] += a[i / n * k + q] * b[q * n + i % n]; }'
    echo "void matmul(float *a, float *b, float *c, int m, int n, int k) { $loops }" >pointers_first.c
    echo "void matmul(int m, int n, int k, double *a, double *b, double *c) { $loops }" >doubles.c
    echo "void matmul(int n, float *a, float *b, float *c) { int m = n, k = n; $loops }" >one_size.c
    echo "void matmul(int m, int n, int k, float a[m][k], float b[k][n], float c[m][n]) { c[0][0] = 1; }" >arrays.c
    matmuls sizes_as_m_k_n
    run -1 tbench check matmul --kernel={pointers_first,doubles,one_size,arrays,sizes_as_m_k_n}.c \
        --size 4x6x9 -o report.json
    holds '.results[:3] | all(.reason | test("another signature than `void matmul.size_t m"))' report.json
    names_no_cause arrays
    verdict_is sizes_as_m_k_n wrong 'sizes as m, k, n'
}

@test "a function with a C++ name is told to be extern \"C\"" {
    echo 'void f(void) __asm__("_Z6matmulmmmPKfS0_Pf"); void f(void) {}' >mangled.c
    run -1 tbench check matmul --kernel mangled.c --size 2 -o report.json
    verdict_is mangled error 'extern .C.'
}

@test "a kernel that is right on one thread hears so, and a race is not called history" {
    matmuls races drops_spare_rows one_wrong
    run -1 tbench check matmul "${KERNELS[@]}" --threads 2 -o report.json
    verdict_is races wrong 'right on one thread, .*: a race$'
    verdict_is drops_spare_rows wrong 'right on one thread, .*what each thread does$'
    names_no_cause one_wrong
}

@test "a race that shows only at another size is no mere caveat" {
    matmuls races_on_one_row
    run -1 tbench matmul "${KERNELS[@]}" --threads 2 --size 8 --time 0.01 -o report.json
    verdict_is races_on_one_row wrong 'a race$'
}

@test "only a stack that has overflowed is said to have" {
    [[ -z ${SANITIZED-} ]] || skip 'ASan has its own handling of threads that overflow'
    ulimit -S -s 8192
    matmuls overflows_its_stack overflows_a_threads_stack overruns_a_static_buffer
    run -1 tbench check matmul "${KERNELS[@]}" --size 4 -o report.json
    verdict_is overflows_its_stack crashed 'the stack has overflowed'
    verdict_is overflows_a_threads_stack crashed 'stack of one of its threads has overflowed'
    verdict_is overruns_a_static_buffer crashed 'a stray access, away from the operands$'
}

@test "a kill, and a failure that does not come back, are not put down to earlier calls" {
    matmuls killed_from_outside fails_once
    run -1 tbench check matmul "${KERNELS[@]}" -o report.json
    verdict_is killed_from_outside crashed 'SIGKILL [^;]*$'
    verdict_is fails_once wrong 'passed when it was tried again$'
}

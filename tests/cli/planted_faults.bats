# Kernels that are wrong on purpose, one mistake at a time.
load common

KERNELS=$ROOT/tests/kernels

# missed OP FAULT: prints the fault, unless the kernel is found wrong with it.
missed() {
    FAULT=$2 "$TBENCH" check "$1" --kernel faulty.so --in-process --json >"$2.json" 2>/dev/null
    [[ $? -eq 1 ]] && holds 'any(.results[]; .status == "wrong")' "$2.json" >/dev/null || echo "$2"
}

# catches OP FILE...: the first file's kernel passes as it is, and is wrong with each fault in them.
catches() {
    local op=$1
    shift
    [[ -z ${SANITIZED-} ]] || skip 'dozens of batteries take too long under sanitizers'
    "${CC:-cc}" -O2 -shared -fPIC -I"$ROOT" -o faulty.so "$KERNELS/$1" -lm
    passes check "$op" --kernel faulty.so

    (cd "$KERNELS" && grep -oh 'FAULT("[^"]*' "$@") | cut -d '"' -f 2 | sort -u >faults
    export TBENCH
    export -f missed holds
    run -0 xargs -a faults -n 1 -P 2 bash -c 'missed "$@"' bash "$op"
    echo "not caught: $output"
    [[ -z $output && $(find . -name '*.json' | wc -l) -ge 10 ]]
}

@test "add's edge cases catch every planted fault" {
    catches add elementwise/add.c elementwise/narrow.h
}

@test "sum's edge cases catch every planted fault" {
    catches sum elementwise/sum.c elementwise/narrow.h
}

@test "pairwise's edge cases catch every planted fault" {
    catches pairwise elementwise/pairwise.c
}

@test "softmax's edge cases catch every planted fault" {
    catches softmax transformer/softmax.c
}

@test "rmsnorm's edge cases catch every planted fault" {
    catches rmsnorm transformer/rmsnorm.c
}

@test "attention's edge cases catch every planted fault" {
    catches attention transformer/attention.c
}

@test "qmatmul's edge cases catch every planted fault" {
    catches qmatmul qmatmul.c
}

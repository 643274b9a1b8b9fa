# Kernels for add, sum and pairwise that are wrong on purpose, one mistake at a time.
load common

KERNELS=$ROOT/tests/kernels/elementwise

# catches OP FILE...: the op's kernel passes as it is, and is wrong with each fault in the files.
catches() {
    local op=$1 fault missed=()
    shift
    "${CC:-cc}" -O2 -shared -fPIC -I"$ROOT" -o faulty.so "$KERNELS/$op.c" -lm
    tbench check "$op" --kernel faulty.so

    local faults
    mapfile -t faults < <(cd "$KERNELS" && grep -oh 'FAULT("[^"]*' "$@" | cut -d '"' -f 2)
    [[ ${#faults[@]} -gt 10 ]]
    for fault in "${faults[@]}"; do
        FAULT=$fault run --separate-stderr "$TBENCH" check "$op" --kernel faulty.so --json
        [[ $status -eq 1 ]] && holds 'any(.results[]; .status == "wrong")' || missed+=("$fault")
    done
    echo "not caught: ${missed[*]}"
    [[ ${#missed[@]} -eq 0 ]]
}

@test "add's edge cases catch every planted fault" {
    catches add add.c narrow.h
}

@test "sum's edge cases catch every planted fault" {
    catches sum sum.c narrow.h
}

@test "pairwise's edge cases catch every planted fault" {
    catches pairwise pairwise.c
}

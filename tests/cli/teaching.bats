#!/usr/bin/env bats
# The ladder, `tbench explain`, `tbench template` and `tbench grade`.
load common

@test "each step names an earlier one that it builds on, and has its gain over it" {
    passes matmul --size 24 --time 0.002 --variant naive,unroll,transpose,reorder,openmp,pthreads,tiled,simd,registers,packed,parallel,fast
    # shellcheck disable=SC2016 # jq's variables
    holds '.results | map(.variant) as $names | to_entries | .[0].value.builds_on == null and
           all(.[1:][]; .key as $place | .value | .builds_on as $parent | ($names | index($parent)) < $place and .gain > 0)'
    holds '.results[] | select(.variant == "unroll") | .gain == .speedup and .gflops_low <= .gflops'
}

@test "explain gives the steps, or one's idea, source and experiment" {
    run -0 tbench explain matmul
    [[ $output == *"packed "*"registers"* ]]
    run -0 tbench explain MatMul Tiled
    [[ $output == *"builds on reorder"*"j0 += tile"*"--param tile="* ]]
    refused "did you mean 'packed'" explain matmul paked
}

@test "each op's template is right" {
    for op in matmul dense add sum pairwise softmax rmsnorm attention "$ROOT/examples/transpose.c"; do
        tbench template "$op" >mine.c
        passes check "$op" --kernel mine.c --size 7 --cflags -O1
    done
}

@test "grade ranks what passes, and gives each other submission its cause" {
    mkdir -p class/ada
    tbench template matmul >class/ada/mine.c
    printf '/* Runs matmul. */\nint\nmain (void) { return 0; }\n' >class/ada/driver.c
    sed 's/float sum = 0;/for (volatile int wait = 0; wait < 3000; wait++) {} &/' class/ada/mine.c >'class/slow one.c'
    { echo '#pragma tbench requires="n % 2 == 0" tolerance=9' && sed 's/j < n;/j < n \/ 2 * 2;/' class/ada/mine.c; } >class/even.c
    echo 'not C' >class/broken.c
    echo 'print(1)' >class/script.py
    echo notes >class/README.md
    run -1 tbench grade matmul class --size 8 --time 0.01 --requires 'm * n * k <= 4096' --cflags -O1 -o grades.json -o grades.csv -o grades.html
    [[ $output == *"2 of 5 submissions passed. ada is the fastest."* ]]
    holds '.results | map({(.variant): [.status, .rank]}) | add == {ada: ["ok", 1], "slow one": ["ok", 2],
           even: ["wrong", null], broken: ["error", null], script: ["error", null]}' grades.json
    [[ $(cut -d, -f1,2 grades.csv | head -3 | xargs) == "rank,variant 1,ada 2,slow one" ]]
    grep -q 'slow one</td>' grades.html
    refused "No such file" grade matmul nobody
}

@test "a stored run is repeated, without the code that it names" {
    tbench template add >mine.c
    passes add --size 8,24 --variant naive,fast --kernel mine.c --cflags -O1 --baseline fast --cache cold --seed 7 --time 0.002 -o first.json
    echo '#error it was loaded' >mine.c
    passes run first.json
    holds '(.results | map([.size, .variant, .baseline, .cache]) | sort) == [["24", "fast", "fast", "cold"],
           ["24", "naive", "fast", "cold"], ["8", "fast", "fast", "cold"], ["8", "naive", "fast", "cold"]]'
    holds '.run.seed == "7" and any(.warnings[]; test("mine is not built in"))'
}

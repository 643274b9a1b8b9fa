#!/usr/bin/env bats
# `fast`'s parameters and special paths, and `strassen`. tests/unit/gemm_planner.c has the planner's.
load common

@test "fast's choices are parameters, which show only when they are set" {
    passes check matmul --variant fast --size 37x70x45 --threads 2 --param strategy=0,1,2,3,6,7 --param kc=0,16
    holds '.results | .[0].params == "" and (map(select(.params == "strategy=6 kc=16").impl) | .[0] | test("shared, .*x15 on"))'
    refused "from 1 to 10" matmul --variant fast --param strategy=11
}

@test "fast is right for every width that it can interleave, also where steps of K overlap" {
    passes check matmul --variant fast --size "$(echo 21x{1..12}x37 | tr ' ' ,)" --param strategy=8 --param kc=0,16
    holds '.results | length == 24 and all(.impl | startswith("avx512") == test("interleaved"))'
}

@test "strassen is right on ragged blocks, and declares what it gives up" {
    passes check matmul --variant strassen --size 1,3x2x5,2x13x70x9,131x259x531 --param levels=1,2 --param kc=128 --param overlaps=1,2 --threads 1,3,4
    holds '.results | all(.caveats | map([.kind, .declared]) == [["special-values", true], ["subnormals", true], ["accuracy", true]])'
}

@test "a descriptor can declare a tolerance, but not in a submission" {
    tbench template sum | sed 's/\.run = run/.run = run, .features = TB_CAVEATS, .caveats.tolerance = 0.25/' >loose.c
    passes check sum --kernel loose.c --size 9
    holds '.results[0].caveats[0].detail == "tolerance=0.25"'
    passes grade sum loose.c --size 9 --time 0.002 --requires 'n < 100'
    holds '.results[0].caveats | map(.kind) == ["sizes"]'
}

@test "add is right with gaps in every operand, beyond the caches" {
    HWLOC_SYNTHETIC='l3:1(size=65536) core:2 pu:1' passes check add --variant fast --size 70x100,5000,50x5x3 --layout step --threads 2
    holds '.results | all(.impl | test("lines") | not)'
}

@test "add goes by elements for gaps in the output or both inputs, but only beyond the caches" {
    export HWLOC_SYNTHETIC='l3:1(size=65536) core:2 pu:1'
    for layout in c:c:step step:step:c; do
        passes check add --variant fast --size 70x100,1000x7,20x30 --layout $layout --threads 2
        holds '[.results[].impl | test("lines")] == [false, false, true]'
    done
}

@test "add does not take column-major operands for ones with gaps" {
    HWLOC_SYNTHETIC='l3:1(size=65536) core:2 pu:1' passes check add --variant fast --size 70x100 --layout f
    holds '.results | all(.impl | test("lines"))'
}

@test "timed operands lie on the nodes of the threads" {
    (($(nproc) > 1)) || skip "this machine has one core"
    HWLOC_SYNTHETIC='numa:2 core:1 pu:1' passes add --variant fast --size 100 --threads 1,2 --time 0.002
    holds '.results | map(.memory_nodes) == [1, 2]'
}

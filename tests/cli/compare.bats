#!/usr/bin/env bats
# `tbench compare`.
load common
load reports

@test "rows get a ratio, an interval and a verdict" {
    made_up --variants 4 >old.json
    jq 'def by($f): (.seconds, .seconds_low, .seconds_high, .samples[]) *= $f;
        .results |= [(.[0] | by(0.5)), (.[1] | by(2)), (.[2] | by(1.001)),
                     (.[3] | by(1.01) | .seconds_low /= 1.5)]' old.json >new.json
    run -0 --separate-stderr tbench compare old.json new.json --json
    holds '.rows | map(.verdict) == ["faster", "slower", "same", "inconclusive"]'
    holds '.rows[0] | .speedup == 2 and .speedup_low < 2 and .speedup_high > 2'
    run -0 tbench compare old.json new.json
    [[ $output == *"new over old"*"2.00x"*"faster"* ]]
    run -0 tbench compare old.json new.json --format csv -o out.md -o out.svg
    [[ ${#lines[@]} -eq 5 && -s out.svg ]]
    grep -q '| faster |' out.md
}

@test "the geometric mean covers matched rows only, and the others are listed" {
    made_up --variants 4 >old.json
    slowed 4 old.json | jq --slurpfile old old.json '
        .results |= [$old[0].results[0], .[1], (.[2] | .variant = "other")]' >new.json
    run -0 --separate-stderr tbench compare old.json new.json --json
    holds '.runs[1] | .matched == 2 and (.geomean - 0.5 | fabs) < 1e-9'
    holds '.rows | map(.verdict) == ["same", "slower", "missing", "missing", "new"]'
}

@test "--fail-slower exits with 3, and a row that turned wrong with 1" {
    made_up >old.json
    slowed 1.2 old.json >slow.json
    run -0 tbench compare old.json slow.json
    run -3 tbench compare old.json slow.json --fail-slower 5%
    run -0 tbench compare old.json slow.json --fail-slower 25%
    run -0 tbench compare slow.json old.json --fail-slower 5%
    jq '.results[0] |= (.status = "wrong" | .reason = "off by one")' slow.json >wrong.json
    run -1 tbench compare old.json wrong.json --fail-slower 5%
    [[ $output == *"now wrong: off by one"* ]]
    run -0 tbench compare wrong.json wrong.json
    run -0 tbench compare wrong.json old.json
}

@test "a gate with nothing to compare does not pass" {
    made_up >old.json
    jq '.results[].problem = "matmul 1x1x1"' old.json >other.json
    refused "no result was timed in both" compare old.json other.json --fail-slower 5%
    refused "two reports" compare old.json
    refused "gbench" compare old.json old.json --format gbench
}

@test "a machine that slowed down is not blamed on the code" {
    made_up >old.json
    slowed 1.6 old.json |
        jq '.results[] |= ((.probe_gflops, .probe_gflops_low, .probe_gflops_high) /= 1.6)' >busy.json
    run -0 --separate-stderr tbench compare old.json busy.json --fail-slower 5% --json
    holds '.rows | length > 0 and all(.verdict == "inconclusive")'
    slowed 2 busy.json >worse.json
    run -3 tbench compare old.json worse.json --fail-slower 5%
}

@test "neither are disturbed samples, nor waits for the core" {
    made_up --samples 100 >old.json
    jq '.results[] |= ((.seconds, .seconds_low, .seconds_high, .samples[20:][]) *= 1.5)' \
        old.json >fitful.json
    run -0 tbench compare old.json fitful.json --fail-slower 5%
    slowed 2 old.json >slow.json
    jq '.results[].preempted = 0.5' slow.json >crowded.json
    run -0 tbench compare old.json crowded.json --fail-slower 5%
    run -3 tbench compare old.json slow.json --fail-slower 5%
    slowed 2 crowded.json >worse.json
    run -3 tbench compare crowded.json worse.json --fail-slower 5%
}

@test "what differs between the runs comes before the rows" {
    made_up >old.json
    jq '.tbench.compiler = "clang 19" | .results[1].impl = "OpenBLAS 9"' old.json >new.json
    run -0 tbench compare old.json new.json
    [[ $output == *"gcc 12"*"clang 19"*"OpenBLAS 9"*"matmul 32x32x32"* && $output != *"-O3"* ]]
}

@test "other machines show their roofline shares, and --all-cores joins their widest runs" {
    made_up --threads 1,2 >small.json
    made_up --threads 1,64 --host beta | jq '.machine.cpu = "Big CPU"' >big.json
    run -0 tbench compare small.json big.json
    [[ $output == *"36%, 36%"*"2, 64"* && $output != *"missing"* ]]
    run -0 --separate-stderr tbench compare small.json big.json --all-cores --json
    holds '.rows | length == 2 and all(.baseline_threads == 2 and .threads == 64 and .speedup > 19)'
}

@test "between machines the answer comes first, with its causes and the runs' warnings" {
    made_up --threads 1,2 >small.json
    made_up --threads 1,8 --host beta >even.json
    slowed 0.5 even.json | jq '.machine.cpu = "Big CPU" | .machine.ceilings[].gflops *= 1.6
                               | .warnings = ["the machine was busy"]' >big.json
    run -0 tbench compare small.json big.json
    [[ ${lines[0]} == *"On equal threads, beta is 2.00x as fast as alpha"* ]]
    [[ $output == *"beta is 6.50x"*"warning in beta: the machine was busy"*"matmul 32x32x32"* ]]
    run -0 tbench compare big.json small.json
    [[ ${lines[0]} == *"beta is 2.00x as fast as alpha"* ]]
    run -0 --separate-stderr tbench compare small.json big.json --json
    holds '[.limits[], .widest.limits[] | [.name, (.one_core, .more_cores, .rest | . * 100 | round)]]
           == [["arithmetic", 160, 100, 125], ["arithmetic", 160, 400, 102]]'
}

@test "a library's two versions are kept apart between machines" {
    made_up | jq '.results[1].impl = "OpenBLAS 0.3.21, Zen"' >old.json
    jq '.results[1] |= (.impl = "OpenBLAS 0.3.30, Zen" | (.seconds, .seconds_low, .seconds_high) *= 4)' old.json >upgraded.json
    jq '.machine.host = "beta"' upgraded.json >other.json
    run -0 --separate-stderr tbench compare old.json other.json --json
    holds '(.runs[1] | .matched == 1 and .geomean == 1) and (.rows | map(.versions_differ)) == [false, true]'
    run -0 --separate-stderr tbench compare old.json upgraded.json --json
    holds '.runs[1].matched == 2 and .variants[1].name == "unroll (OpenBLAS 0.3.30 vs OpenBLAS 0.3.21)"'
    run -3 tbench compare old.json other.json --fail-slower 5%
}

@test "the gate feels a neighbour that slows loads and stores, and says when it cannot tell" {
    made_up | jq '.results[] += {probe_gbps: 90, probe_gbps_low: 89, probe_gbps_high: 91}' >old.json
    slowed 1.5 old.json >slow.json
    jq '.results[] |= ((.probe_gbps, .probe_gbps_low, .probe_gbps_high) /= 1.5)' slow.json >busy.json
    run -3 tbench compare old.json slow.json --fail-slower 5%
    run -0 tbench compare old.json busy.json --fail-slower 5%
    [[ $output == *"The gate at 5%: could not tell."* ]]
    run -0 --separate-stderr tbench compare slow.json old.json --fail-slower 5% --json
    holds '.gate == "pass"'
}

@test "of many runs, no fastest is named on threads that they do not share" {
    made_up --threads 2 >base.json
    made_up --threads 4 | jq '[range(4) as $i | .run.label = "run\($i)"]' >others.json
    run -0 tbench compare base.json others.json
    [[ $output == *"With the most threads that each ran, the fastest of 5 runs is run0"* && $output != *"On equal threads"* ]]
}

@test "a repeated problem joins its repeat" {
    made_up --variants 1 | jq '.results += .results' >old.json
    run -0 --separate-stderr tbench compare old.json old.json --json
    holds '.rows | map(.verdict) == ["same", "same"]'
}

@test "the slow node among like machines is pointed out" {
    for host in a b c d; do made_up --host $host >$host.json; done
    slowed 1.4 a.json >lagging.json
    run -0 --separate-stderr tbench compare lagging.json b.json c.json d.json --json
    holds '.nodes | map(select(.slow).host) == ["a"]'
    run -0 tbench compare a.json b.json c.json d.json
    [[ $output == *"matmul 32x32x32"* && $output != *"slow node"* ]]
}

@test "shards count as one run, and a slow node among them shows by its probe" {
    mkdir old new
    for i in 0 1 2; do
        made_up --sizes 3 --host node$i |
            jq ".run.shard = \"$i/3\" | .results |= .[2 * $i:2 * $i + 2]" | tee new/$i.json >old/$i.json
    done
    run -0 --separate-stderr tbench compare old/*.json new/*.json --json
    holds '(.runs | map(.run)) == ["old", "new"] and .runs[1].matched == 6'
    run -0 tbench compare old/[12].json new/*.json
    [[ $output == *"old is incomplete: it has 2 of its 3 shards"* ]]
    jq '.results[].probe_gflops = 60' old/1.json >new/1.json
    run -0 --separate-stderr tbench compare new/*.json --json
    holds '.nodes | map(select(.slow) | [.host, .basis]) == [["node1", "probe"]]'
}

@test "warnings about different files are not merged" {
    for number in 1 2; do
        jq ".warnings = [\"k$number.c has changed\"]" "$ROOT/tests/frozen/report.json" >"$number.json"
    done
    run -0 tbench compare 1.json 2.json
    [[ $output == *k1.c*k2.c* ]]
}

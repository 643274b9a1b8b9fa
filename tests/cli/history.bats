#!/usr/bin/env bats
# `tbench history`.
# shellcheck disable=SC2016 # the dollars in single quotes are jq's
load common
load reports

# nightly FILTER: prints 12 runs with 1% of noise, the latest first. FILTER gets each, with $day.
nightly() {
    made_up --samples 0 | jq '[range(12; 0; -1) as $day | .run += {label: "night-\($day)",
            source_commit: "c\($day)", started: "2026-01-\($day + 10)T00:00:00Z"}
        | def slow($by): (.seconds, .seconds_low, .seconds_high) *= $by;
          .results[] |= slow(1 + ($day * 7 % 3 - 1) / 100) | '"$1"']'
}

@test "a step is named by its run and commit, whatever the order of the files" {
    nightly 'if $day >= 8 then .results[1] |= slow(1.25) else . end' >runs.json
    run -0 --separate-stderr tbench history runs.json --json
    holds '.runs[0].label == "night-1" and (.changes | length) == 1'
    holds '.changes[0] | [.variant, .label, .source_commit, .previous_commit, .confirmed]
           == ["unroll", "night-8", "c8", "c7", true] and (.speedup - 0.8 | fabs) < 0.01'
    run -0 tbench history runs.json -o out.svg -o out.html -o out.csv
    [[ $output == *"night-8 (commit c8), started"*"25% slower"* && $(wc -l <out.csv) -eq 2 ]]
    grep -q 'night-8 (commit c8): 25% slower' out.svg
    grep -q '<h2[^>]*>Changes' out.html
    run -0 --separate-stderr tbench history runs.json --variant naive --json
    holds '.changes == []'
}

@test "one disturbed run is no change, and the last run alone is not confirmed" {
    nightly 'if $day == 5 then .results[] |= slow(2) else . end' >spike.json
    run -0 tbench history spike.json
    [[ $output == *"No result changed in these 12 runs"* ]]
    nightly 'if $day == 12 then .results[0] |= slow(2) else . end' >last.json
    run -0 --separate-stderr tbench history last.json --json
    holds '.changes | map([.label, .confirmed]) == [["night-12", false]]'
}

@test "a failure is a change, and a slower machine is named as a cause" {
    nightly 'if $day >= 4 then .results[0].status = "wrong" else . end
             | if $day >= 7 then .results[1] |= (slow(1.5) | .probe_gflops /= 1.5) else . end' >runs.json
    run -0 --separate-stderr tbench history runs.json --json
    holds '.changes | map([.label, .status]) == [["night-4", "wrong"], ["night-7", "ok"]]'
    holds '.changes[1].coincides | test("machine.s own speed became 0.667x")'
}

@test "too few runs are no history, and many runs point to it" {
    nightly . >runs.json
    jq '.[:1]' runs.json >one.json
    jq '.[:3]' runs.json >three.json
    refused "several runs" history one.json
    run -0 tbench history three.json
    [[ $output == *"too few"* && $output != *"No result changed"* ]]
    run -0 tbench compare runs.json
    [[ $output == *"tbench history"* ]]
    run -0 tbench plot runs.json -o out.svg
    [[ $output == *"tbench history"* ]]
}

@test "in 3% noise a 10% step is found, and hardly any is invented" {
    run -0 python3 "$ROOT/tests/measure/history_power.py" "$TBENCH" 100
    [[ $output =~ none\ \|\ [0-5]\ \| && $output =~ 16\ \|\ (99|100)\ \|\ [89][0-9]\ \| ]]
}

@test "a run records the commit of its working directory" {
    git init -q . && git -c user.name=test -c user.email=test@example.invalid commit -q --allow-empty -m first
    passes add --size 8 --variant naive --time 0.001
    holds ".run.source_commit as \$commit | \$commit != \"\" and (\"$(git rev-parse HEAD)\" | startswith(\$commit))"
}

@test "the headline is of a result's latest status, and odd reports get a plain answer" {
    nightly 'if $day == 4 then .results[0].status = "crashed" else . end' >mended.json
    run -0 tbench history mended.json
    [[ $(xargs <<<"${lines[*]:0:3}") == *"right again in night-5"* ]]
    nightly 'if $day % 2 == 0 then .results[] += {seconds_low: 1e-300, seconds_high: 1e300} else . end' >wide.json
    run -0 timeout 10 "$TBENCH" history wide.json -o out.svg
    [[ $output == *"No result changed"* ]]
    nightly '.results = []' >empty.json
    run -0 tbench history empty.json
    [[ $output == *"no result that ran"* ]]
}

#!/usr/bin/env bats
# What a run shows in a terminal.
load common
load reports

widest() {
    awk '{ if (length($0) > most) most = length($0) } END { print most + 0 }' <<<"$output"
}

@test "tables fit 80 columns, and show more in more" {
    made_up --variants 15 --threads 1,2 >a.json
    made_up --variants 15 --threads 1,64 --host a-host-with-a-very-long-name-in-a-large-cluster >b.json
    for command in "report a.json" "compare a.json b.json" "explain matmul" "list matmul"; do
        # shellcheck disable=SC2086 # two or three words
        COLUMNS=80 run -0 tbench $command
        (($(widest) > 60 && $(widest) <= 80))
    done
    COLUMNS=80 run -0 tbench report a.json
    [[ $output != *"GB/s"* ]]
    COLUMNS=140 run -0 tbench report a.json
    [[ $output == *"GB/s"*"peak of"* ]]
}

@test "a run ends with its conclusion" {
    made_up --variants 3 >a.json
    run -0 tbench report a.json
    [[ $(tr -s " \n" " " <<<"$output" | sed "s| $||") == *"reorder is the fastest, at 1.84 us a call (35.6 GFLOP/s): 6.32x as fast as unroll, and 40.0x as fast as naive." ]]
}

@test "one variant is not compared with itself, but a sweep of threads has its scaling" {
    run -0 tbench matmul --size 16 --variant unroll --time 0.002
    [[ $output != *"1.000x"* && $(tr -s " \n" " " <<<"$output" | sed "s| $||") == *"add --baseline naive." ]]
    passes matmul --size 16 --variant openmp --threads 1,2 --time 0.002 -o run.json
    holds '.results | .[0].scaling == 1 and .[1].scaling > 0 and .[1].scaling != 1'
    run -0 tbench report run.json
    [[ $output == *"by threads"* ]]
}

@test "a speed-up that contradicts the two times is flagged" {
    made_up >sound.json
    jq '.results[1].speedup = 16' sound.json >odd.json
    run -0 tbench report odd.json
    [[ $output == *"16.0x?"*"contradicts"* ]]
    run -0 tbench report sound.json
    [[ $output == *"40.0x"* && $output != *"contradicts"* ]]
}

@test "a named variant that cannot run is reported before anything is timed" {
    # Without --foreground, timeout also sends SIGCONT, which can hang LeakSanitizer's check at exit.
    run timeout --foreground 3 "$TBENCH" matmul --size 64 --dtype f64 --variant naive,unroll --time 60
    [[ ${lines[0]} == "tbench: unroll is unsupported"* ]]
}


@test "the mean lead over several problems sets each variant's best threads against the other's" {
    made_up --sizes 2 --threads 1,2 >a.json
    run -0 tbench report a.json
    [[ $(tr -s " \n" " " <<<"$output") == *"On average, unroll is 40.0x as fast as the best of the others"* ]]
}

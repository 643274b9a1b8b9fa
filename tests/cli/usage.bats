# Options, sizes, shape files and suites: as people type them, and when they are wrong.
load common

@test "every command has help with examples, and there is a version" {
    for command in matmul dense add sum pairwise check run list info compare report plot header; do
        run -0 tbench "$command" --help
        [[ $output == "Usage: tbench $command"*Examples:*"tbench $command"* ]]
    done
    run -0 tbench --version
    [[ $output == 'tbench '[0-9]* ]]
}

@test "sizes, lists and ranges, however they are typed" {
    selects '["2x2x2", "4x4x4", "3x3x3", "8x8x8", "1x2x3", "2x3x4x5"]' matmul \
        --size 2..7,3..9+5 --SIZE 1X2X3, '2 × 3 × 4 × 5' --size 2
    selects '["2x5x4x3", "1x2x3:4x3x5"]' matmul --size 2x5x3:2x3x4,1x2x3:4x3x5
    selects '["3x4:4 dtype=f16:f32:f32 layout=f:c:c", "3x4:4 dtype=f16:f32:f32"]' add \
        --size 3x4:4 --dtype F16:float:float32 --layout f:c,c
    selects '["5 count=2 scales=0.5,2 accumulate"]' sum --size 5 --scales '0.5, 2' --accumulate
}

@test "a report's problem runs again as it is spelled" {
    local text='pairwise 4x1:5 dtype=i64 layout=flip:step:c pred=close eps=2'
    run -0 --separate-stderr tbench check --problem "$text" --variant naive --json
    holds "[.results[].problem] == [\"$text\"]"
}

@test "shape files: comments, names, includes, and any editor's line ends" {
    mkdir folder
    printf '\xef\xbb\xbf# sizes\r\n\r\n2 X 3 x 4  # one\r\n5x6:6x7_n"a #b*32"\r--batch=more\n' >folder/shapes
    printf 'mb3ic2ih2oc5n"ip" ic4oc1' >folder/more
    selects '["2x3x4", "5x7x6", "3x5x8", "2x1x4"]' matmul --shapes folder/shapes
    holds '[.results[].name] == [null, "a #b*32", "ip", null]'
}

@test "a bad shape file names the line and the cause" {
    printf '8\n\n8x0x8\n' >zero
    refused "zero:3: size '8x0x8'" matmul --shapes zero
    echo '64 32 16' >spaces
    refused 'spaces:1: several numbers' matmul --shapes spaces
    echo '--batch=loop' >loop
    refused 'include each other' matmul --shapes loop
    echo 64 | iconv -t UTF-16LE >wide
    refused UTF-16 matmul --shapes wide
    echo '# nothing' >empty
    refused 'no sizes' matmul --shapes empty
    refused 'larger than the limit' matmul --shapes <(yes 8)
}

@test "bad usage gets one line, and overwrites nothing" {
    echo precious >kept.json
    while IFS='|' read -r text arguments; do
        # shellcheck disable=SC2086 # they are several words
        refused "$text" $arguments -o kept.json
    done <<'END'
did you mean 'matmul'|matmull
did you mean 'unroll'|matmul --variant unrol
did you mean 'variant'|matmul --varient fast
only of pairwise|matmul --pred lt
sizes follow --size|matmul 512
not a length|matmul --size -4
not a length|matmul --size 99999999999999999999
without them|matmul --size 1,024
3 columns but B has 4|matmul --size 2x3:4x5
do not broadcast|add --size 3:4
ends before it starts|matmul --size 8..4
has no dtype i8|matmul --dtype i8
1 to 1024|matmul --threads 0
1 to 1024|sum --count 1025
one for each of the 3|sum --count 3 --scales 1,2
with a point|matmul --time 0,5
more than 0 seconds|matmul --time 0
write the sign|matmul --fail-slower 0.03
from 1 to 65536|matmul --param tile=0
did you mean 'tile'|matmul --param tiel=8
I from 0|matmul --shard 2/2
No such file|matmul --kernel absent.c
No such file|matmul -o absent/report.json
report.txt|matmul -o report.txt
at most 32 axes|add --size 1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1
of memory|matmul --size 2000000
too large|add --size 4294967296x4294967296
limit of 100000|matmul --size 1..99999999999+1
limit of 10000|matmul --variant tiled --param tile=1..60000+1
END
    [[ $(cat kept.json) == precious && $(ls -A) != *.tbench-* ]]
}

@test "a variant named in vain exits with 2; by default or in a suite it is only a result" {
    run -2 tbench matmul --variant unroll --dtype f64 --size 4
    [[ $output == *'unroll is unsupported'* ]]
    run -2 tbench matmul --variant openblas --library openblas=/no/such.so --size 4 -o report.json
    holds '.results[0] | .status == "unavailable" and .seconds == null' report.json
    run -0 --separate-stderr tbench check matmul --dtype f64 --size 4 --library openblas=/no/such.so --json
    holds '.results | any(.status == "unsupported")
           and [.[] | select(.status == "unavailable") | .variant] == ["openblas"]'
}

@test "a suite's runs take lists, and the command line overrides them" {
    mkdir folder
    echo 7 >folder/sizes
    printf '\xef\xbb\xbf{"runs": [\r\n%s,\r\n%s]}' \
        '{"op": "matmul", "size": [2, "3x4x5"], "Variant": "unroll, fast", "time": 9, "threads": 1}' \
        '{"op": "sum", "shapes": "sizes", "scales": [1, 0.5], "accumulate": true}' >folder/suite.json
    run -0 --separate-stderr tbench run folder/suite.json --time 0.005 --variant naive,unroll --json
    holds '[.results[] | .size + " " + .variant] == ["2x2x2 naive", "2x2x2 unroll", "3x4x5 naive",
           "3x4x5 unroll", "7 naive"] and (.results[-1].problem | endswith("1,0.5 accumulate"))'
}

@test "a bad suite names the file, the place and the nearest name" {
    while IFS='|' read -r text json; do
        printf '%b' "$json" >suite.json
        refused "$text" run suite.json
    done <<'END'
suite.json: run 2: unknown key 'szie'; did you mean 'size'|{"runs": [{"op": "add"}, {"op": "add", "szie": 1}]}
did you mean 'runs'|{"run": []}
did you mean 'matmul'|{"runs": [{"op": "matmal"}]}
no "op"|{"runs": [{"size": 4}]}
command line only|{"runs": [{"op": "add", "kernel": "x.c"}]}
command line only|{"runs": [{"op": "add", "dump": "x"}]}
one value|{"runs": [{"op": "add", "time": [1, 2]}]}
line 2|{"runs":\n [,]}
comment|// mine\n{"runs": []}
END
    refused "did you mean 'quick'" run quik
}

@test "every built-in suite is valid" {
    for file in "$ROOT"/configs/*.json; do
        # This shard is empty, so all is planned and nothing is run.
        run -0 --separate-stderr tbench run "$(basename "$file" .json)" --shard 999/1000 --json
        holds '.run.complete'
    done
}

@test "shards take each problem exactly once" {
    for rank in 0 1 2; do
        SLURM_PROCID=$rank SLURM_NTASKS=3 passes check matmul --size 1..7+1 --variant naive,fast \
            --shard auto -o '{rank}.json'
    done
    [[ $(jq -sc 'map([.results[].m])' {0,1,2}.json) == '[[1,1,4,4,7,7],[2,2,5,5],[3,3,6,6]]' ]]
}

#!/usr/bin/env bats
# `tbench report`, and the formats.
load common
load reports

# bats test_tags=slow
@test "real reports of every mode validate against the schema" {
    passes matmul --size 8 --variant naive,tiled --time 0.01 --label $'\xff' -o time.json
    passes check add --size 4x3:3 --variant naive -o check.json
    passes check dense --variant naive -o battery.json
    echo 'void add(unsigned long n, const float *x, const float *y, float *out) {}' >idle.c
    run -1 tbench add --size 8 --kernel idle.c -o wrong.json
    "$PYTHON" - "$ROOT/docs/report.schema.json" time.json check.json battery.json wrong.json <<'EOF'
import json, sys, jsonschema
schema, *reports = [json.load(open(path, encoding="utf-8")) for path in sys.argv[1:]]
for report in reports:
    report["results"] = report["results"][:20]
    jsonschema.validate(report, schema)
    described = schema["properties"]["results"]["items"]["properties"]
    assert set(report["results"][0]) == set(described)
EOF
}

@test "a stored report gives the same table and JSON as its run did" {
    tbench matmul --size 8,9 --variant naive,tiled --time 0.01 -o run.json >table
    grep -q 'matmul 9x9x9' table
    tbench report run.json | diff - table
    tbench report run.json --json | diff - run.json
}

@test "a report with the fewest fields, or with unknown ones, opens" {
    echo '{"schema": 1, "more": [1], "results": [{"op": "fft", "problem": "fft 8", "variant": "v",
          "status": "ok", "seconds": 0.002, "colour": {}}]}' >least.json
    run -0 tbench report least.json -o out.csv -o out.md -o out.svg -o out.html
    [[ $output == *"fft 8"*"2.00 ms"* ]]
}

@test "what is no readable report is refused with the cause" {
    made_up >good.json
    head -c 900 good.json >cut.json
    refused "cut.json: not a readable report: line 1: the JSON is truncated" report cut.json
    jq '.schema = 2' good.json >newer.json
    refused "schema is 2" report newer.json
    echo '{"runs": []}' >suite.json
    refused "not a tbench report" report suite.json
    jq '.results[1].seconds = "1"' good.json >typed.json
    refused 'results[1]: "seconds" is not a finite number' report typed.json
    jq 'del(.results[0].variant)' good.json >partial.json
    refused 'results[0]: "variant" is missing' report partial.json
    truncate -s 300M huge.json
    refused "limit of 256 MiB" report huge.json
    refused "No such file" report absent.json
    refused "cut.json" report good.json good.json cut.json good.json newer.json good.json
    refused "needs a report" report
}

@test "an output never replaces an input" {
    made_up >good.json
    cp good.json kept.json
    refused "good.json" report good.json -o ./good.json
    cmp good.json kept.json
}

@test "CSV has a row for each result, with its machine, and names stay text" {
    made_up --variants 3 >a.json
    hostile a.json >b.json
    tbench report a.json b.json --format csv >out.csv
    "$PYTHON" - <<'EOF'
import csv, json
rows = list(csv.DictReader(open("out.csv", encoding="utf-8", newline="")))
assert len(rows) == 6 and rows[0]["host"] == "alpha" and rows[0]["cycles"] == ""
assert float(rows[1]["seconds"]) == json.load(open("a.json"))["results"][1]["seconds"]
assert rows[3]["label"].startswith("'=1+1,\"<script>") and "\nsecond line" in rows[3]["label"]
EOF
}

@test "names reach neither the terminal nor Markdown as anything but text" {
    made_up >a.json
    hostile a.json >b.json
    run -0 tbench report b.json
    [[ $output == *"<script>"* && $output != *$'\e'* ]]
    run -0 tbench report b.json --format md
    [[ $output == *'&lt;script&gt;'*'\| \`x'* && $output != *"<script>"* ]]
    tbench report b.json --json | iconv -f UTF-8 -t UTF-8 >valid.json
    holds '.run.label | contains("<script>")' valid.json
}

@test "several reports make a JSON array, which reads back" {
    made_up >a.json
    made_up --host beta >b.json
    tbench report a.json b.json --json >both.json
    run -0 --separate-stderr tbench report both.json --json
    holds 'map(.machine.host) == ["alpha", "beta"]'
}

@test "the table gives a reason once, and says when a run is incomplete" {
    made_up --sizes 4 | jq '.run.complete = false | (.results[] | select(.variant == "unroll"))
                            |= (.status = "unavailable" | .reason = "install it")' >a.json
    run -0 tbench report a.json
    [[ $(grep -c "unroll" <<<"$output") -eq 1 && $output == *"install it"*"incomplete"* ]]
}

@test "Google Benchmark's compare.py reads the gbench format" {
    local script=/usr/share/benchmark/compare.py
    [[ -f $script ]] || missing libbenchmark-tools
    made_up --variants 3 >a.json
    slowed 2 a.json | jq '.results[2].status = "wrong"' >b.json
    tbench report a.json --format gbench >a.gbench
    tbench report b.json --format gbench >b.gbench
    run -0 "$PYTHON" "$script" --no-color -d diff.json benchmarks a.gbench b.gbench
    [[ $output != *"WARNING"* ]]
    holds 'map(select(.run_type == "iteration")) | length == 2 and
           all(.utest.time_pvalue < 0.01 and all(.measurements[]; .time - 1 | fabs < 1e-9))' diff.json
}

@test "a header's active values are the first winner's, even after a problem that had none" {
    jq '.tuning |= [(.[0] | .params = null | .outcome = "none"), .[0]]' "$ROOT/tests/frozen/1.1/tuning.json" >two.json
    tbench report two.json -o best.h >/dev/null
    [[ $(cc -E -dM best.h) == *'#define tile '* ]]
}

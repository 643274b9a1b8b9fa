#!/usr/bin/env bats
# `tbench plot`, and the example that plots with matplotlib.
load common
load reports

# texts FILE: each text of an SVG image on a line. Fails unless the image is well-formed XML.
texts() {
    "$PYTHON" -c 'import sys, xml.etree.ElementTree as tree
for node in tree.parse(sys.argv[1]).iter("{http://www.w3.org/2000/svg}text"): print(node.text)' "$1"
}

@test "the chart suits the data" {
    made_up >one.json
    made_up --sizes 4 --threads 1,2 >sizes.json
    made_up --threads 1,2,4 >threads.json
    made_up --host beta >other.json
    tbench plot one.json -o out.svg
    [[ $(texts out.svg) == *"speed-up over naive"*"40.0x"* ]]
    tbench plot sizes.json -o out.svg
    [[ $(texts out.svg) == *"256"*"M = N = K"* && $(grep -c '<polygon' out.svg) -eq 4 ]]
    tbench plot threads.json -o out.svg
    [[ $(texts out.svg) == *"ideal scaling"* ]]
    tbench plot one.json other.json -o out.svg
    [[ $(texts out.svg) == *"alpha"*"beta"*"36% of roofline"* ]]
}

@test "shapes that form no progression get bars, not a line" {
    made_up --sizes 3 | jq '.results[0, 1].k = 7' >layers.json
    tbench plot layers.json -o out.svg
    [[ $(texts out.svg) == *"64x64x64"* && $(<out.svg) != *"<polyline"* ]]
}

@test "--chart picks one, or says what it would need" {
    made_up >one.json
    tbench plot one.json --chart roofline -o out.svg
    [[ $(texts out.svg) == *"f32 peak, 100 GFLOP/s"*"memory, 20.0 GB/s"* ]]
    refused "two thread counts" plot one.json --chart threads -o no.svg
    refused "did you mean 'roofline'" plot one.json --chart rofline -o no.svg
    jq '.results = []' one.json >empty.json
    refused "no timed result" plot empty.json -o no.svg
    refused ".svg" plot one.json -o no.png
    [[ ! -e no.svg && ! -e no.png ]]
}

@test "fifteen variants each get a look of their own" {
    made_up --variants 15 --sizes 3 >many.json
    tbench plot many.json -o out.svg
    [[ $(grep '<polyline' out.svg | sed 's/.*fill=//' | sort -u | wc -l) -eq 15 ]]
}

@test "names stay text in images and in the page, which needs no other file" {
    made_up --sizes 2 --threads 1,2 >a.json
    hostile a.json >b.json
    for chart in size ladder threads roofline machines race comparison history; do
        rm -f out.svg
        tbench plot b.json a.json b.json --chart $chart -o out.svg
        [[ $(texts out.svg) == *'=1+1,"<s'* ]]
    done
    tbench plot a.json b.json -o out.html
    "$PYTHON" - <<'EOF'
from html.parser import HTMLParser
tags, headings = [], []
class Page(HTMLParser):
    def handle_starttag(self, tag, attributes):
        tags.append(tag)
        assert "src" not in dict(attributes) and dict(attributes).get("href", "#")[0] == "#"
    def handle_data(self, text):
        if tags[-1:] == ["h2"] and text.strip():
            headings.append(text)
Page().feed(open("out.html", encoding="utf-8").read())
assert "script" not in tags and "svg" in tags and "table" in tags
assert tags.index("header") < tags.index("nav") < tags.index("svg") < tags.index("details")
assert tags.count("a") == len(headings) > 3, headings
EOF
}

@test "a race against libraries is one chart of ratios to the best" {
    made_up --variants 15 --sizes 3 | jq '.results[:15][].k = 7 | .results[] |= (.library = (.variant | IN("blis", "mkl")))' >race.json
    tbench plot race.json --variant fast,blis,MKL -o out.svg
    [[ $(texts out.svg) == *"best library: 2.20x on average"*"2.20x mkl"* && $(grep -c '^<g transform="translate' out.svg) -eq 1 ]]
}

@test "a variant keeps its colour, and threads differ by style" {
    made_up --variants 4 --sizes 3 --threads 1,2 >a.json
    tbench plot a.json --variant tiled -o alone.svg
    tbench plot a.json -o all.svg
    tbench plot a.json --chart ladder -o bars.svg
    colour=$(grep '<polyline' alone.svg | grep -o '#[0-9a-f]*' | sort -u)
    [[ $colour == "#"?????? && $(grep '<polyline' all.svg | grep "$colour" | grep -o 'dasharray=.*' | sort -u | wc -l) -eq 2 ]]
    grep -q "fill=\"$colour\"><title>tiled<" bars.svg
}

@test "a chart has its title, its run's warnings, its points' names and its cut whiskers" {
    made_up --sizes 2 >calm.json
    jq '.warnings = ["the machine was busy"] | .results[1].speedup_high = 4000' calm.json >busy.json
    tbench plot busy.json --size 32 --title 'Ours & theirs' -o out.svg
    [[ $(texts out.svg) == "Ours & theirs"*"the machine was busy" && $(<out.svg) == *'class="cut"'* ]]
    tbench plot calm.json --size 32 -o out.svg
    [[ $(<out.svg) != *'class="cut"'* && $(texts out.svg) != *64x64x64* ]]
    tbench plot calm.json --chart roofline -o out.svg
    [[ $(texts out.svg) == *"32x32x32"*"64x64x64"* ]]
    refused "did you mean 'unroll'" plot calm.json --variant unrol -o no.svg
    refused "picks none" plot calm.json --problem dense -o no.svg
}

@test "examples/plot.py draws a real report" {
    passes matmul --size 8,16 --variant naive,reorder --time 0.01 -o run.json
    MPLBACKEND=agg "$PYTHON" "$ROOT/examples/plot.py" run.json out.svg
    grep -q "matmul reorder" out.svg
}

@test "a size that is part of the op's name stays on the size chart" {
    echo 'void copy16(int n, const float x[n], float y[n]) { while (n--) y[n] = x[n]; }' >copy16.c
    passes copy16.c --size 16,32,64 --time 0.003 -o sizes.json
    sed 's/copy16/copy/g' sizes.json >control.json
    tbench plot sizes.json --chart size | sed 's/copy16/copy/g' | cmp - <(tbench plot control.json --chart size)
}

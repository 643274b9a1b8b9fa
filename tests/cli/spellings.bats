# Lengths, tables of shapes, types and layouts, in the spellings of other tools.
# shellcheck disable=SC2154 # `run` sets $output and $stderr
load common

@test "lengths with units, powers and exponents, and shapes in brackets" {
    selects '["4096", "1000", "1024", "2048", "1536", "5000", "1200", "8x1024", "512x3", "7", "2x3:3"]' add \
        --size 4k,1e3,2^10,2**11,1.5K,5.00E+03,1_200,8X1Ki --size '[512,' '3],(7,)' --size '[2 3]:[3]'
    selects '["1000", "2000", "1024", "2048"]' add --size 1e+3..2e+3+1e+3,1k..2^11
    refused 'could mean 1 or 1000' add --size 1.000
    refused 'not a length' add --size 1.5
    refused 'not a length' add --size 4kb
    refused 'one length or two' softmax --problem 'softmax 2,128'
    selects '["2x3"]' softmax --problem 'softmax [2, 3]'
    refused 'separate axes' add --size '[1,024, 8]'
    echo '{"runs": [{"op": "add", "size": [[2, 3], 4, "1k"]}]}' >suite.json
    passes run ./suite.json --variant naive --time 0.003
    holds '[.results[].size] == ["2x3", "4", "1024"]'
}

@test "a comma that may belong to a number is read as released, and named" {
    selects '["16", "384x2"]' add --size 16,384x2
    holds '.warnings | length == 1 and (.[0] | test("16,384x2 is read as a list of 2 values"))'
    selects '["512", "768", "128", "384"]' add --size 512,768,128,384
    holds '.warnings == []'
    selects '["4 pred=close eps=0", "4 pred=close eps=5"]' pairwise --size 4 --pred close --eps 0,5
    holds '.warnings[0] | test("--eps 0,5 .* decimal point")'
    passes check pairwise --size 4 --pred close --variant naive --set eps=1,5e-3
    holds '.warnings[0] | test("decimal point")'
    passes check pairwise --size 4 --pred close --variant naive --eps 0,0.5
    holds '.warnings == []'
    passes check sum --size 4 --variant naive --set count=2,3
    holds '.warnings == []'
    printf '%s\n' '#pragma tbench range.x=0,5..1,5' 'void copy(int n, const float x[n], float y[n]) { while (n--) y[n] = x[n]; }' >copy.c
    refused 'write decimals with a point' copy.c
}

@test "a list of shapes: grouped digits, lone numbers, and benchdnn's forms" {
    printf '1,024x2x3\n2x1,000x3, 4x4x4\n[2, 3, 4]\n' >grouped
    selects '["1024x2x3", "2x1000x3", "4x4x4", "2x3x4"]' matmul --shapes grouped
    holds '.warnings == []'
    printf '# M N K\n8x8x8\n6x6x6,12\n' >counted
    selects '["8x8x8", "6x6x6", "12x12x12"]' matmul --shapes counted
    holds '.warnings[0] | startswith("counted:3 has a lone number")'
    printf '2x3:3x4:2x4_nbox 3x2x3:1x3x5:3x2x5nfc:1*4\nmb2ic3oc5nalexnet:ip1\n' >benchdnn
    selects '["2x4x3", "3x2x3:1x3x5", "2x5x3"]' matmul --shapes benchdnn --dtype f32:f32:f32
    holds '[.results[].name] == ["box", "fc:1*4", "alexnet:ip1"]'
    refused "the product's shape is 2x4, not 4x2" matmul --size 2x3:3x4:4x2
}

@test "a table of shapes gives the same problems however it was saved" {
    local index=0
    while IFS= read -r table; do
        index=$((index + 1))
        printf '%b' "$table" >"$index.csv"
    done <<'END'
M,N,K\n2,3,1024\n5,6,7
\xef\xbb\xbf"Sizes: M, N, K",,\r\n,,\r\nk,m,n\r\n"1,024",2,3\r\n,,\r\n7,5,6\r\n
sep=;\nShape\nN ; K ; M\r3;1.024;2\r6;7,0;5,00\r
Shape\n\tm\tn\tk\n0\t2\t3\t1\xc2\xa0024\n1\t5\t6\t7.0\n
# M N K\n  2   3  1k  # first\n  5   6   7\n
| M | N | K |\n|--:|--:|--:|\n| 2 | 3 | 1024 |\n| 5 | 6 | 7 |\n
size\n2x3x1024\n[5, 6, 7]\n
M,N,K\n2,3,1024\nK,N,M\n7,6,5\n
# M,N,K\n2,3,1024\n# K,N,M\n7,6,5\n
layer,M (tokens),N [out],K\nAttention,,,\n,2,3,1024\n,5,6,7\n
END
    iconv -t UTF-16 1.csv >wide.csv
    for file in *.csv; do
        echo "$file"
        selects '["2x3x1024", "5x6x7"]' matmul --shapes "$file"
        holds '.warnings == []'
    done
}

@test "a table's other columns: batches, names, the op's own sizes, and the rest" {
    printf 'Layer,Batch,M,N,K,GFLOPS\n"a ""b"",\nc",1,2,3,4,9\nshape,5,2,3,4,\n' >layers.csv
    selects '["2x3x4", "5x2x3x4"]' matmul --shapes layers.csv
    holds '[.results[].name] == ["a \"b\",\nc", "shape"] and .warnings == ["layers.csv: these columns are ignored: GFLOPS"]'
    printf 'name,M,N,K,id\n"#1",2,3,4,001\n' >hash.csv
    selects '["2x3x4"]' matmul --shapes hash.csv
    printf 'M,N,K\n#N,M,K\n2,3,4\n' >comment.csv
    selects '["2x3x4"]' matmul --shapes comment.csv
    holds '.warnings == ["comment.csv:2 starts with #, so it is skipped as a comment"]'
    printf 'cols,rows\n8,3\n' >rows.csv
    selects '["3x8"]' softmax --shapes rows.csv
    while IFS='|' read -r text table; do
        printf '%b' "$table" >bad.csv
        refused "$text" matmul --shapes bad.csv
    done <<'END'
bad.csv:1: the header has no column for k|M,N\n2,3
bad.csv:3: a length is missing|M,N,K\n2,3,4\n2,,4
bad.csv:2: the row has more cells|M,N,K\n16,384,3,4
bad.csv:2: the row has more cells|M,N,K,name\n1,024,3,4
bad.csv:2: 'Total' is not a length|M,N,K\nTotal,3,4
has no sizes|M,N,K\n
bad.csv:2: a quote is never closed|M,N,K,name\n2,3,4,"a\n5,6,7,b
bad.csv:2: 'M' is neither|64\nM,N,K\n2,3,4
bad.csv:2: '2,500k' is not a length|M,N,K\n"2,500k",3,4
put a header above them|2,3,4\n
END
}

@test "types and layouts by their other names" {
    selects '["4", "4 dtype=f16", "4 dtype=f64"]' add --size 4 \
        --dtype 'float32,single,f4,<f4,np.float32,half,torch.float16,f8'
    selects '["4 dtype=i8 pred=eq", "4 dtype=i64 pred=eq", "4 dtype=i32 pred=eq"]' pairwise --size 4 --dtype 'i8,s8,<i8,i4'
    holds '.warnings[0] | test("i4 is read as NumPy.s code for i32")'
    selects '["2x2x2", "2x2x2 layout=f", "2x2x2 layout=c:f:c"]' matmul --size 2 --layout row,Row-Major,col,T,N:T
}

@test "only a name that is near is suggested" {
    refused "did you mean 'padded'" matmul --layout padde
    refused "the choices are c, f, step" matmul --layout x
    refused "the choices are f32, f64" matmul --dtype quad
    refused "the choices are f32, f64" matmul --dtype x16
    refused "the choices are size, dtype" matmul --zzz
}

@test "a command's help lists the formats that it takes" {
    passes add --size 4 --variant naive --time 0.003 -o a.json
    passes add --size 4 --variant naive --time 0.003 -o b.json
    local command formats
    for command in 'list add' 'compare a.json b.json' 'history a.json b.json' 'report a.json'; do
        formats=$(tbench "${command%% *}" --help | sed -n 's/^ *--format \([a-z|]*\).*/\1/p')
        [[ $formats == table\|json* ]]
        for format in ${formats//|/ }; do
            # shellcheck disable=SC2086 # they are several words
            run -0 tbench $command --format "$format"
        done
    done
    [[ $(tbench plot --help) != *.csv* ]]
}

# qmatmul, models, and weights that are packed beforehand.
load common

model() {
    "$PYTHON" "$ROOT/tests/cli/made_up_model.py" "$@"
}

@test "the judge decodes each type as the gguf package does" {
    "$PYTHON" -c 'import numpy; numpy.save("x.npy", numpy.eye(256, dtype="f4"))'
    for type in q8_0 q4_0 q4_k q6_k; do
        passes check qmatmul --input x.npy --input "$ROOT/tests/data/gguf/$type.blocks.npy" \
            --dtype "$type" --variant naive --dump "$type"
        "$PYTHON" - "$type/0" "$ROOT/tests/data/gguf/$type" <<'END'
import sys, numpy
dump, sample = sys.argv[1:]
blocks = numpy.load(f"{dump}/in1.npy")
assert blocks.dtype == "u1" and numpy.array_equal(blocks, numpy.load(f"{sample}.blocks.npy"))
for name in "expected", "naive":
    numpy.testing.assert_allclose(numpy.load(f"{dump}/{name}.npy").T, numpy.load(f"{sample}.values.npy"), 1e-6)
END
    done
}

@test "the length of a row in --input tells its type, unless two are equally dense" {
    "$PYTHON" -c 'import numpy; numpy.save("x.npy", numpy.ones((2, 256), "f4"))'
    passes check qmatmul --input x.npy --input "$ROOT/tests/data/gguf/q6_k.blocks.npy" --variant fast
    holds '.results[0].problem == "qmatmul 2x4x256 dtype=q6_k"'
    refused 'could be q4_0 or q4_k' qmatmul --input x.npy --input "$ROOT/tests/data/gguf/q4_k.blocks.npy"
}

@test "a K that is not whole blocks is refused, and so is a type that is not quantised" {
    refused 'K must be a multiple of 32' qmatmul --size 4x4x48
    refused 'K must be a multiple of 256' qmatmul --size 4x4x64 --dtype Q4_K
    refused 'only q8_0 q4_0 q4_k q6_k' qmatmul --dtype f32
    refused 'has no dtype q8_0' matmul --dtype q8_0
}

@test "a kernel may round X in blocks of any allowed length, or not at all" {
    "${CC:-cc}" -O2 -shared -fPIC -I"$ROOT" -o right.so "$ROOT/tests/kernels/qmatmul.c" -lm
    for length in 0 16 256; do
        ROUNDED_BLOCK=$length passes check qmatmul --kernel right.so --size 1x9x256,5x33x1280 \
            --dtype q8_0,q4_0,q4_k,q6_k
    done
    IN_16_BITS=1 passes check qmatmul --kernel right.so --size 9x33x256 --dtype q8_0,q6_k
}

@test "checksums find one wrong element of a large product" {
    "${CC:-cc}" -O2 -shared -fPIC -I"$ROOT" -o faulty.so "$ROOT/tests/kernels/qmatmul.c" -lm
    FAULT=one-element-of-many-off run -1 tbench check qmatmul --kernel faulty.so --size 101x200x512 -o report.json
    verdict_is faulty wrong 'Y\\[100, 100\\] .* that were worked out'
}

@test "a short form reads the one type that is asked for" {
    tbench template qmatmul >mine.c
    passes check qmatmul --kernel mine.c --size 3x5x64
    run -1 tbench check qmatmul --kernel mine.c --problem 'qmatmul 3x5x64 dtype=q4_0'
    run -0 tbench qmatmul --kernel mine.c --size 3x5x64 --dtype q8_0,q4_0 --time 0.005 -o report.json
    holds '[.results[] | [.status, .caveats]] == [["ok", []], ["unsupported", []]]' report.json
}

@test "a short form in C++ may take its blocks by their own type" {
    tbench template qmatmul | sed 's/const void \*w/const block *w/' >typed.cpp
    passes check qmatmul --kernel typed.cpp --size 3x5x64
}

@test "qmatmul is rated against the peak of integers" {
    passes qmatmul --size 32x64x1024 --dtype q4_0 --variant fast --threads 1 --time 0.01
    # shellcheck disable=SC2016 # $peak is jq's
    holds '.machine.ceilings[0].int8_gops as $peak | .results[0]
           | .bound == "int8" and (.efficiency * $peak / .gflops - 1 | fabs) < 1e-6
             and .bytes == 4 * 32 * 1024 + 64 * 32 * 18 + 4 * 32 * 64 and .setup_seconds > 0'
}

@test "ggml passes, with its weights repacked and without" {
    [[ -n ${GGML-} ]] || missing 'ggml, and set GGML to its folder'
    passes check qmatmul --variant ggml --library "ggml=$GGML" --threads 2 --shard "0/$THINNING"
    passes qmatmul --size 5x16x256 --dtype q4_0,q4_k --variant ggml --library "ggml=$GGML" \
        --param repacks=1,2 --threads 1 --time 0.005
    holds 'all(.results[]; .library and (.impl | test("^ggml [0-9]")))'

    local has_avx2
    has_avx2=$("$PYTHON" -c "import ctypes; print(ctypes.CDLL('$GGML/libggml-cpu.so').ggml_cpu_has_avx2())")
    [[ $has_avx2 -eq 1 ]] || holds '(.machine.isa | test("avx")) == any(.warnings[]; test("built without this CPU"))'
}

@test "a folder without ggml makes it unavailable" {
    run tbench qmatmul --size 1x1x32 --variant naive,ggml --library "ggml=$PWD" --time 0.005 -o report.json
    holds '.results[1] | .status == "unavailable" and (.reason | test("has no libggml-base"))' report.json
}

@test "a model's distinct products run once each, and give its tokens a second" {
    model small.gguf
    passes qmatmul --shapes small.gguf --tokens 1,3 --variant fast --threads 1 --time 0.003 -o report.json
    holds '[.results[] | select(.m == 3) | [.size, .dtype, .model_uses, .name]] == [
        ["3x32x256", "q4_k", 6, "attn_q, attn_k"], ["3x8x512", "q4_0", 1, "ffn_down"],
        ["3x8x512", "q6_k", 2, "ffn_down"], ["3x48x256", "q6_k", 1, "output"]]'
    # shellcheck disable=SC2016 # $rate is jq's
    holds '(3 / ([.results[] | select(.m == 3) | .seconds * .model_uses] | add)) as $rate
           | (.throughput | map(.tokens) == [1, 3] and (.[1].tokens_per_second / $rate - 1 | fabs) < 1e-9)'
    holds '.warnings | join("\n") | test("token_embd.weight .looked up") and test("attn_norm.weight and 2 more")
           and test("attn_v.weight .* q5_k") and test("ffn_up_exps.* experts")'
    holds '.throughput[0].model == "small.gguf (60% of its weights)"'
    run -0 tbench report report.json
    [[ $output == *'tokens a second'*'leave out attention'* ]]
}

@test "a model that was timed in part has no tokens a second" {
    model small.gguf
    passes qmatmul --shapes small.gguf --tokens 1 --variant fast --threads 1 --time 0.003 --shard 0/2
    holds '.throughput | map(.tokens_per_second) == [null]'
}

@test "tied embeddings are the output layer, and --dtype gives every matrix one type" {
    model blob tied header-only
    passes check qmatmul --shapes blob --tokens 2 --dtype q8_0 --variant simd
    holds '[.results[] | [.problem, .model_uses]] == [["qmatmul 2x48x256 dtype=q8_0", 1],
        ["qmatmul 2x32x256 dtype=q8_0", 9], ["qmatmul 2x8x512 dtype=q8_0", 3]]'
}

@test "a truncated, huge or foreign model is refused" {
    model whole.gguf
    for bytes in 6 30 700 5000; do
        head -c "$bytes" whole.gguf >cut.gguf
        refused 'truncated' qmatmul --shapes cut.gguf
    done
    echo 64x64x64 >text.gguf
    refused 'not a GGUF file' qmatmul --shapes text.gguf
    model big.gguf big-endian
    refused 'big-endian' qmatmul --shapes big.gguf

    printf 'GGUF\3\0\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\0\0\0' >huge.gguf
    refused 'limit of 65536 tensors' qmatmul --shapes huge.gguf
    # One key, whose value is 2^32 strings, in a sparse file that has room for them.
    printf 'GGUF\3\0\0\0\0\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\11\0\0\0\10\0\0\0\0\0\0\0\1\0\0\0' >huge.gguf
    truncate -s 64G huge.gguf
    refused 'limit of 64 MiB' qmatmul --shapes huge.gguf

    refused 'is for qmatmul' matmul --shapes whole.gguf
    refused '--tokens is for a model' qmatmul --tokens 4
}

@test "pack sees the weights alone, and bytes counts a larger packed copy" {
    passes dense --weights const --size 4x6x8 --kernel "$ROOT/tests/kernels/packer.c" --variant naive --time 0.005
    holds '[.results[] | {(.variant): .bytes}] | add | .packer - .naive == 4 * 6 * 8'
    holds 'all(.results[]; .problem == "dense 4x6x8 dtype=f32 weights=const")'
    passes check dense --kernel "$ROOT/examples/packed_weights.c"
}

@test "a cold run rotates the packed weights too" {
    ADDRESSES=$PWD/addresses passes dense --weights const --size 1x256x256 --cache cold --time 0.02 \
        --kernel "$ROOT/tests/kernels/packer.c" --in-process
    [[ $(sort -u addresses | wc -l) -gt 20 ]]
}

@test "a kernel cannot do its work in pack" {
    CHEATS=1 run -1 tbench dense --weights const --size 256x256x16 --kernel "$ROOT/tests/kernels/packer.c" \
        --time 0.005 -o report.json
    verdict_is packer wrong 'expected'
}

@test "a kernel that keeps the address of its packed weights is wrong" {
    KEEPS_ADDRESS=1 run -1 tbench dense --weights const --size 1x256x256 --cache cold --time 0.005 \
        --kernel "$ROOT/tests/kernels/packer.c" -o report.json
    verdict_is packer wrong 'expected'
}

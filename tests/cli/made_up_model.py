"""Writes a small GGUF file: made_up_model.py FILE [tied] [header-only] [big-endian]"""
import struct
import sys

F32, F16, Q4_0, Q8_0, Q4_K, Q5_K, Q6_K = 0, 1, 2, 8, 12, 13, 14
BYTES_OF_256 = {F32: 1024, F16: 512, Q4_0: 144, Q8_0: 272, Q4_K: 144, Q5_K: 176, Q6_K: 210}
ORDER = ">" if "big-endian" in sys.argv else "<"


def number(code, *values):
    return struct.pack(ORDER + code, *values)


def string(text):
    return number("Q", len(text.encode())) + text.encode()


tensors = [("token_embd.weight", Q8_0, [256, 48])]
for layer in range(3):
    tensors += [
        (f"blk.{layer}.attn_norm.weight", F32, [256]),
        (f"blk.{layer}.attn_q.weight", Q4_K, [256, 32]),
        (f"blk.{layer}.attn_k.weight", Q4_K, [256, 32]),
        (f"blk.{layer}.attn_v.weight", Q5_K, [256, 32]),
        (f"blk.{layer}.ffn_down.weight", Q6_K if layer else Q4_0, [512, 8]),
        (f"blk.{layer}.ffn_up_exps.weight", Q4_0, [256, 8, 4]),
    ]
if "tied" not in sys.argv:
    tensors.append(("output.weight", Q6_K, [256, 48]))

metadata = [
    string("general.architecture") + number("I", 8) + string("llama"),
    string("general.alignment") + number("II", 4, 64),
    string("tokenizer.ggml.tokens") + number("IIQ", 9, 8, 3) + b"".join(map(string, ["a", "", "é" * 200])),
    string("nested") + number("IIQ", 9, 9, 1) + number("IQff", 6, 2, 1, 2),
]
header = b"GGUF" + number("IQQ", 3, len(tensors), len(metadata)) + b"".join(metadata)
offset = 0
for name, kind, lengths in tensors:
    header += string(name) + number(f"I{len(lengths)}QIQ", len(lengths), *lengths, kind, offset)
    blocks = lengths[0] // 256
    for length in lengths[1:]:
        blocks *= length
    offset += -(-blocks * BYTES_OF_256[kind] // 64) * 64

with open(sys.argv[1], "wb") as file:
    file.write(header)
    if "header-only" not in sys.argv:
        file.write(bytes(-len(header) % 64 + offset))

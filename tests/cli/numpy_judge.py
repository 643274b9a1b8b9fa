"""Lets NumPy judge tbench's references, and its variants, on seeded random problems.

Usage: numpy_judge.py TBENCH OP COUNT [SEED], in an empty folder.
"""

import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import scipy.special

VARIANTS = ["naive", "fast"]
FLOATS = ["f32", "f64", "f16", "bf16"]
STORAGE = ["f32", "f32", "f16", "bf16"]
INTEGERS = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"]
LAYOUTS = ["c", "c", "f", "step", "flip", "padded"]
PREDICATES = """eq ne lt le gt ge close far and or xor abs-lt abs-le abs-gt abs-ge
                isinf isnan finite nonfinite""".split()


def stored_type(dtype):
    special = {"bool": "bool", "bf16": "f4"}
    return np.dtype(special.get(dtype) or dtype[0] + str(int(dtype[1:]) // 8))


def narrow(values, dtype):
    """To nearest even, and for integers within their range."""
    if dtype == "bf16":
        values = np.asarray(values, np.float64)
        spacing = np.ldexp(1.0, np.maximum(np.frexp(values)[1] - 8, -133))
        values = np.rint(values / spacing) * spacing
    elif dtype in INTEGERS:
        limits = np.iinfo(stored_type(dtype))
        values = np.clip(np.rint(values), limits.min, limits.max)
    return np.asarray(values).astype(stored_type(dtype))


# ---- Problems, as text -------------------------------------------------------------------------


def spell(shape):
    return "x".join(map(str, shape)) or "scalar"


def draw_length():
    return random.randint(1, random.choice([3, 20, 70]))


def draw_shape():
    shape = [draw_length() for _ in range(random.choice([0, 1, 1, 2, 2, 2, 3, 3, 4, 6]))]
    return shape if np.prod(shape) < 4000 else draw_shape()


def draw_broadcast(shape):
    kept = shape[random.randint(0, len(shape)) :]
    return [length if random.random() < 0.7 else 1 for length in kept]


def draw_pair():
    shape = draw_shape()
    return ":".join(spell(shape if random.random() < 0.6 else draw_broadcast(shape)) for _ in "xy")


def draw_list(words, count):
    return ":".join(random.choices(words, k=random.choice([1, count, count])))


def draw_matmul():
    m, n, k = draw_length(), draw_length(), draw_length()
    batch = [random.randint(1, 3) for _ in range(random.randint(0, 2))]
    size = f"{spell(draw_broadcast(batch) + [m, k])}:{spell(draw_broadcast(batch) + [k, n])}"
    return f"{size} dtype={random.choice(FLOATS)} layout={draw_list(LAYOUTS, 3)}"


def draw_dense():
    addend = random.choice(["none", "full", "row", "scalar"])
    return (
        f"{spell(draw_length() for _ in 'mnk')} dtype={random.choice(FLOATS)} addend={addend} "
        f"act={random.choice(['none', 'relu'])} layout={draw_list(LAYOUTS, 4 + (addend != 'none'))}"
    )


def draw_add():
    return f"{draw_pair()} dtype={draw_list(FLOATS, 3)} layout={draw_list(LAYOUTS, 3)}"


def draw_sum():
    count = random.choice([1, 2, 3, 4, 9, 17, 34])
    dtypes = random.sample(FLOATS + ["i8", "u8", "i32"], 3)
    scales = ",".join(str(round(random.uniform(-3, 3), random.randint(1, 4))) for _ in range(count))
    return (
        f"{spell(draw_shape())} count={count} scales={scales} dtype={draw_list(dtypes, count + 1)} "
        f"layout={draw_list(LAYOUTS, count + 1)} {random.choice(['', 'accumulate'])}"
    )


def draw_pairwise():
    return (
        f"{draw_pair()} dtype={random.choice(2 * FLOATS + INTEGERS + ['bool'])} "
        f"layout={draw_list(LAYOUTS, 3)} pred={random.choice(PREDICATES)} "
        f"eps={random.choice([1e-5, 0, 0.1, 2, 300.5])} falsy={random.choice([0, 0, 1, -1, 0.1])}"
    )


def draw_rowwise(operands):
    return (
        f"{spell(draw_shape() or [300])} dtype={random.choice(STORAGE)} "
        f"layout={draw_list(LAYOUTS, operands)}"
    )


def draw_softmax():
    return draw_rowwise(2)


def draw_rmsnorm():
    return f"{draw_rowwise(3)} eps={random.choice([1e-5, 0, 0.3])}"


def draw_attention():
    kv_heads, queries, keys = random.randint(1, 3), draw_length(), 2 * draw_length()
    return (
        f"{spell([kv_heads * random.randint(1, 3), queries, keys, draw_length()])} "
        f"kv-heads={kv_heads} dtype={random.choice(STORAGE)} layout={draw_list(LAYOUTS, 4)} "
        f"{random.choice(['', 'causal']) if queries <= keys else ''}"
    )


# ---- Answers: each is a value before narrowing, and how far from it arithmetic may stray -------


def product(a, b, addends, arithmetic):
    a, b = a.astype(np.longdouble), b.astype(np.longdouble)
    magnitude = abs(a) @ abs(b) + sum(abs(addend.astype(np.longdouble)) for addend in addends)
    return sum(addends, a @ b), (a.shape[-1] + 2) * np.finfo(arithmetic).eps * magnitude


def answer_matmul(inputs, options, arithmetic):
    return product(*inputs, [], arithmetic)


def answer_dense(inputs, options, arithmetic):
    value, slack = product(inputs[0], inputs[1].T, inputs[2:], arithmetic)
    return np.maximum(value, 0) if options.get("act") == "relu" else value, slack


def answer_add(inputs, options, arithmetic):
    return inputs[0].astype(arithmetic) + inputs[1].astype(arithmetic), None


def answer_sum(inputs, options, arithmetic):
    scales = [float(scale) for scale in options["scales"].split(",")]
    scales += [1] * ("accumulate" in options)
    assert len(scales) == len(inputs)
    terms = [scale * values.astype(np.longdouble) for scale, values in zip(scales, inputs)]
    return sum(terms), (len(terms) + 2) * np.finfo(arithmetic).eps * sum(map(abs, terms))


def answer_pairwise(inputs, options, arithmetic):
    eps, falsy = float(options["eps"]), float(options["falsy"])
    as_floats = inputs[0].astype(np.float64)
    if options["dtype"] in FLOATS:
        x, y = (values.astype(arithmetic) for values in inputs)
        eps, falsy = arithmetic(eps), arithmetic(narrow(falsy, options["dtype"]))
    else:  # Python's own integers never wrap, and compare with floats exactly.
        x, y = (values.astype(object) for values in inputs)
    answers = {
        "eq": x == y,
        "ne": x != y,
        "lt": x < y,
        "le": x <= y,
        "gt": x > y,
        "ge": x >= y,
        "close": (x == y) | (abs(x - y) <= eps),
        "far": abs(x - y) > eps,
        "and": (x != falsy) & (y != falsy),
        "or": (x != falsy) | (y != falsy),
        "xor": (x != falsy) ^ (y != falsy),
        "abs-lt": abs(x) < y,
        "abs-le": abs(x) <= y,
        "abs-gt": abs(x) > y,
        "abs-ge": abs(x) >= y,
        "isinf": np.isinf(as_floats),
        "isnan": np.isnan(as_floats),
        "finite": np.isfinite(as_floats),
        "nonfinite": ~np.isfinite(as_floats),
    }
    return np.broadcast_to(answers[options["pred"]], np.broadcast(*inputs).shape), None


def answer_softmax(inputs, options, arithmetic):
    value = scipy.special.softmax(inputs[0].astype(np.float64), axis=-1)
    return value, 32 * np.finfo(arithmetic).eps * value


def answer_rmsnorm(inputs, options, arithmetic):
    x, weight = (values.astype(np.float64) for values in inputs)
    value = x / np.sqrt(np.mean(x**2, axis=-1, keepdims=True) + float(options["eps"])) * weight
    return value, 32 * np.finfo(arithmetic).eps * abs(value)


def answer_attention(inputs, options, arithmetic):
    q, k, v = (np.repeat(each.astype(np.float64), len(inputs[0]) // len(each), 0) for each in inputs)
    scores = q @ k.transpose(0, 2, 1) / np.sqrt(q.shape[-1])
    if "causal" in options:
        queries, keys = scores.shape[1:]
        scores[:, ~np.tri(queries, keys, keys - queries, dtype=bool)] = -np.inf
    weights = scipy.special.softmax(scores, axis=-1)
    return weights @ v, 32 * np.finfo(arithmetic).eps * (weights @ abs(v))


OPS = {
    "matmul": (draw_matmul, answer_matmul),
    "dense": (draw_dense, answer_dense),
    "add": (draw_add, answer_add),
    "sum": (draw_sum, answer_sum),
    "pairwise": (draw_pairwise, answer_pairwise),
    "softmax": (draw_softmax, answer_softmax),
    "rmsnorm": (draw_rmsnorm, answer_rmsnorm),
    "attention": (draw_attention, answer_attention),
}


# ---- Judging -----------------------------------------------------------------------------------


def is_right(output, value, slack, dtype):
    if slack is not None:
        return (narrow(value - slack, dtype) <= output) & (output <= narrow(value + slack, dtype))
    exact = narrow(value, dtype)
    same = (output == exact) & (np.signbit(output) == np.signbit(exact))
    return same | (np.isnan(output) & np.isnan(exact))


def judge(op, problem, folder):
    options = dict(word.partition("=")[::2] for word in problem.split()[1:])
    dtypes = options["dtype"].split(":")
    paths = [folder / f"in{i}.npy" for i in range(len(list(folder.glob("in[0-9]*.npy"))))]
    inputs = [np.load(path) for path in paths + [folder / "initial.npy"] * ("accumulate" in options)]
    for i, values in enumerate(inputs):
        assert values.dtype == stored_type(dtypes[i % len(dtypes)]), f"{problem}: input {i}'s type"

    value, slack = OPS[op][1](inputs, options, np.float64 if "f64" in dtypes else np.float32)
    dtype = "bool" if op == "pairwise" else dtypes[-1]
    for name in ["expected"] + VARIANTS:
        output, place = np.load(folder / f"{name}.npy"), f"{op} {problem}: {folder}/{name}.npy"
        assert (output.shape, output.dtype) == (np.shape(value), stored_type(dtype)), place
        right = is_right(output, value, slack, dtype)
        assert np.all(right), f"{place} is wrong at {np.flatnonzero(~right)[:5]}"


def main(tbench, op, count, seed="1"):
    random.seed(op + seed)
    np.seterr(all="ignore")
    # Two texts can mean one problem, which would be dumped once, so no two have the same size.
    drawn = (OPS[op][0]() for _ in range(10 * int(count)))
    problems = list({text.split()[0]: text for text in drawn}.values())[: int(count)]
    command = [tbench, "check", op, "--json", "--dump", "dump", "--seed", seed, "--threads", "2"]
    command += ["--variant", ",".join(VARIANTS)] + [f"--problem={text}" for text in problems]
    results = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    assert [each["status"] for each in results["results"]] == ["ok"] * len(VARIANTS) * int(count)
    for number, problem in enumerate(problems):
        judge(op, problem, Path("dump", str(number)))


if __name__ == "__main__":
    main(*sys.argv[1:])

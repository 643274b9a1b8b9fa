# NumPy as a second judge of the references, and as the writer and reader of .npy files.
load common

judge() {
    "$PYTHON" "$BATS_TEST_DIRNAME/numpy_judge.py" "$TBENCH" "$1" $(($2 / THINNING))
}

# numpy: runs the script on standard input with NumPy imported.
numpy() {
    "$PYTHON" -c "import numpy as np
$(cat)"
}

@test "NumPy agrees with matmul's reference and variants" {
    judge matmul 40
}

@test "NumPy agrees with dense's reference and variants" {
    judge dense 40
}

@test "NumPy agrees with add's reference and variants" {
    judge add 60
}

@test "NumPy agrees with sum's reference and variants" {
    judge sum 60
}

@test "NumPy agrees with pairwise's reference and variants" {
    judge pairwise 150
}

@test "NumPy agrees with softmax's reference and variants" {
    judge softmax 30
}

@test "NumPy agrees with rmsnorm's reference and variants" {
    judge rmsnorm 30
}

@test "NumPy agrees with attention's reference and variants" {
    judge attention 30
}

@test "--input reads either order, either byte order and every version of the format" {
    numpy <<'END'
x = np.arange(2 * 67 * 131).reshape(2, 67, 131) % 1000 / 4
np.save("plain.npy", x.astype("<f4"))
np.save("fortran.npy", np.asfortranarray(x.astype(">f2")))
for version in 2, 3:
    with open(f"v{version}.npy", "wb") as file:
        np.lib.format.write_array(file, x.astype(">f8" if version == 2 else ">i4"), (version, 0))
END
    passes check sum --input plain.npy --input fortran.npy --input v2.npy --input v3.npy \
        --scales 1,2,4,8 --variant fast --dump out
    numpy <<'END'
inputs = [np.load(f"{name}.npy") for name in ["plain", "fortran", "v2", "v3"]]
for i, values in enumerate(inputs):
    assert np.array_equal(np.load(f"out/0/in{i}.npy"), values)
total = sum(2**i * values.astype("f8") for i, values in enumerate(inputs))
assert np.array_equal(np.load("out/0/fast.npy"), total)
END
}

@test "--input reads every type, and an array with no axes" {
    numpy <<'END'
for code in "f2 f4 f8 b1 i1 u1 i2 u2 i4 u4 i8 u8".split():
    np.save(f"x-{code}.npy", np.array([0, 1, 100]).astype(code))
    np.save(f"y-{code}.npy", np.array(1).astype(code))
END
    for x in x-*.npy; do
        passes check pairwise --pred ge --input "$x" --input "y${x#x}" --variant fast --dump "$x.out"
    done
    numpy <<'END'
import glob
answers = [np.load(path).tolist() for path in glob.glob("*.out/0/fast.npy")]
assert answers == 12 * [[False, True, True]]
END
}

@test "--input's values reach a kernel in whatever layout is asked for" {
    numpy <<'END'
np.save("a.npy", np.asfortranarray(np.arange(35, dtype="f4").reshape(5, 7)))
np.save("b.npy", np.arange(21, dtype="f4").reshape(7, 3))
END
    passes check matmul --input a.npy --input b.npy --layout c,f,step,flip,padded --variant fast --dump out
    numpy <<'END'
for i in range(4):
    assert np.array_equal(np.load(f"out/{i}/fast.npy"), np.load("a.npy").astype(int) @ np.load("b.npy").astype(int))
END
}

@test "--input names the file that it cannot use, and the cause" {
    numpy <<'END'
import pickle
np.save("good.npy", np.ones(100, "f4"))
np.save("other.npy", np.ones(99, "f4"))
np.save("objects.npy", np.array([{}, []], object))
np.save("records.npy", np.zeros(3, [("a", "f4"), ("b", "i4")]))
np.save("complex.npy", np.ones(3, "c8"))
np.save("words.npy", np.array(["a", "b"]))
np.save("empty.npy", np.ones((3, 0), "f4"))
np.savez("archive.npz", x=np.ones(3))
open("pickle.npy", "wb").write(pickle.dumps(np.ones(3)))
with open("deep.npy", "wb") as file:
    header = {"descr": "<f4", "fortran_order": False, "shape": 33 * (1,)}
    np.lib.format.write_array_header_1_0(file, header)
    file.write(bytes(4))
END
    head -c 500 good.npy >short.npy
    echo 1,2,3 >text.npy
    while IFS='|' read -r file cause; do
        refused "$file: $cause" check add --input good.npy --input "$file"
    done <<'END'
short.npy|the file is truncated: it holds 372 of the 400 bytes
objects.npy|the array holds pickled Python objects
pickle.npy|a pickled object
records.npy|the array is structured
complex.npy|the array holds complex numbers
words.npy|the array holds strings
empty.npy|the array is empty
deep.npy|the array has more than 32 axes
archive.npz|a zip archive
text.npy|not a .npy file
absent.npy|No such file
END
    refused "99" check add --input good.npy --input other.npy
}

@test "--dtype converts the input files, unless a value would be lost" {
    numpy <<'END'
rng = np.random.default_rng(5)
np.save("a.npy", np.asfortranarray(rng.normal(size=(3, 9000))).astype(">f8"))
np.save("b.npy", rng.integers(-9, 9, size=(9000, 2)))
np.save("huge.npy", np.array([1, 7e4]))
np.save("half.npy", np.array([1, 2.5]))
END
    passes check matmul --input a.npy --input b.npy --dtype half --variant naive,fast --dump out
    numpy <<'END'
for given, used in ("a", "in0"), ("b", "in1"):
    used = np.load(f"out/0/{used}.npy")
    assert used.dtype == np.float16 and (used == np.load(given + ".npy").astype(np.float16)).all()
END
    refused 'give --dtype to convert' matmul --input a.npy --input b.npy
    refused '70000, which f16 cannot hold' add --input huge.npy --input huge.npy --dtype f16
    refused '2.5, which i32 cannot hold' pairwise --input half.npy --input half.npy --dtype i32
}

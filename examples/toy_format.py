"""A model format of one's own, in one file: `symshape infer pairs.toy --rules toy_format.py`.

A toy file has a first line `toy`, and then one statement on each line. See PAIRS below.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import symshape
from symshape import Tensor

PAIRS = """toy
input x n 6
input w 12 k
pairs = reshape x -1 12
y = matmul pairs w
output y
"""

toy = symshape.Dialect("toy")


@toy("matmul", "(Tensor a, Tensor b)")
def matmul(ctx, a, b):
    return Tensor(symshape.matmul_shape(ctx, a.shape, b.shape), a.dtype)


@toy("reshape", "(Tensor x, IntArray target)")
def reshape(ctx, x, target):
    return Tensor(symshape.reshape_shape(ctx, x.shape, target), x.dtype)


class ToyFormat(symshape.Format):
    name = "toy"

    def recognises(self, file):
        return file.read(4) == b"toy\n"

    def read(self, file, path, writable):
        build = symshape.Builder()
        value = build.program.value
        for line in file.read().decode(errors="replace").splitlines()[1:]:
            match [int(w) if w.removeprefix("-").isdecimal() else w for w in line.split()]:
                case ["input", name, *sizes]:
                    build.input(name, sizes)
                case [name, "=", "reshape", x, *target]:
                    build.op("toy.reshape", value(x), target=target, results=[name])
                case [name, "=", kind, *operands]:
                    build.op(f"toy.{kind}", *map(value, operands), results=[name])
                case ["output", name]:
                    build.output(value(name))
                case _:
                    raise symshape.ModelError(f"cannot read the line {line!r}")
        return build.program


symshape.register_format(ToyFormat())

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        (path := Path(folder, "pairs.toy")).write_text(PAIRS)
        print(symshape.infer(path))

"""Questions for the completeness benchmark, as plain Python text that no tool has simplified.

Two formulas drawn at random are rarely comparable. So a pool of formulas is evaluated at sizes
that meet the facts, and the questions are the relations that held at all of them with no room to
spare. Most of those are true, and the rest are near misses that would expose a wrong proof.
"""

import re
from collections.abc import Iterator
from itertools import combinations
from math import inf
from pathlib import Path
from random import Random
from typing import NamedTuple

import symshape
from constraints.queries import closest

Point = dict[str, int]
SCALES = (2, 4, 8, 16, 40, 100)
OPPOSITE = {"==": "!=", "<=": ">", "<": ">="}


class Question(NamedTuple):
    facts: tuple[str, ...]
    claim: str
    signed: frozenset[str] = frozenset()  # every other name is a size


def broadcast(*sizes: int) -> int:
    if len(stretched := set(sizes) - {1}) > 1:
        raise ArithmeticError
    return min(stretched, default=1)


def names(*texts: str) -> list[str]:
    words = set(re.findall(r"[^\W\d]\w*", " ".join(texts)))
    return sorted(words - {"min", "max", "broadcast", "if", "else", "and", "or", "not", "in"})


def conjectures(pool: dict[str, list[int]], random: Random) -> Iterator[str]:
    """Tight relations among formulas with these values. Some are stated as their opposites."""
    varying = {text: values for text, values in pool.items() if len(set(values)) > 1}
    found = []
    for (x, xs), (y, ys) in combinations(varying.items(), 2):
        gaps = [b - a for a, b in zip(xs, ys, strict=True)]
        if not any(gaps):
            found += [(x, "==", y)] * 3
        elif min(gaps) in (0, 1):
            found.append((x, "<" if min(gaps) else "<=", y))
        elif max(gaps) in (0, -1):
            found.append((y, "<" if max(gaps) else "<=", x))
        elif min(gaps) == -1:
            found.append((x, "<=", f"{y} + 1"))
        for top, tops, bottom, bottoms in (x, xs, y, ys), (y, ys, x, xs):
            if min(bottoms) > 0 and not any(a % b for a, b in zip(tops, bottoms, strict=True)):
                found.append((f"{top} % {bottom}", "==", "0"))
    for text, values in varying.items():
        if modulus := next((m for m in (8, 6, 4, 3, 2) if len({v % m for v in values}) == 1), 0):
            found.append((f"{text} % {modulus}", "==", str(values[0] % modulus)))
        if values.count(max(values)) > 2:
            found.append((text, "<=", str(max(values))))
    random.shuffle(found)
    for left, sign, right in dict.fromkeys(found):
        yield f"{left} {OPPOSITE[sign] if random.random() < 0.25 else sign} {right}"


class Kernel:
    """The sizes, facts and index arithmetic of an imaginary loop nest."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.sizes = random.sample("abchnw", random.randint(2, 4))
        self.facts: list[str] = []
        self.pool = list(self.sizes)
        self.indices: list[tuple[str, str]] = []  # each with its extent
        for _ in range(random.randint(0, 2)):
            self.declare()
        steps = [self.flatten, self.split, self.split, self.tile, self.slide, self.derive]
        for _ in range(random.randint(1, 3)):
            random.choice([*steps, self.derive])()

    def declare(self) -> None:
        x, y, z, u = self.random.sample([*self.sizes, "p", "q"], 4)
        c, limit = self.random.choice([2, 3, 4, 8, 16]), self.random.choice([12, 16, 32, 64])
        fact, *related = self.random.choice(
            [
                [f"{x} >= {c}"],
                [f"{x} <= {limit}"],
                [f"{x} <= {y}", f"({x}*{z})", f"({y}*{z})"],
                [f"{x} < {y}", f"({x}*{x})", f"({y}*{y})"],
                [f"{x} % {c} == {self.random.choice([0, 0, 1])}", f"({x}*{y})", f"({x}*{x})"],
                [f"{y} >= 1 and {x} % {y} == 0", f"({x}//{y})", f"({x}*{z}//{y})"],
                [f"{x} + {y} <= {limit}", f"({x}*{y})", f"({x}*({x} + {y}))"],
                [f"{x}*{y} <= {limit}", f"({x}*{y}*{z})", f"({limit}*{z})"],
                [f"{u} >= 1 and {x}*{y} == {z}*{u}", f"({x}*{y}//{u})", f"({x}*{y})"],
                [f"{x} == {y}*{z}"],
                [f"{x}*{x} == {y}*{z}", f"min({y}, {z})", f"max({y}, {z})"],
            ]
        )
        self.facts.append(fact)
        self.pool += [*related, *names(fact)]

    def divisor(self) -> str:
        if self.random.random() < 0.4:
            return str(self.random.choice([2, 3, 4, 8, 16]))
        size = self.random.choice([*self.sizes, "k", "k"])
        self.facts.append(f"{size} >= 1")
        self.pool.append(size)
        return size

    def loop(self, extent: str) -> str:
        index = f"t{len(self.facts)}"
        self.facts.append(f"{index} < {extent}")
        self.keep(index, extent)
        return index

    def keep(self, index: str, extent: str) -> None:
        self.indices.append((index, extent))
        self.pool += [index, extent]

    def index(self) -> tuple[str, str]:
        if not self.indices or self.random.random() < 0.2:
            self.loop(self.random.choice(self.sizes))
        return self.random.choice(self.indices[-2:])

    def flatten(self) -> None:
        (i, rows), width = self.index(), self.random.choice(self.sizes)
        self.keep(f"({i}*{width} + {self.loop(width)})", f"({rows}*{width})")

    def split(self) -> None:
        (i, extent), d = self.index(), self.divisor()
        self.keep(f"({i} % {d})", d)
        self.keep(f"({i}//{d})", f"(({extent} + {d} - 1)//{d})")
        self.pool.append(f"({extent}//{d})")

    def tile(self) -> None:
        n, d = self.random.choice(self.sizes), self.divisor()
        count = self.random.choice([f"({n}//{d})", f"(({n} + {d} - 1)//{d})"])
        i = self.loop(count)
        length = self.random.choice([d, f"min({d}, {n} - {i}*{d})"])
        self.keep(f"({i}*{d} + {self.loop(length)})", f"({count}*{d})")

    def slide(self) -> None:
        n, stride, window = self.random.choice(self.sizes), self.divisor(), self.divisor()
        padded = self.random.choice([n, f"({n} + 2)", f"({n} + 2*({window}//2))"])
        self.facts.append(f"{padded} >= {window}")
        place = self.loop(f"(({padded} - {window})//{stride} + 1)")
        self.keep(f"({place}*{stride} + {self.loop(window)})", padded)

    def derive(self) -> None:
        x, y = self.random.choice(self.pool), self.random.choice(self.pool)
        d, e = self.divisor(), self.divisor()
        self.pool += self.random.choice(
            [
                [f"({x}//{d})", f"({y}//{d})", f"(({x} + {y})//{d})", f"({x}//{d} + {y}//{d})"],
                [f"({x}//{d}//{e})", f"({x}//({d}*{e}))", f"({x}//{e})"],
                [f"({x} % ({d}*{e}))", f"({x} % ({d}*{e}) % {d})", f"({x} % {d})"],
                [f"({x} + ({d} - {x} % {d}) % {d})", f"(({x} + {d} - 1)//{d}*{d})", f"({x} + {d})"],
                [f"({x}*{y}//{d})", f"({x}//{d}*{y})", f"({x}*{y})"],
                [f"min({x}, {y})", f"max({x} - {d}, 0)", f"(min({x}, {y})//{d})", f"({x}//{d})"],
                [f"({x}*({x} + 1))", f"({x}*({x} + 1)//2)", f"({y}*({y} + 1)//2)", f"({x}*{x})"],
                [f"({x}*{x} + {y}*{y})", f"(2*{x}*{y})", f"(({x} + {y})*({x} + {y}))"],
                [f"(({x} + {y}) % {d})", f"(({x} % {d} + {y}) % {d})", f"({x} % {d} + {y} % {d})"],
            ]
        )

    def points(self, wanted: int) -> list[Point]:
        """Sizes that meet the facts. Each symbol is drawn until the facts on it hold."""
        order = sorted(names(*self.facts, *self.pool), key=lambda name: (len(name), name))
        due = {name: ["True"] for name in order}
        for fact in self.facts:
            due[max(names(fact), key=order.index)].append(fact)
        checks = {name: compile(" and ".join(due[name]), "", "eval") for name in order}
        found: list[Point] = []
        for _ in range(10 * wanted):
            point: Point = {}
            for name in order:
                for _ in range(12):
                    point[name] = self.random.randint(0, self.random.choice(SCALES))
                    if _holds(checks[name], point):
                        break
                else:
                    break
            else:
                found.append(point)
                if len(found) == wanted:
                    return found
        return []


def _holds(check: object, point: Point) -> bool:
    try:
        return bool(eval(check, {}, point))  # the grammar's own text, never a model's
    except ZeroDivisionError:
        return False


def from_grammar(random: Random) -> Iterator[Question]:
    """An endless stream, with at most two questions for each set of facts."""
    while True:
        kernel = Kernel(random)
        if points := kernel.points(100):
            codes = {text: compile(text, "", "eval") for text in kernel.pool}
            pool = {text: [eval(code, {}, p) for p in points] for text, code in codes.items()}
            facts = tuple(dict.fromkeys(kernel.facts))
            claims = [claim for claim in conjectures(pool, random) if claim not in facts]
            yield from (Question(facts, claim) for claim in claims[:2])


def from_model(path: Path, random: Random, most: int) -> list[Question]:
    """Under a model's facts, relations among its sizes and element counts; and each fact, given
    the others.
    """
    analysis = symshape.ShapeConstraintIRAnalysis(symshape.load(path))
    facts = [fact for fact in analysis.store.facts if " where " not in str(fact)]
    answers = {analysis.get_shape_or_data(value): None for value in analysis.program.values()}
    tensors = [answer for answer in answers if isinstance(answer, symshape.Tensor)]
    sizes = {size: None for tensor in tensors for size in (*tensor.shape, tensor.numel)}
    short = [size for size in sizes if isinstance(size, symshape.DimExpr) and len(str(size)) < 200]
    chosen = random.sample(short, min(len(short), 30))
    atoms = sorted({atom for each in (*facts, *chosen) for atom in each.symbols}, key=str)
    wishes = ({a: random.randint(0, 4 * random.choice(SCALES)) for a in atoms} for _ in range(20))
    points = [point for wish in wishes if (point := closest(facts, wish))]
    pool = {f"({size})": [symshape.evaluate(size, point) for point in points] for size in chosen}
    ranges = [f"{atom} >= {atom.lo}" for atom in atoms if atom.lo not in (0, -inf)]
    ranges += [f"{atom} <= {atom.hi}" for atom in atoms if atom.hi != inf]
    texts, signed = [*map(str, facts)], frozenset(atom.name for atom in atoms if atom.lo < 0)
    defined = {text: values for text, values in pool.items() if None not in values}
    claims = list(conjectures(defined, random))[: most // 2]
    found = [Question((*texts, *ranges), claim, signed) for claim in claims]
    for text in random.sample(texts, min(len(texts), most // 2)):
        found.append(Question((*[t for t in texts if t != text], *ranges), text, signed))
    return found

"""One random program, with all that symshape makes of it compared against real runs."""

import warnings
from collections import Counter
from copy import deepcopy
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import symshape
from symshape.testing.programs.drawing import built, random_recipe
from tests.differential import runs
from tests.differential.promise import Fault, Promise, check
from tests.differential.rewrites import Rewrites
from tests.differential.runs import Array, Refused
from tests.generation.languages import RefusedError, in_c, in_python

# Each part, and how many seeds there are for each one that it is tried on.
PARTS = dict(report=1, simplify=1, contract=2, python=2, annotate=2, tvm=5, iree=11, eval=7, c=50)
# These parts reduce the contract. That takes seconds for the few programs whose conditions have
# more characters than this, so of those programs only one in ten is given to them.
REDUCING, LONG_CONDITIONS = ("contract", "python", "eval", "c"), 200


def drawn(format, seed):
    return random_recipe(Random(seed), format, control_flow=seed % 3 > 0)


def parts_for(seed, without=()):
    return [part for part, period in PARTS.items() if seed % period == 0 and part not in without]


class Trial:
    """`counts` says how much was compared. `run` raises a Fault at the first disagreement."""

    def __init__(self, recipe, seed):
        self.recipe, self.model, self.counts = recipe, built(recipe), Counter()
        self._seed, self._random = seed, Random(seed)
        self._cases = runs.cases(recipe, self._random)
        self.part = "report"  # the one in hand

    def run(self, parts):
        if isinstance(self.model, tuple):
            self.counts["programs that Paddle does not build"] += 1
            return
        self.counts["programs"] += 1
        results = runs.run(self.model, self._cases, every_value=True)
        pairs = zip(self._cases, results, strict=True)
        self._runs = [(case, got) for case, got in pairs if not getattr(got, "is_void", False)]
        self._good = [(case, got) for case, got in self._runs if not isinstance(got, Refused)]
        self._refused = [case for case, got in self._runs if isinstance(got, Refused)]
        self.counts["void runs"] += len(results) - len(self._runs)
        try:
            self._promise = Promise(self.model)
            self._sizes = {id(case): self._sizes_in(case, got) for case, got in self._runs}
            self._promised = [(case, got) for case, got in self._good if self._is_promised(case)]
            for part in filter(self._can_afford, parts):
                self.part = part
                getattr(self, f"_check_{part}")()
        except Fault:
            raise
        except symshape.ShapeError as error:
            self._check_contradiction(error)
        except Exception as error:
            raise Fault(f"{self.part} raises {type(error).__name__}", error) from error

    def _can_afford(self, part):
        conditions = self._promise.constraints + self._promise.assumptions
        is_long = sum(len(claim.formula) for claim in conditions) > LONG_CONDITIONS
        return not (is_long and part in REDUCING and self._seed % 10)

    def _check_contradiction(self, error):
        """Any part may find that the shapes contradict each other, if the model never runs."""
        for case, arrays in self._good:
            if not self._skips_an_empty_operand(case, arrays):
                message = f"it runs at {case.sizes}, but: {error}"
                raise Fault(f"{self.part} finds a contradiction", message) from error
        self.counts["contradictory programs"] += 1

    def _skips_an_empty_operand(self, case, arrays):
        """onnxruntime's Concat does not check an empty operand, a corner in docs/limits.md.

        A U-Net of the wrong height thus runs at batch 0, and is rightly called contradictory.
        Nor does Paddle's transpose check the rank of an empty operand.
        """
        skips = any(step.op.startswith(("Concat", "transpose")) for step in self.recipe.body.walk())
        return skips and not case.is_usual and runs.has_an_empty_tensor(arrays)

    def _sizes_in(self, case, arrays):
        sizes = self._promise.input_sizes(case.feeds)
        if isinstance(arrays, Refused):
            return sizes
        return self._promise.with_bound(sizes, self._promise.claims(arrays))

    def _breaks(self, case, claims):
        return [claim for claim in claims if claim.fails(self._sizes[id(case)])]

    def _may_break(self, case, claims):
        return any(claim.may_fail(self._sizes[id(case)]) for claim in claims)

    def _is_promised(self, case):
        """Whether the case surely meets the assumptions, the unlisted ones too."""
        promise = self._promise
        # docs/limits.md takes for granted that sizes do not overflow, as a cast of NaN would.
        overflows = any(abs(size) >= 2**62 for size in self._sizes[id(case)].values())
        if overflows or self._may_break(case, promise.assumptions):
            return False
        return not (
            self._may_break(case, promise.constraints) and self._may_break(case, promise.premises)
        )

    # ---- the report and the contract

    def _check_report(self):
        promise, counts = self._promise, self.counts
        for case, arrays in self._promised:
            claims = promise.claims(arrays) + promise.claims(arrays, "outputs") + promise.bounds()
            check(claims + promise.constraints, self._sizes[id(case)])
            entries = [promise.report["values"].get(name) for name in arrays]
            unknown = sum(bool(entry and entry.get("cause")) for entry in entries)
            counts.update({"values": len(arrays) - unknown, "unknown values": unknown, "runs": 1})
            counts["runs with a size of 0"] += any(0 in x.shape for x in case.feeds.values())
        counts["runs outside the assumptions"] += len(self._good) - len(self._promised)
        for case in self._refused:
            counts["refused runs"] += 1
            counts["refused runs that break a constraint"] += any(
                self._breaks(case, promise.constraints)
            )
        self._check_assumptions()

    def _check_contract(self):
        promise = self._promise
        for case, _ in self._promised:
            if not self._may_break(case, promise.premises):
                check(promise.requirements + promise.on_contents, self._sizes[id(case)])
                self.counts["runs that the contract accepts"] += 1
        for case in self._refused:
            if self._breaks(case, promise.requirements):
                self.counts["runs that the contract refuses"] += 1
            elif not self._may_break(case, promise.premises):
                for claim in self._breaks(case, promise.constraints):
                    raise Fault("contract", f"it accepts {case.sizes} against {claim.formula}")

    def _check_assumptions(self):
        """An assumption may cut off a corner, but not every run at usual sizes."""
        usual = [
            case for case, got in self._good if case.is_usual and not runs.has_an_empty_tensor(got)
        ]
        for claim in self._promise.assumptions if len(usual) > 1 else ():
            if all(self._breaks(case, [claim]) for case in usual):
                raise Fault(claim.kind, f"{claim.about}: {claim.formula} excludes the usual sizes")

    def _check_eval(self):
        """At one input, whose sizes reach the rules as numbers."""
        for case, arrays in self._random.sample(self._promised, bool(self._promised)):
            sizes = self._promise.input_sizes(case.feeds)
            found = symshape.evaluate_model(self.model, sizes=sizes)
            if found["violations"]:
                raise Fault("eval", f"it runs at {sizes}, but: {found['violations']}")
            shapes = {name: entry.get("shape") for name, entry in found["values"].items()}
            self._compare_shapes("eval", case, shapes, arrays)

    # ---- generated code

    def _check_python(self):
        self._check_code("Python", in_python(self.model, None, all_values=True))

    def _check_c(self):
        with TemporaryDirectory() as folder:
            self._check_code("C", in_c(self.model, Path(folder), all_values=True))

    def _check_code(self, language, shapes):
        promise, kind = self._promise, f"generated {language}"
        for case, got in self._runs:
            is_promised = any(case is other for other, _ in self._promised)
            contents = {name: [int(x)] for name, x in case.feeds.items() if not x.shape}
            try:
                found = shapes({name: x.shape for name, x in case.feeds.items()}, contents)
            except RefusedError as error:
                if is_promised:
                    raise Fault(kind, f"it runs at {case.sizes}, but: {error}") from None
                self.counts[f"refusals by {kind}"] += 1
                continue
            sizes = promise.input_sizes(case.feeds)
            for claim in promise.requirements + promise.assumptions:
                if claim.fails(sizes):
                    raise Fault(kind, f"it accepts {sizes} against {claim.formula}")
            if is_promised:
                self._compare_shapes(kind, case, found, got)

    def _compare_shapes(self, kind, case, shapes, arrays):
        for name, real in arrays.items():
            if isinstance(real, Array) and (shape := shapes.get(name)) is not None:
                if len(shape) != len(real.shape) or not all(map(_admits, shape, real.shape)):
                    raise Fault(kind, f"{name} is {shape}, and {real.shape} at {case.sizes}")
                self.counts[f"values of {kind}"] += 1

    # ---- written files

    def _check_annotate(self):
        self._compare_file("annotated", symshape.annotate(self.model), self._promised)

    def _check_simplify(self):
        program = symshape.load(deepcopy(self.model))
        rewrites = Rewrites(program)
        simple = symshape.simplify(program)
        if len(program.walk()) > rewrites.op_count:
            raise Fault("simplified", "it has more ops than the original")
        self.counts.update(rewrites.found())
        self._compare_file("simplified", simple, self._runs)

    def _check_tvm(self):
        self._check_compiler("TVM")

    def _check_iree(self):
        self._check_compiler("IREE")

    def _check_compiler(self, name):
        if self.recipe.format == "onnx":
            with warnings.catch_warnings(action="ignore"):  # Loops are named, and still compared.
                model = symshape.simplify(self.model, target=name.lower())
            self._compare_file(f"simplified for {name}", model, self._promised)

    def _compare_file(self, kind, model, originals):
        """Good runs give the same outputs, and refused ones still fail."""
        cases = [case for case, _ in originals]
        for (case, wanted), got in zip(originals, cases and runs.run(model, cases), strict=True):
            fault = runs.difference(wanted, got)
            if fault and not self._is_from_unwritten_memory(case, wanted, got):
                raise Fault(kind, f"at {case.sizes}, {fault}")
            self.counts[f"runs of the {kind} file"] += 1

    def _is_from_unwritten_memory(self, case, wanted, got):
        """Some kernels return early at an empty operand, and leave their result unwritten.

        Two runs of Paddle's `max` over an empty axis give different floats. So do two runs of
        onnxruntime's Concat and ConcatFromSequence, if an empty operand misfits.
        """
        if self._may_gather_from_nothing(case):
            return True
        joins = [claim for claim in self._promise.premises if "of onnx.Concat" in claim.kind]
        if self._may_break(case, joins) or runs.difference(wanted, runs.run(self.model, [case])[0]):
            return True
        if isinstance(wanted, Refused) or runs.difference(wanted, got, floats=False):
            return False
        # The operands of an op in a region are not seen, so they may be empty too.
        inner = self.recipe.body.walk()[len(self.recipe.body.steps) :]
        return runs.has_an_empty_tensor(wanted) or any(s.op == "ConcatFromSequence" for s in inner)

    def _may_gather_from_nothing(self, case):
        """Paddle's `gather` leaves its result unwritten if the tensor is empty.

        A run that fails, or an op in a region, does not show its operands, so they may be empty.
        """
        arrays = next(got for other, got in self._runs if other is case)
        seen = {} if isinstance(arrays, Refused) else arrays
        gathers = [op for op in symshape.load(self.model).walk() if op.name == "paddle.gather"]
        sources = [seen.get(op.operands[0].name) for op in gathers]
        return any(x is None or 0 in x.shape for x in sources)


def _admits(size, real):
    """A size is a number, a range as generated code or `eval` gives it, or unknown."""
    if isinstance(size, dict):
        lo, hi = (end if isinstance(end, int) else real for end in (size["min"], size["max"]))
        return lo <= real <= hi
    return real in size if isinstance(size, range) else not isinstance(size, int) or size == real

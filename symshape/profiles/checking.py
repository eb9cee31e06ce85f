"""Checking the min, opt and max shapes of TensorRT profiles against a contract."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from constraints import Condition, ConstraintStore, is_symbol, substitute
from infer_rules import ModelError
from symshape.contracts.contract import Contract
from symshape.contracts.guards import Guarded
from symshape.evaluation.violations import judge
from symshape.profiles.inputs import ProfileInputs
from symshape.profiles.proposals import proposed
from symshape.profiles.trtexec import Numbers, Options, by_input, read_options, write_options
from symshape.reporting.contract_entries import ContractEntries
from symshape.reporting.entries import Json
from symshape.reporting.guards import outside_warning


def profile_entry(
    contract: Contract, text: str, entries: ContractEntries
) -> tuple[Json, list[str]]:
    """The report's entry and any warnings, for trtexec's options or for ranges to propose in."""
    checker = _Checker(contract, entries)
    if re.search(r"""(?:^|[\s"'])--""", text):
        options = checker.resolved(read_options(text, checker.warnings))
    else:
        options = Options([proposed(contract, checker.inputs, text)], {}, 0)
    violations: list[Json] = []
    for number, profile in enumerate(options.profiles):
        found = list(checker.violations(profile, options.run if number == options.used else {}))
        violations += [v | {"profile": number} for v in found] if options.profiles[1:] else found
    entry: Json = {
        **options.profiles[0],
        "profiles": options.profiles,
        "shape_tensors": checker.inputs.shape_tensors,
        "trtexec": write_options(options),
        "violations": violations,
    }
    return entry, list(dict.fromkeys(checker.warnings))


class _Checker:
    def __init__(self, contract: Contract, entries: ContractEntries) -> None:
        self._contract, self._entries = contract, entries
        self.inputs = ProfileInputs(contract)
        self._guarded = Guarded.of(contract)
        self.warnings: list[str] = []

    def resolved(self, options: Options) -> Options:
        """The options with each input by its own name, and with trtexec's defaults."""
        profiles = [
            {point: self._with_defaults(self._by_input(given)) for point, given in profile.items()}
            for profile in options.profiles
        ]
        return Options(profiles, self._by_input(options.run), options.used)

    def _by_input(self, given: Numbers) -> Numbers:
        if given and not self.inputs.formulas:
            raise ModelError("no input of the model is dynamic, so trtexec takes no shapes for it")
        found = by_input(given, self._contract.inputs, self.inputs.formulas)
        for name, numbers in found.items():
            if name not in self.inputs.shape_tensors and min(numbers, default=0) < 0:
                raise ModelError(f"input {name} cannot have the size {min(numbers)}")
        return found

    def _with_defaults(self, given: Numbers) -> Numbers:
        left_out = {name: ones for name, ones in self.inputs.defaults.items() if name not in given}
        for name, ones in left_out.items():
            self.warnings.append(f"input {name} is left out of a profile, so trtexec takes {ones}")
        return given | left_out

    def violations(self, profile: Mapping[str, Numbers], run: Numbers) -> Iterator[Json]:
        points, order = dict(profile), [("min", "opt", "opt"), ("opt", "max", "max")]
        if (shapes := profile["opt"] | run) not in profile.values():
            points["run"] = shapes
            order += [("min", "run", "run"), ("run", "max", "run")]
        for point, given in points.items():
            yield from (violation | {"point": point} for violation in self._broken(given))
        for lower, upper, blamed in order:
            for name, numbers in points[lower].items():
                part = name if name in self.inputs.shape_tensors else f"{name}.shape"
                for i, (a, b) in enumerate(zip(numbers, points[upper].get(name, ()), strict=False)):
                    if a > b:
                        reason = f"{part}[{i}] is {a} in {lower} and {b} in {upper}"
                        yield _misfit(f"{lower} <= {upper}", reason) | {"point": blamed}

    def _broken(self, given: Numbers) -> list[Json]:
        shapes, contents = dict(given), dict[str, int]()
        for name in self.inputs.shape_tensors:
            items, numbers = self.inputs.formulas[name], shapes.pop(name)
            if len(items) != len(numbers):
                reason = f"{name} is a shape tensor, so the numbers are its {len(items)} elements"
                return [_misfit(f"{name}.size == {len(items)}", reason)]
            contents |= {str(i): n for i, n in zip(items, numbers, strict=True) if is_symbol(i)}
        verdict = judge(self._contract, shapes, contents, self._entries)
        self._warn_outside_guards(verdict.sizes)
        return verdict.violations or self._broken_for_all_contents(verdict.sizes)

    def _warn_outside_guards(self, sizes: Mapping[str, int]) -> None:
        for condition in self._guarded.refusing(sizes) if self._guarded else ():
            guard = self._entries.condition(condition)
            self.warnings.append(outside_warning("some of the profile's shapes break", guard))

    def _broken_for_all_contents(self, sizes: Mapping[str, int]) -> list[Json]:
        """The lines that no contents can meet together, such as those of a flag's two arms.

        If only some contents will do, that is a warning.
        """
        contract = self._contract
        left = [
            (substitute(f.condition, sizes), f)
            for f in (*contract.binding(), *contract.on_contents)
        ]
        open_ = {c: fact for c, fact in reversed(left) if isinstance(c, Condition)}
        if clashing := ConstraintStore(open_).conflict():
            return [self._entries.cause(open_[condition]) | {"sizes": {}} for condition in clashing]
        # Do not warn of a condition on contents that every profile would have to meet.
        anyway = ConstraintStore([c for c, fact in left if c is fact.condition])
        for condition in open_:
            if condition.symbols <= set(self.inputs.free) and not anyway.decide(condition):
                needed = self._entries.condition(condition)
                self.warnings.append(f"some of the profile's shapes run only if {needed}")
        return []


def _misfit(expr: str, reason: str) -> Json:
    return {"expr": expr, "kind": "shape", "reason": reason, "sizes": {}}

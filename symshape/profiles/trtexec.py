"""trtexec's shape options, read and written in the way that trtexec reads them."""

from __future__ import annotations

import re
import shlex
from collections.abc import Collection, Sequence
from typing import NamedTuple

from infer_rules import ModelError
from symshape.support.text import clipped, no_such

POINTS = ("min", "opt", "max")
NUMBER = "-?[0-9]{1,18}"

Numbers = dict[str, list[int]]  # by input, or by a pattern with a wildcard
Profile = dict[str, Numbers]  # by point

_VALUED = re.compile(r"--((?:min|opt|max)Shapes|shapes|profile|useProfile)(?:=(.*))?", re.DOTALL)
_LINE_BREAK = re.compile(r"[\\^`][ \t]*\r?\n")  # a continued line in sh, cmd or PowerShell
# Where a point takes its numbers from, if its own option does not name an input.
_FALLBACKS = {"min": POINTS, "opt": ("opt", "max", "min"), "max": ("max", "opt", "min")}


class Options(NamedTuple):
    profiles: list[Profile]
    run: Numbers  # the shapes to run at
    used: int  # the number of the profile that the run uses


def read_options(text: str, warnings: list[str]) -> Options:
    """Any other of trtexec's options may stand among those that give shapes."""
    numbered: dict[int, Profile] = {}
    loose: Profile = {}
    others: dict[str, str] = {}
    current = loose
    for name, value in _options(text, warnings):
        if name == "profile":
            if (number := _profile_number(value)) in numbered:
                raise ModelError(f"--profile={number} is given twice")
            current = numbered[number] = {}
        elif name.endswith("Shapes"):
            if name[:3] in current:
                raise ModelError(f"--{name} is given twice; start each profile with --profile=N")
            current[name[:3]] = _numbers(value)
        elif name in others:
            raise ModelError(f"--{name} is given twice")
        else:
            current = loose  # a profile's options follow it directly
            others |= {name: value} if name else {}
    if numbered and loose:
        raise ModelError(f"--{next(iter(loose))}Shapes must directly follow its --profile=N")
    if missing := set(range(len(numbered))) - numbered.keys():
        raise ModelError(
            f"--profile={min(missing)} is missing: the numbers go from 0 without a gap"
        )
    profiles = [numbered[number] for number in sorted(numbered)] or [loose]
    if (used := _profile_number(others.get("useProfile", "0"))) >= len(profiles):
        raise ModelError(f"--useProfile={used} names no profile")
    run = _numbers(others["shapes"]) if "shapes" in others else {}
    return Options([_completed(profile, run) for profile in profiles], run, used)


def _options(text: str, warnings: list[str]) -> list[tuple[str, str]]:
    """Each word as an option's name and value. The name is empty unless it bears on shapes."""
    try:
        words = iter([word for word in shlex.split(_LINE_BREAK.sub(" ", text)) if word.strip()])
    except ValueError as error:
        raise ModelError(f"the profile cannot be read: {str(error).lower()}") from None
    found = []
    for word in map(str.strip, words):
        if (option := _VALUED.fullmatch(word)) is None:
            if re.match(r"(?i)\W*(min|opt|max)?[-_]?shapes?(=|$)", word):
                raise ModelError(f"trtexec has no option {word.partition('=')[0]!a}")
            found.append(("", word))
        elif option[2] is None:
            warnings.append(f"trtexec reads no value after a space: write --{option[1]}=VALUE")
            found.append((option[1], next(words, "")))
        else:
            found.append((option[1], option[2]))
    return found


def _profile_number(text: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", text):
        raise ModelError(f"a profile's number is a whole number from 0 up, not {clipped(text)!r}")
    return int(text)


def _numbers(text: str) -> Numbers:
    """The text is cut at every comma, and a name ends at its last colon."""
    found = {}
    for item in text.removesuffix(",").split(","):
        name, _, sizes = item.rpartition(":")
        if not name or not re.fullmatch(rf"|scalar|{NUMBER}(x{NUMBER})*", sizes):
            raise ModelError(f"{clipped(item)!r} is no shape: write it as in x:1x3x224x224")
        is_quoted = len(name) > 1 and name[0] == name[-1] == "'"
        found[name[1:-1] if is_quoted else name] = list(map(int, re.findall(NUMBER, sizes)))
    return found


def _completed(given: Profile, run: Numbers) -> Profile:
    completed: Profile = {point: dict(run) for point in POINTS}
    for point, sources in _FALLBACKS.items():
        for source in reversed(sources):
            completed[point] |= given.get(source, {})
    return completed


def _fits(pattern: str, name: str) -> bool:
    start, wildcard, end = pattern.partition("*")
    if not wildcard or "*" in end:
        return pattern == name
    return name.startswith(start) and name[len(start) :].endswith(end)


def by_input(given: Numbers, inputs: Collection[str], dynamic: Collection[str]) -> Numbers:
    """Expand the wildcards over the dynamic inputs. An exact name beats a wildcard."""
    for pattern in given:
        if not any(pattern == name or _fits(pattern, name) for name in inputs):
            raise ModelError(no_such("input", pattern, inputs))
    found = {name: given[name] for name in inputs if name in given}
    for name in dynamic:
        if name not in found and (fitting := [p for p in given if _fits(p, name)]):
            if any(given[pattern] != given[fitting[0]] for pattern in fitting):
                raise ModelError(f"input {name} fits {' and '.join(fitting)}: give it by its name")
            found[name] = given[fitting[0]]
    return {name: found[name] for name in inputs if name in found}


def write_options(options: Options) -> str:
    words = []
    for number, profile in enumerate(options.profiles):
        words += [f"--profile={number}"] if len(options.profiles) > 1 else []
        words += [f"--{point}Shapes={_spelled(given)}" for point, given in profile.items() if given]
    words += [f"--shapes={_spelled(options.run)}"] if options.run else []
    words += [f"--useProfile={options.used}"] if options.used else []
    return shlex.join(words)


def _spelled(given: Numbers) -> str:
    patterns = {name: _pattern(name, given) for name in given}
    return ",".join(f"{patterns[name]}:{_joined(numbers)}" for name, numbers in given.items())


def _joined(numbers: Sequence[int]) -> str:
    return "x".join(map(str, numbers)) or "scalar"


def _pattern(name: str, given: Numbers) -> str:
    """Only a wildcard can reach a name with a comma."""
    pattern = re.sub("(?s),(.*,)?", "*", name)
    if "," in name:
        rivals = [other for other in given if "," in other and given[other] != given[name]]
        if not _fits(pattern, name) or any(_fits(pattern, other) for other in rivals):
            raise ModelError(f"trtexec cannot name the input {name!r}, because of its comma")
    return f"'{pattern}'" if ":" in pattern else pattern

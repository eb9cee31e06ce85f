"""How many questions the store decides: python benchmarks/completeness.py [MODEL...]

The questions come from a grammar of index arithmetic, and from the facts of the given models. z3
says which of them have an answer. Each tool gets the same text, and its time is the processor time
to read the facts and decide one question, with its imports done.
"""

import argparse
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from random import Random
from statistics import mean, median

import provers
from questions import Question, from_grammar, from_model

Tool = Callable[[Question], bool | None]
WARM_UP = Question(("a*b == c*d", "c >= 1"), "a*b*b >= d")

EVERY = {"sympy": 8}  # a tool this slow gets only every so many questions


class OutOfTime(BaseException):
    """This is no Exception, so that the tool which it interrupts does not catch it."""


def limited(tool: Tool, seconds: float) -> Tool:
    def interrupt(*_: object) -> None:
        raise OutOfTime

    def run(question: Question) -> bool | None:
        signal.signal(signal.SIGPROF, interrupt)
        with suppress(OutOfTime):
            try:
                signal.setitimer(signal.ITIMER_PROF, seconds)
                return tool(question)
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
        return None

    return run


def timed(tool: Tool, questions: list[Question]) -> tuple[list[bool | None], list[float]]:
    tool(WARM_UP)
    answers, times = [], []
    for question in questions:
        start = time.thread_time()
        answers.append(tool(question))
        times.append(1000 * (time.thread_time() - start))
    return answers, times


def compare(title: str, questions: list[Question], tools: dict[str, Tool], seconds: float) -> None:
    runs = {name: timed(tool, questions[:: EVERY.get(name, 1)]) for name, tool in tools.items()}
    truths = runs["z3"][0]
    answered = len(truths) - truths.count(None)
    print(f"\n{title}: {len(questions)} questions, of which z3 answers {answered}\n")
    print("| Tool | Of those, decided | Others decided | Wrong | Median | Mean | Slowest |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for name, (answers, times) in runs.items():
        same = others = wrong = 0
        asked = list(zip(questions, truths, strict=True))[:: EVERY.get(name, 1)]
        for (question, truth), answer in zip(asked, answers, strict=True):
            if answer is None:
                continue
            if answer == truth:
                same += 1
            elif provers.Z3(question, seconds).refutes(answer):
                wrong += 1
                print(f"wrong: {name} says {answer} to {question}")
            else:
                others += 1
        spent = " | ".join(f"{summary(times):.1f} ms" for summary in (median, mean, max))
        possible = sum(truth is not None for _, truth in asked)
        share = f"{same} of {possible} ({same / max(possible, 1):.1%})"
        print(f"| {name} | {share} | {others} | {wrong} | {spent} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, metavar="MODEL")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=500, help="questions from the grammar")
    parser.add_argument("--per-model", type=int, default=10, help="the most from one model")
    parser.add_argument("--seconds", type=float, default=1, help="the limit for z3 and sympy")
    options = parser.parse_args()
    tools: dict[str, Tool] = {
        "symshape": provers.with_symshape,
        "z3": lambda question: provers.Z3(question, options.seconds).decide(),
        "sympy": limited(provers.with_sympy, options.seconds),
    }
    if find_spec("tvm"):
        tools["TVM"] = partial(provers.with_tvm, z3_fallback=False)
        tools["TVM, falling back on z3"] = partial(provers.with_tvm, z3_fallback=True)
    import sympy  # noqa: F401  (symshape imports it only when a question needs it)

    if drawn := list(islice(from_grammar(Random(options.seed)), options.count)):
        compare("Index arithmetic", drawn, tools, options.seconds)
    random = Random(options.seed)
    if asked := [q for path in options.models for q in from_model(path, random, options.per_model)]:
        compare("Models", asked, tools, options.seconds)


if __name__ == "__main__":
    main()

"""Making a failing program small."""

from dataclasses import replace

import numpy as np

from symshape.testing.programs.recipes import Body, Step, values_in


def _read(body):
    """Every value that the body reads or returns."""
    bodies = [body, *[inner for step in body.walk() for inner in step.bodies.values()]]
    operands = [step.operands for step in body.walk()]
    return set(values_in([operands, [each.results for each in bodies]]))


def _rest(body, position):
    return replace(body, steps=body.steps[position + 1 :])


def _with_steps(body, position, steps, names):
    """The body with these steps in place of one, and with the later steps reading `names`."""
    rest = _rest(body, position).renamed(names)
    return Body(body.arguments, [*body.steps[:position], *steps, *rest.steps], rest.results)


def _constant(format, value, number):
    if format == "onnx":
        return Step("Constant", [value], [], {"value": np.array(number, value.dtype)})
    return Step("full", [value], [[], number, value.dtype], {})


def _smaller_bodies(format, body, visible):
    """Each body that has one step less, or a simpler one. The last steps are tried first."""
    for position, step in reversed(list(enumerate(body.steps))):
        earlier = [
            *visible,
            *body.arguments,
            *[x for s in body.steps[:position] for x in s.results],
        ]
        needed = [x for x in step.results if x in _read(_rest(body, position))]
        if not needed:
            yield _with_steps(body, position, [], {})
        if step.op in ("If", "cond"):
            for arm in step.bodies.values():
                names = dict(zip(step.results, arm.results, strict=True))
                yield _with_steps(body, position, arm.steps, names)
        if len(needed) == 1:
            stand_ins = dict.fromkeys([*values_in(step.operands), *earlier])
            for other in [x for x in stand_ins if x.type == needed[0].type][:3]:
                yield _with_steps(body, position, [], {needed[0]: other})
            if not needed[0].rank and step.op not in ("Constant", "full"):
                for number in 2, 0:
                    yield _with_steps(body, position, [_constant(format, needed[0], number)], {})
        for name, inner in step.bodies.items():
            for smaller in _smaller_bodies(format, inner, earlier):
                changed = replace(step, attributes=step.attributes | {name: smaller})
                yield _with_steps(body, position, [changed], {})


def _smaller(recipe):
    body = recipe.body
    # First the program up to some step, which then gives the only output.
    for position, step in enumerate(body.steps):
        results = [x for x in step.results if x.dtype != "sequence"]
        if results and (position < len(body.steps) - 1 or len(body.results) > len(results)):
            yield Body(body.arguments, body.steps[: position + 1], results)
    yield from _smaller_bodies(recipe.format, body, [])


def _without_dead_steps(body):
    steps = []
    for step in reversed(body.steps):
        if not step.results or set(step.results) & _read(replace(body, steps=steps)):
            inner = {name: _without_dead_steps(each) for name, each in step.bodies.items()}
            steps.insert(0, replace(step, attributes=step.attributes | inner))
    return replace(body, steps=steps)


def shrunk(recipe, still_fails):
    """A recipe that still fails, and stops failing if any one step is taken out."""
    tried = set()
    while True:
        bodies = (each for body in _smaller(recipe) for each in (_without_dead_steps(body), body))
        for smaller in (replace(recipe, body=body) for body in bodies):
            if (text := str(smaller)) not in tried:
                tried.add(text)
                if still_fails(smaller):
                    recipe = smaller
                    break
        else:
            return recipe

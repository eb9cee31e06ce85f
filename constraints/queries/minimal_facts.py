"""Facts reduced to the few that a person would write.

Beside `h % 32 == 0`, the line `(h*w) % 4 == 0` says nothing new and is dropped. This takes a search
for each line, which `solving` never does.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from constraints.algebra.conditions import eq
from constraints.algebra.logic import all_of, any_of, conjuncts, negate
from constraints.proving.budget import SEARCH_WORK, Budget
from constraints.proving.completion import simplifier_for
from constraints.proving.local_search import LocalSearch
from constraints.proving.refutation import refutes
from constraints.queries.broadcast_expansion import expand_broadcasts
from constraints.queries.product_splitting import joins_products, split_products
from constraints.solving.chains import plain_equality
from constraints.solving.simplifier import Simplifier
from constraints.solving.solution import InconsistentError, Line, Rank, Solution, by_name
from constraints.terms.nodes import AND, EQ, GE, OR, Atom, Cond, Condition, interval

_MAX_SEARCHES = 3  # all the proofs together may cost as much as this many that give up
_WORK_PER_OPTION = SEARCH_WORK // 10  # a shorter line is not worth a long proof
_MAX_CONTEXT = 24  # facts that one proof may use
_MAX_SYMBOLS = 10  # a line with more keeps its options, since nobody would read it either way
_MAX_ROUNDS = 3


def reduced(
    facts: Iterable[Line], given: Iterable[Condition] = (), rank: Rank = by_name
) -> list[Line]:
    """Lines that say exactly what the facts say wherever `given` holds, each with its source.

    The search is capped, so a line may stay though the others imply it. It raises
    InconsistentError if it finds that the facts clash.
    """
    lines = _parts((expand_broadcasts(condition), source) for condition, source in facts)
    given = list(given)
    search = _Search(given, rank)
    for _ in range(_MAX_ROUNDS):
        solved = Solution(lines, rank).lines()
        lines = {condition: lines[source] for condition, source in solved}
        if (split := _with_products_split(lines, given, rank)) != lines:
            lines = {c: split[source] for c, source in Solution(split, rank).lines()}
        lines, changed = search.shortened(lines)
        if not changed:
            break
    return [Line(*line) for line in search.needed(_sharpened(lines, rank)).items()]


def unproved(steps: Iterable[tuple[list[Condition], list[Condition]]]) -> list[Line]:
    """Conditions under which every step's premises hold, if its conclusions hold under them.

    A step is its premises and its conclusions. Only earlier steps may prove a premise.
    """
    search, earlier, found = _Search([], by_name), _Neighbourhood(()), []
    for premises, conclusions in steps:
        for premise in premises:
            others = earlier.around(premise)
            if not search.implies(others, premise):
                # An option that the step itself concludes would beg the question.
                options = premise.args if premise.kind is OR else ()
                fair = any_of(o for o in options if not search.implies(conclusions, o))
                left = fair if isinstance(fair, Condition) else premise
                found.append(Line(left, premise))
        for fact in *premises, *conclusions:
            earlier.add(fact)
    return found


def _with_products_split(
    lines: dict[Condition, Condition], given: list[Condition], rank: Rank
) -> dict[Condition, Condition]:
    if not any(map(joins_products, lines)):
        return lines
    limits = [line for line in (*lines, *given) if len(line.symbols) == 1]
    known = Simplifier(Solution(limits, rank))

    def split(line: Condition) -> Cond:
        return split_products(line, lambda condition: known.simplify(condition) is True)

    return _parts((split(c) if joins_products(c) else c, source) for c, source in lines.items())


def _sharpened(lines: dict[Condition, Condition], rank: Rank) -> dict[Condition, Condition]:
    """Beside `n >= 1`, the option `n <= 1` reads better as `n == 1`."""
    narrow = Solution(lines, rank).ranges.narrow

    def sharp(option: Condition) -> Cond:
        at_edge = option.kind is GE and interval(narrow(option.args[0]))[1] == 0
        return eq(option.args[0], 0) if at_edge else option

    return _parts(
        (any_of(map(sharp, line.args)) if _joins_options(line) else line, source)
        for line, source in lines.items()
    )


def _joins_options(line: Condition) -> bool:
    """One symbol's options are left to the solver, which has their exact table."""
    return line.kind is OR and len(line.symbols) > 1


def _parts(lines: Iterable[tuple[Cond, Condition]]) -> dict[Condition, Condition]:
    found: dict[Condition, Condition] = {}
    for condition, source in lines:
        if condition is False:
            raise InconsistentError
        for part in conjuncts(condition) if isinstance(condition, Condition) else ():
            found.setdefault(part, source)
    return found


class _Neighbourhood:
    """A changing set of facts, which finds those nearest to one of them."""

    def __init__(self, facts: Iterable[Condition]) -> None:
        self._by_symbol: dict[str, dict[Condition, None]] = {}
        for fact in sorted(facts, key=lambda fact: (fact.weight, fact.key)):
            self.add(fact)

    def add(self, fact: Condition) -> None:
        for atom in fact.symbols:
            self._by_symbol.setdefault(atom.name, {})[fact] = None

    def remove(self, fact: Condition) -> None:
        for atom in fact.symbols:
            del self._by_symbol[atom.name][fact]

    def is_only_in_one(self, atom: Atom) -> bool:
        return len(self._by_symbol[atom.name]) == 1

    def around(self, fact: Condition) -> list[Condition]:
        reached = [fact]
        for near in reached:
            for name in sorted(atom.name for atom in near.symbols)[:_MAX_CONTEXT]:
                for other in islice(self._by_symbol.get(name, ()), _MAX_CONTEXT):
                    if other not in reached:
                        reached.append(other)
                    if len(reached) > _MAX_CONTEXT:
                        return reached[1:]
        return reached[1:]


class _Search:
    def __init__(self, given: list[Condition], rank: Rank) -> None:
        self._given = {part for fact in given for part in conjuncts(fact)}
        self._rank = rank
        self._budget = Budget(_MAX_SEARCHES)
        self._counterexamples = LocalSearch()

    def _affords(self, facts: list[Condition]) -> bool:
        self._budget.left -= sum(fact.weight for fact in facts)
        return self._budget.left > 0

    def implies(self, facts: list[Condition], conclusion: Cond, work: int = SEARCH_WORK) -> bool:
        if not self._affords(facts):
            return False
        denial = negate(conclusion)
        if isinstance(denial, Condition) and self._counterexamples.solves([*facts, denial]):
            return False
        return refutes([*facts, denial], self._budget, work)

    def _heaviest_first(self, lines: Iterable[Condition]) -> Iterator[Condition]:
        """An equality comes last, so that what it implies goes and it stays."""
        for line in sorted(lines, key=lambda c: (c.kind is EQ, -c.weight, c.key)):
            if self._budget.left > 0:
                yield line

    def needed(self, lines: dict[Condition, Condition]) -> dict[Condition, Condition]:
        kept = {line: source for line, source in lines.items() if line not in self._given}
        facts = _Neighbourhood({*kept, *self._given})
        for line in self._heaviest_first(kept):
            if any(facts.is_only_in_one(atom) for atom, _ in plain_equality(line)):
                continue  # Nothing else can tie that symbol down.
            if (others := facts.around(line)) and self.implies(others, line):
                facts.remove(line)
                del kept[line]
        return kept

    def shortened(
        self, lines: dict[Condition, Condition]
    ) -> tuple[dict[Condition, Condition], bool]:
        """Each line in the shortest form that the others allow, and whether any has changed."""
        facts = _Neighbourhood({*lines, *self._given})
        shorter: dict[Condition, Cond] = {}
        for line in self._heaviest_first(lines):
            if line.depth and line not in self._given:
                found = self._shortest(line, facts.around(line))
                if found is not line:
                    shorter[line] = found
                    facts.remove(line)
                    for part in _parts([(found, line)]):
                        facts.add(part)
        return _parts((shorter.get(c, c), source) for c, source in lines.items()), bool(shorter)

    def _shortest(self, line: Condition, others: list[Condition]) -> Cond:
        if not others or not self._affords(others):
            return line
        simpler = simplifier_for(Solution(others, self._rank)).simplify(line)
        if not isinstance(simpler, Condition):
            return simpler
        line = simpler if simpler.weight < line.weight else line
        if line.kind is OR and self._is_met_otherwise(line, others):
            return True
        if not _joins_options(line) or len(line.symbols) > _MAX_SYMBOLS:
            return line
        options: list[Cond] = list(line.args)
        for place in reversed(range(len(options))):
            option, rest = line.args[place], any_of(options[:place] + options[place + 1 :])
            if self.implies([*others, option], rest, _WORK_PER_OPTION):
                del options[place]
            elif option.kind is AND:
                parts = [
                    p for p in option.args if not self.implies(others, rest | p, _WORK_PER_OPTION)
                ]
                options[place] = all_of(parts)
        return any_of(options)

    def _is_met_otherwise(self, line: Condition, others: list[Condition]) -> bool:
        """Beside `n >= 1`, the line `n >= 2 or 8 % n == 0` is settled by putting 1 for n."""
        plain = [option for option in line.args if not option.depth]
        if len(plain) in (0, len(line.args)):
            return False
        denials = [denial for denial in map(negate, plain) if isinstance(denial, Condition)]
        try:
            return Simplifier(Solution([*others, *denials], self._rank)).simplify(line) is True
        except InconsistentError:
            return True

"""The cap on a search. It counts work and not time, so answers are the same on every machine."""

SEARCH_WORK = 20_000  # what one search may do; a unit is about as much as rebuilding one node
SYMPY_WORK = 100  # what a call into sympy counts as


class Budget:
    """Work that many searches share, so that their number does not multiply the cap of each."""

    def __init__(self, searches: int) -> None:
        self.left = searches * SEARCH_WORK

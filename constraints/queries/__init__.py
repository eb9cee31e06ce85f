"""The deeper questions behind contracts and loops: fewest facts, nearest sizes, and sums.

Plain inference needs none of them, so `constraints` does not import this package.
"""

from constraints.queries.minimal_facts import reduced, unproved
from constraints.queries.projection import projected
from constraints.queries.sums import summation
from constraints.queries.value_search import closest, greatest_values, nearest

__all__ = ["closest", "greatest_values", "nearest", "projected", "reduced", "summation", "unproved"]

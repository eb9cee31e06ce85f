"""The kinds of step that random programs are made of. Importing a module registers its kinds."""

from symshape.testing.programs.kinds import (
    arithmetic,
    control,
    flags,
    floats,
    layout,
    masks,
    pieces,
    ranks,
    reshapes,
    sequences,
    sizes,
    windows,
)

__all__ = [
    "arithmetic",
    "control",
    "flags",
    "floats",
    "layout",
    "masks",
    "pieces",
    "ranks",
    "reshapes",
    "sequences",
    "sizes",
    "windows",
]

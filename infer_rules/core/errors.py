"""The package's own errors."""


class SymshapeError(Exception):
    """The base of every error that a model or a request can cause."""

    ops: tuple[object, ...] = ()  # the ops at fault, where there are any


class ModelError(SymshapeError):
    """The file, the program or the request is unusable."""


class ShapeError(SymshapeError):
    """The program's shapes contradict each other, so no input can run it."""

    facts: tuple[object, ...] = ()  # those that clash, where no single op is at fault
    assumed: tuple[object, ...] = ()  # the assumptions that the failing rule had stated

"""Users' own rules, from a file or from an installed package."""

from __future__ import annotations

from pathlib import Path

from infer_rules import ModelError
from infer_rules.core.registry import state
from symshape.formats.registry import added_formats


def load_rules(path: Path) -> list[str]:
    """Run a Python file that registers rules or a format, and warn if it registers neither."""
    from runpy import run_path

    before = state.generation, dict(added_formats)
    try:
        run_path(str(path), run_name="symshape_rules")
    except Exception as error:  # noqa: BLE001  (a user's code may raise anything)
        raise ModelError(
            f"cannot load the rules in {path}: {type(error).__name__}: {error}"
        ) from None
    return [f"{path} registers no rule"] * ((state.generation, added_formats) == before)

"""The manual's code blocks and the examples run, and print what the manual shows."""

import doctest
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import symshape
from symshape.cli import COMMANDS, main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_shows_what_happens(page, capsys):
    for command, shown in re.findall(
        r"\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console"))
    ):
        program, *words = shlex.split(command, comments=True)
        assert program == "symshape"
        main(words)
        out, err = capsys.readouterr()
        assert doctest.OutputChecker().check_output(shown or "...", err + out, FLAGS), err + out
    namespace = {"__name__": "manual"}
    for block in blocks(page, "python"):
        if block.startswith(">>>"):
            test = doctest.DocTestParser().get_doctest(block, namespace, page.name, None, 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            namespace = test.globs
        else:
            exec(block, namespace)


def anchors(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([^)]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_in_the_manual(name, capsys):
    with pytest.raises(SystemExit):
        main([name, "--help"])
    options = re.findall(r"\[(--[\w-]+)", capsys.readouterr().out)
    manual = "".join(page.read_text() for page in PAGES)
    assert options and not [x for x in options if not re.search(rf"{x}(?![\w-])", manual)]


def scripts():
    for path in sorted(ROOT.glob("examples/*.py")):
        needed = re.findall(r"^import (tvm|torch)\b", path.read_text(), re.MULTILINE)
        yield pytest.param(path.name, marks=[pytest.mark.needs(name) for name in needed])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("script", list(scripts()))
def test_an_example_runs(script, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [script])
    runpy.run_path(f"examples/{script}", run_name="__main__")
    made = Path("examples/unet.onnx")
    assert capsys.readouterr().out or made.read_bytes() == (ROOT / made).read_bytes()


def test_every_public_name_is_in_the_manual():
    manual = (ROOT / "docs/api.md").read_text()
    assert not [name for name in symshape.__all__ if not re.search(rf"`{name}\b", manual)]

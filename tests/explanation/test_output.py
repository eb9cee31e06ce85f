"""The command and its four formats."""

import html
import json
import re

import pytest

import symshape
from symshape.cli import main
from tests.explanation.models import EXAMPLES, UNET

NAME = 'a"b\\N <i>&lt;`x`|%%{init}#35;\x1b[2J\n}'
SHOWN = 'a"b\\N <i>&lt;`x`|%%{init}#35;\\x1b[2J\\n}'
FORMATS = ["tree", "json", "dot", "mermaid"]


@pytest.fixture
def odd():
    build = symshape.Builder()
    x = build.input(NAME, ["n"])
    build.op("onnx.Concat", x, x, axis=0, results=[f"{NAME}2"])
    return symshape.explain(build.program, f"{NAME}2")


def test_the_tree_and_json_keep_a_name_as_text(odd):
    assert SHOWN in str(odd)
    assert "\x1b" not in str(odd) + odd.to_json()
    assert json.loads(odd.to_json())["steps"][-1]["value"] == NAME


def test_graphviz_keeps_a_name_as_text(odd):
    quoted = r'"((?:[^"\\\n]|\\["\\n])*)"'
    statement = rf"  n\d+( -> n\d+)? \[label={quoted}(, fillcolor=\"#\w+\")?\]"
    found = [re.fullmatch(statement, line) for line in odd.to_dot().split("\n")[4:-1]]
    assert all(found)
    labels = [html.unescape(re.sub(r'\\(["\\])', r"\1", each[2])) for each in found]
    assert f"input {SHOWN}" in labels
    assert f"  {SHOWN}: float32[n]  " in labels


def test_mermaid_keeps_a_name_as_text(odd):
    labels = re.findall(r'"([^"]*)"', odd.to_mermaid())
    assert not re.search(r"[<>&`|%{}\\\n]", "".join(labels).replace("<br>", ""))
    read = [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) for label in labels]
    assert f"input {SHOWN}" in read
    assert f"{SHOWN}: float32[n]" in read


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(
    ("words", "status", "text"),
    [
        (["tokens"], 0, "down3"),
        (["--shape", "image=1,3,32,w", "half"], 0, "down1"),
        (["--equal", "wide[2]", "h"], 0, "skip"),
        (["--shape", "image=1,3,250,256"], 1, "125"),
        (["--assume", "h > 5", "--assume", "h < 3"], 1, "declared"),
    ],
)
def test_the_command_answers_in_every_format(form, words, status, text, capsys):
    assert main(["explain", str(UNET), *words, "--format", form]) == status
    assert text in capsys.readouterr().out


def test_the_picture_in_the_manual_is_current():
    picture = html.unescape((EXAMPLES.parent / "docs/explain.svg").read_text())
    labels = re.findall(r'label="(.*?)"', symshape.explain(UNET, "tokens").to_dot())
    lines = {line.strip() for label in labels for line in label.split("\\n")}
    assert {text.strip() for text in re.findall(r">([^<>]+)</text>", picture)} == lines

"""tierfold trace, as a user runs it."""

import os
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

EIGHT = ["5", "13", "8", "2", "7", "42", "23", "10"]
SVG = "{http://www.w3.org/2000/svg}"


def trace(*arguments):
    command = [os.environ["TIERFOLD"], "trace", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def rows(*arguments):
    run = trace(*arguments)
    assert (run.returncode, run.stderr) == (0, "")
    return [line.split() for line in run.stdout.splitlines()]


def test_the_table_shows_each_step():
    table = rows("reduce", "--op", "max", *EIGHT)
    assert table[0] == ["lane", *map(str, range(8))]
    assert table[1] == ["input", *EIGHT]
    assert table[2] == ["combine", "13<1", "13<0", "8<3", "8<2", "42<5", "42<4", "23<7", "23<6"]
    assert table[-1] == ["result"] + ["42"] * 8
    assert len(table) == 6


@pytest.mark.parametrize(
    ("arguments", "last"),
    [
        ("scan -1 -2.5 -inf", "inclusive -1 -3.5 -inf"),
        ("scan 1 2 3 --exclusive --init=10", "exclusive 10 11 13"),
        ("reduce 0.1 0.2", "result 0.30000000000000004 0.30000000000000004"),
        ("reduce --type f32 0.1 0.2", "result 0.3 0.3"),
        ("reduce --width 2 1 2 3 4 5", "result 3 3 7 7 5"),
        ("--type u64 --op xor reduce 18446744073709551615 1", "result" + " 18446744073709551614" * 2),
        ("halving 1 2 4 8 16", "shared 31<1 . . . ."),
        ("halving 5", "input 5"),
        ("branch --limit 2 1 3 2 5", "together 2 6 3 8"),
        ("reduce" + " 1" * 64, "result" + " 64" * 64),
    ],
)
def test_results(arguments, last):
    assert rows(*arguments.split())[-1] == last.split()


def test_the_picture_has_values_arrows_and_idle_lanes(tmp_path):
    assert rows("reduce", 1, 2, 4, "-o", tmp_path / "trace.svg") == []
    picture = ElementTree.parse(tmp_path / "trace.svg").getroot()
    table = rows("reduce", 1, 2, 4)
    cells = [cell for row in table[1:] for cell in row[1:]]
    words = [word.split("<")[0].strip("()") for row in table for word in row if word != "."]
    assert [text.text for text in picture.iter(SVG + "text")] == words
    assert len(list(picture.iter(SVG + "line"))) == sum("<" in cell for cell in cells) > 0
    grey = [box for box in picture.iter(SVG + "rect") if box.get("x") and not box.get("stroke")]
    assert len(grey) == sum(cell[0] in ".(" for cell in cells) > 0


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("reduce", ["reduce", "--op", "max", *EIGHT]),
        ("scan", ["scan", *EIGHT[:7]]),
        ("halving", ["halving", "--op", "max", *EIGHT]),
        ("branch", ["branch", "--limit", "9", *EIGHT]),
    ],
)
def test_the_pictures_in_the_docs_are_current(tmp_path, name, arguments):
    rows(*arguments, "-o", tmp_path / "new.svg")
    assert (tmp_path / "new.svg").read_text() == (Path(__file__).parents[2] / f"docs/trace-{name}.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("", 2, "'reduce', 'scan'"),
        ("1 2", 2, "'reduce', 'scan'"),
        ("reduce", 2, "at least one number"),
        ("reduce" + " 1" * 65, 2, "at most 64"),
        ("reduce 1 two", 1, "lane 1: 'two'"),
        ("reduce --type u32 -1", 1, "u32"),
        ("reduce --op xor 1", 2, "no xor of f64"),
        ("reduce --type i8 1", 2, "no sum of i8"),
        ("reduce --width 0 1", 2, "--width '0'"),
        ("reduce --init 1 1", 2, "--init is for"),
        ("scan --init x 1", 2, "--init 'x'"),
        ("scan --reverse 1", 2, "unknown option '--reverse'"),
        ("scan --limit 1 1", 2, "--limit is for"),
        ("branch --limit x 1", 2, "--limit 'x'"),
        ("halving --width 2 1", 2, "--width is for"),
        ("scan 1 --op", 2, "--op needs a value"),
    ],
)
def test_bad_input_names_its_cause_and_keeps_the_old_file(tmp_path, arguments, status, cause):
    old = tmp_path / "old.svg"
    old.write_text("old")
    run = trace("-o", old, *arguments.split())
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (status, "", 1)
    assert cause in run.stderr
    assert old.read_text() == "old"

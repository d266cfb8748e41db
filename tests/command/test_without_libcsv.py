"""A build without libcsv reads unquoted text as the full one does, and refuses the rest."""

import os
import subprocess

import pytest


def outcome(variable, text, *arguments):
    done = subprocess.run([os.environ[variable], *arguments], input=text, capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize(
    "text",
    [
        "1 2\t3\n  4   5 # six\n",
        "1,2,3",
        '# note\r\nname,rain,wind\r\n5" pipe, 1.5 ,2\r\n,,\r\nb,,4\r\n',
        "a;b\n1,5;2\n2,5;3\n",
        "a\tb\n\t1\n2\t3\n",
        "a,b\n1,2\n3\n4,5\n",
        "1 " * 700_000,
        "x" * (5 << 20),
    ],
    ids=range(8),
)
def test_unquoted_text(text):
    assert outcome("TIERFOLD_WITHOUT_LIBCSV", text, "scan", "-") == outcome("TIERFOLD", text, "scan", "-")


def test_quotes_are_refused_and_info_says_so():
    status, printed, message = outcome("TIERFOLD_WITHOUT_LIBCSV", 'a,b\n1,2\n3, "4,5"\n', "reduce", "-")
    assert (status, printed) == (1, "") and "3: a quoted cell needs libcsv" in message
    assert "built without libcsv" in outcome("TIERFOLD_WITHOUT_LIBCSV", "", "info")[1]

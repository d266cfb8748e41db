"""Builds and starts the programs of the launcher's tests."""

import os
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
BIN = Path(os.environ["TIERFOLD_BIN"])
MPICC, MPICXX, MPIRUN = (BIN / f"tierfold-{name}" for name in ("mpicc", "mpicxx", "mpirun"))
SUBJECT = BIN / "test_mpi_subject"

# A program must bring the sanitizers that its libraries were built with.
SANITIZED = os.environ["TIERFOLD_SANITIZED"] == "1"
FLAGS = ["-fsanitize=address,undefined"] if SANITIZED else []


def run(*words, **options):
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    return subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=120, check=False, **options)


def output_of(*words, **options):
    result = run(*words, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def sorted_lines(ranks, *words, **options):
    return sorted(output_of(MPIRUN, "-n", ranks, *words, **options).splitlines())

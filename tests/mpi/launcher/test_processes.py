"""tierfold-mpirun under the mpiexec of each real MPI that the build found."""

import os
import shutil

import pytest
from launching import BIN, MPIRUN, SUBJECT, output_of, run


@pytest.fixture(params=["openmpi", "mpich"])
def mpiexec(request):
    """The command, without its number of processes."""
    words = os.environ.get(f"TIERFOLD_MPIEXEC_{request.param}")
    if not words:
        pytest.skip(f"this build does not test under {request.param}")
    return words.split()[:-2]


def test_each_process_gives_its_own_count(mpiexec):
    launched = ["-n", 1, MPIRUN, "-n", 3, SUBJECT, "hello"]
    output = output_of(*mpiexec, *launched, ":", "-n", 1, SUBJECT, "hello", ":", *launched)
    assert sorted(output.splitlines()) == [f"{rank} of 7" for rank in range(7)]


@pytest.mark.parametrize("scene", ["exit", "abort", "late", "bad_rank"])
def test_a_failing_rank_gives_the_job_its_status(mpiexec, scene):
    err_rank = 6
    assert run(*mpiexec, "-n", 2, MPIRUN, "-n", 2, SUBJECT, scene, err_rank).returncode == err_rank


def test_a_missing_module_is_named(tmp_path):
    for library in (BIN.parent / "lib").glob("libtierfold*.so.0"):
        shutil.copy(library, tmp_path)
    result = run(
        MPIRUN, "-n", 2, SUBJECT, "hello", env={**os.environ, "PMI_SIZE": "2", "LD_LIBRARY_PATH": str(tmp_path)}
    )
    assert (result.returncode, result.stdout) == (1, "")
    assert "MPICH started this job, and the module for it does not load" in result.stderr

"""tierfold-mpirun under the mpiexec of each real MPI that the build found."""

import os
import shutil

import pytest
from launching import BIN, MPICC, MPIRUN, SUBJECT, output_of, run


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


def test_a_launcher_that_gives_no_size(mpiexec):
    """As Slurm's, which sets only the variables of PMIx."""
    how = ["-n", 2, "env", "-u", "OMPI_COMM_WORLD_SIZE"] if "--oversubscribe" in mpiexec else ["-pmi-port", "-n", 2]
    output = output_of(*mpiexec, *how, MPIRUN, "-n", 2, SUBJECT, "hello")
    assert sorted(output.splitlines()) == [f"{rank} of 4" for rank in range(4)]


def test_the_programs_of_an_mpiexec_are_numbered(mpiexec):
    output = output_of(*mpiexec, "-n", 1, SUBJECT, "application", ":", "-n", 1, SUBJECT, "application")
    assert sorted(output.splitlines()) == ["0 of 2 in 0", "1 of 2 in 1"]


def test_several_programs_without_an_mpiexec():
    if not any(name.startswith("TIERFOLD_MPIEXEC_") for name in os.environ):
        pytest.skip("this build tests under no MPI")
    output = output_of(MPIRUN, "-n", 2, SUBJECT, "application", ":", "-n", 1, SUBJECT, "application")
    assert sorted(output.splitlines()) == ["0 of 3 in 0", "1 of 3 in 0", "2 of 3 in 1"]


def test_a_program_that_a_rank_starts_is_a_job_of_its_own(mpiexec):
    assert output_of(*mpiexec, "-n", 2, SUBJECT, "helper", f"'{SUBJECT}' hello") == "0 of 1\n"


def test_a_tool_that_calls_no_mpi_leaves_the_job_alone(mpiexec, tmp_path):
    output_of(MPICC, "-x", "c", "-", "-o", tmp_path / "tool", input="int main(void) { return 0; }\n")
    output = output_of(*mpiexec, "-n", 2, "sh", "-c", '"$0" && "$1" hello', tmp_path / "tool", SUBJECT)
    assert sorted(output.splitlines()) == ["0 of 2", "1 of 2"]


@pytest.mark.parametrize("mpiexec", ["openmpi"], indirect=True)  # one is enough, since it takes ten seconds
def test_a_real_mpis_program_in_the_job_is_refused(mpiexec):
    stranger = BIN / "test_mpi_conformance_openmpi"
    if not stranger.exists():
        pytest.skip("this build has no program for Open MPI")
    result = run(*mpiexec, "-n", 1, SUBJECT, "hello", ":", "-n", 1, "nice", "-n", 19, stranger)
    assert result.returncode != 0
    assert "Link every program of the job with tierfold-mpicc" in result.stderr


def test_a_missing_module_is_named(tmp_path):
    for library in (BIN.parent / "lib").glob("libtierfold*.so.0"):
        shutil.copy(library, tmp_path)
    result = run(
        MPIRUN, "-n", 2, SUBJECT, "hello", env={**os.environ, "PMI_SIZE": "2", "LD_LIBRARY_PATH": str(tmp_path)}
    )
    assert (result.returncode, result.stdout) == (1, "")
    assert "MPICH started this job, and the module for it does not load" in result.stderr

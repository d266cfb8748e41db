"""tierfold-mpirun gives each rank what a process would have, and ends the job as its ranks do."""

import resource
import signal
import subprocess

import pytest
from launching import FLAGS, HERE, MPICC, MPICXX, MPIRUN, SANITIZED, SUBJECT, output_of, run, sorted_lines

MIB = 1 << 20


@pytest.fixture(scope="module", params=["without -fPIC", "by the wrapper"])
def subject(request, tmp_path_factory):
    """The two kinds of program reach libc's variables in different ways."""
    if request.param == "without -fPIC":
        return SUBJECT
    program = tmp_path_factory.mktemp("subject") / "subject"
    output_of(MPICC, *FLAGS, "-O1", *(HERE / f"{name}.c" for name in ("subject", "state", "endings")), "-o", program)
    return program


def stack_limit(limit):
    return lambda: resource.setrlimit(resource.RLIMIT_STACK, (limit, resource.getrlimit(resource.RLIMIT_STACK)[1]))


def test_a_program_started_directly_is_one_rank():
    assert output_of(SUBJECT, "hello") == "0 of 1\n"


def test_more_ranks_than_the_usual_limit_on_descriptors():
    ranks = 64 if SANITIZED else 1100
    assert sorted_lines(ranks, SUBJECT, "hello") == sorted(f"{rank} of {ranks}" for rank in range(ranks))


def test_globals_and_thread_locals(subject):
    assert sorted_lines(3, subject, "globals") == ["0: 100 0 7 100", "1: 101 1 8 101", "2: 102 2 9 102"]


@pytest.mark.parametrize("how", [[], ["through a C11 thread"]])
def test_threads_inherit_their_rank(subject, how):
    assert sorted_lines(3, subject, "threads", *how) == ["0: 0 7 100", "1: 1 7 101", "2: 2 7 102"]


def test_arguments_and_getopt(subject):
    result = run(MPIRUN, "-np", 3, subject, "options", "xfile", "-azb", "-n", "--name", "two words")
    assert sorted(result.stdout.splitlines()) == [f"{rank}: a= z= b=-n n=two words {rank}file" for rank in range(3)]
    assert result.stderr == "options: invalid option -- 'z'\n"


def test_strtok_and_random_numbers():
    draws = output_of(SUBJECT, "sequences").split(maxsplit=3)[3].strip()
    assert sorted_lines(3, SUBJECT, "sequences") == [f"{rank}: {rank} {10 * rank} {draws}" for rank in range(3)]


@pytest.mark.parametrize("flags", [[], ["-fPIE"]])
def test_cxx_statics_streams_and_exceptions(tmp_path, flags):
    output_of(MPICXX, *FLAGS, *flags, "-Wall", "-Wextra", "-Werror", HERE / "streams.cpp", "-o", tmp_path / "streams")
    assert sorted_lines(3, tmp_path / "streams", cwd=tmp_path) == [
        *("0: caught 16", "0: ends after 1"),
        *("1: caught 10", "1: ends after 2"),
        *("2: caught 16", "2: ends after 3"),
    ]
    assert [(tmp_path / f"log{rank}").read_text() for rank in range(3)] == ["kept"] * 3


@pytest.mark.parametrize("limit", [64 * MIB, resource.RLIM_INFINITY])
def test_the_stack_follows_the_limit(limit):
    if resource.getrlimit(resource.RLIMIT_STACK)[1] != resource.RLIM_INFINITY:
        pytest.skip("the hard limit on stacks is finite")
    assert sorted_lines(2, SUBJECT, "stack", 40 * MIB, preexec_fn=stack_limit(limit)) == ["10240"]


def test_lines_are_not_torn(subject):
    lines = sorted(f"{rank}:{line:0{70000 if line == 7 else 2}}" for rank in range(4) for line in range(20))
    for _ in range(10):  # a race between a long line and another rank's character shows in few runs
        result = run(MPIRUN, "-n", 4, subject, "lines")
        assert sorted(result.stdout.splitlines()) == sorted(result.stderr.splitlines()) == lines


def test_unfinished_lines_are_kept():
    assert sorted(output_of(MPIRUN, "-n", 3, SUBJECT, "unfinished")) == sorted("[0][1][2]")


def test_a_rank_closes_or_reopens_only_its_own_output(subject, tmp_path):
    assert sorted_lines(3, subject, "redirect", tmp_path / "log") == ["2 to 2"]
    assert (tmp_path / "log").read_text() == "1 to 2\n"


def test_only_rank_0_has_input(subject):
    assert sorted_lines(3, subject, "input", input="one two\n!") == ["0: one 33 two", "1: - -1 -", "2: - -1 -"]


def test_a_prompt_appears_before_its_answer():
    with subprocess.Popen([MPIRUN, "-n", "2", SUBJECT, "prompt"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        assert job.stdout.read(6) == b"name? "
        assert job.communicate(b"x", timeout=60)[0] == b"x\n"


@pytest.mark.skipif(SANITIZED, reason="the leak checker cannot stop threads that a forked child does not have")
def test_children_are_not_ranks():
    assert sorted_lines(2, SUBJECT, "children") == ["0: 9 clean", "1: 9 clean"]


def test_each_rank_has_its_own_working_folder(tmp_path):
    output_of(MPIRUN, "-n", 3, SUBJECT, "folders", cwd=tmp_path)
    assert [(tmp_path / str(rank) / "copy.txt").read_text() for rank in range(3)] == ["0", "1", "2"]


def test_a_program_need_not_call_mpi():
    assert sorted_lines(3, SUBJECT, "no_mpi") == ["plain"] * 3


def test_exit_handlers_run_in_their_rank(subject):
    lines = output_of(MPIRUN, "-n", 3, subject, "handlers").splitlines()
    for rank in range(3):
        assert [line for line in lines if line[0] == str(rank)] == [f"{rank}: last", f"{rank}: first"]


@pytest.mark.parametrize(
    ("scene", "status", "message"),
    [
        (["exit", 7], 7, "rank 2 ended with status 7"),
        (["exit", 0], 1, "rank 2 ended with status 0, without calling MPI_Finalize"),
        (["abort", 42], 42, "MPI_Abort at rank 2"),
        (["abort", 0], 0, "MPI_Abort at rank 2"),
        (["errx", 5], 5, "gone"),
        (["bad_rank"], 6, "MPI_Send at rank 2"),
        (["window"], 46, "rank 2 called MPI_Win_fence: unsupported operation"),
        (["signal", int(signal.SIGABRT)], -signal.SIGABRT, "rank 2 was killed by SIGABRT"),
    ],
)
def test_a_failing_rank_ends_the_job(scene, status, message):
    result = run(MPIRUN, "-n", 3, SUBJECT, *scene)
    assert (result.returncode, sorted(result.stdout)) == (status, sorted("[0][1][2]"))
    assert message in result.stderr


@pytest.mark.skipif(SANITIZED, reason="the sanitizer reports this itself")
def test_a_stack_overflow_names_its_rank():
    result = run(MPIRUN, "-n", 3, SUBJECT, "stack", 40 * MIB, preexec_fn=stack_limit(MIB))
    assert (result.returncode, result.stderr) == (-signal.SIGSEGV, "tierfold-mpirun: rank 2 was killed by SIGSEGV\n")


def test_a_deadlock_is_reported():
    result = run(MPIRUN, "-n", 2, SUBJECT, "deadlock")
    assert result.returncode > 0
    assert "rank 0 waits to receive from rank 1" in result.stderr


def test_a_failure_flushes_files_and_does_not_wait_for_input(tmp_path):
    with subprocess.Popen(
        [MPIRUN, "-n", "2", SUBJECT, "fail_during_read", tmp_path / "log"], stdin=subprocess.PIPE
    ) as job:
        assert job.wait(timeout=60) == 2
    assert (tmp_path / "log").read_text() == "kept"


def test_a_slower_rank_gets_to_give_the_reason():
    result = run(MPIRUN, "-n", 4, SUBJECT, "slow_reason")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (3, "the reason\n", 1)


def test_a_failure_after_finalize_lets_the_others_finish():
    result = run(MPIRUN, "-n", 3, SUBJECT, "late", 9)
    assert (result.returncode, sorted(result.stdout.splitlines())) == (9, ["0: done", "1: done"])


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ([], 2, "no program"),
        ([SUBJECT], 2, "-n is missing"),
        (["-n"], 2, "needs a number"),
        *((["-n", count, SUBJECT], 2, f"not '{count}'") for count in ("0", "-1", "2x", "", "99999999999999999999")),
        (["-n", 2, "--hosts", SUBJECT], 2, "unknown option '--hosts'"),
        (["-n", 2, "no-such-program"], 127, "No such file"),
        (["-n", 2, SUBJECT, "hello", ":", "-n", 1, "no-such-program"], 127, "No such file"),
        (["-n", 2, SUBJECT, "hello", ":"], 2, "no program"),
        (["-n", 2, "--share"], 2, "needs the name of a library"),
        *((["-n", 2, other], 126, "not a program that tierfold-mpicc linked") for other in ("true", MPICC, HERE)),
    ],
)
def test_bad_usage(words, status, message):
    result = run(MPIRUN, *words)
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr

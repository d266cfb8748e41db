"""tierfold-mpicc and <mpi.h> stand up to what build systems do."""

import os
import shlex

import pytest
from launching import FLAGS, HERE, MPICC, MPIRUN, SANITIZED, output_of, run, sorted_lines

COUNTER = "static int calls;\nint count(void) { return ++calls; }\n"
MAIN = """#include <mpi.h>
#include <stdio.h>
int count(void);
int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  printf("%d: %d\\n", rank, count());
  return MPI_Finalize();
}
"""


@pytest.fixture(autouse=True)
def sources(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "main.c").write_text(MAIN)
    (tmp_path / "counter.c").write_text(COUNTER)


def build(source, *flags):
    output_of(MPICC, *FLAGS, "-x", "c", "-", "-o", "app", *flags, input=source + "\n")


def test_make_with_objects_and_an_archive_from_the_plain_compiler(tmp_path):
    (tmp_path / "Makefile").write_text(
        "app: main.o libcounter.a\n\t$(CC) $(CFLAGS) main.o -L. -lcounter -lm -o app\n"
        "libcounter.a: counter.c\n\tcc -fPIE -c counter.c && ar rcs $@ counter.o\n"
    )
    output_of("make", f"CC={MPICC}", f"CFLAGS=-Werror -O2 -flto {' '.join(FLAGS)}")
    assert sorted_lines(3, "app") == ["0: 1", "1: 1", "2: 1"]
    assert " MPI_" not in output_of("nm", "-D", "app")


def test_a_shared_library_calls_mpi_as_its_callers_rank(tmp_path):
    source = "#include <mpi.h>\nint count(void) { int rank; MPI_Comm_rank(MPI_COMM_WORLD, &rank); return rank; }\n"
    output_of(MPICC, "-shared", "-x", "c", "-", "-o", "libcounter.so", input=source)
    output_of(MPICC, *FLAGS, "main.c", "-L.", "-lcounter", "-Wl,-rpath,$ORIGIN", "-o", "app")
    assert sorted_lines(3, tmp_path / "app", cwd="/") == ["0: 0", "1: 1", "2: 2"]


def test_openmp_threads_belong_to_their_rank():
    source = """#include <mpi.h>
    static int own;
    #pragma omp threadprivate(own)
    int count(void) {
      int sum = 0;
      #pragma omp parallel num_threads(3) reduction(+ : sum)
      { MPI_Comm_rank(MPI_COMM_WORLD, &own); sum += own; }
      return sum;
    }"""
    build(source, "-fopenmp", "main.c")
    assert sorted_lines(3, "./app") == ["0: 0", "1: 3", "2: 6"]


def test_a_critical_section_holds_up_only_its_own_rank():
    source = """#include <mpi.h>
    int count(void) {
      #pragma omp critical
      MPI_Barrier(MPI_COMM_WORLD);
      return 1;
    }"""
    build(source, "-fopenmp", "main.c")
    assert sorted_lines(2, "./app") == ["0: 1", "1: 1"]


@pytest.mark.parametrize("setting", [{"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "threads"}])
def test_bound_ranks_are_on_different_cores(setting):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("it needs two cores")
    source = """#include <sched.h>
    int count(void) {
      int core = -1;
      #pragma omp parallel
      #pragma omp master
      core = sched_getcpu();
      return core;
    }"""
    build(source, "-D_GNU_SOURCE", "-fopenmp", "main.c")
    assert len({line.split()[1] for line in sorted_lines(2, "./app", env={**os.environ, **setting})}) == 2


@pytest.mark.parametrize(("example", "ranks"), [("ocean_heat", 2), ("intercommunicator", 4)])
def test_a_source_for_a_real_mpi_and_endpoints_runs_on_threads(example, ranks):
    source = HERE.parents[2] / "examples" / "endpoints" / f"{example}.c"
    output_of(MPICC, *FLAGS, "-fopenmp", source, "-lm", "-o", "app")
    assert sorted_lines(ranks, "./app")  # each checks its own result


def test_a_program_with_an_indirect_function():
    source = """static int calls;
    static int chosen(void) { return ++calls; }
    __attribute__((used)) static void *choose(void) { return chosen; }
    int count(void) __attribute__((ifunc("choose")));"""
    build(source, "main.c")
    assert sorted_lines(2, "./app") == ["0: 1", "1: 1"]


def test_show_prints_a_command_that_works(tmp_path):
    words = shlex.split(output_of(MPICC, "-show", *FLAGS, "main.c", "counter.c", "-o", "it's an app"))
    assert not (tmp_path / "it's an app").exists()
    output_of(*words)
    assert output_of("./it's an app") == "0: 1\n"
    assert "-ltierfold_mpi" in output_of(MPICC, "-show").split()
    assert "-ltierfold_mpi" not in output_of(MPICC, "-show", "-c", "main.c").split()


def test_questions_and_preprocessing_go_to_the_compiler():
    assert output_of(MPICC, "--version") == output_of(os.environ["TIERFOLD_CC"], "--version")
    assert run(MPICC, "-v").returncode == 0
    assert output_of(MPICC, "-E", "-P", "-", input="#include <mpi.h>\nMPI_VERSION MPI_SUBVERSION").split()[-2:] == [
        "3",
        "1",
    ]


def test_the_compiler_can_be_chosen():
    assert output_of(MPICC, "-cc=echo chosen", "-c", "main.c").startswith("chosen -I")
    assert output_of(MPICC, "-c", "main.c", env={**os.environ, "TIERFOLD_CC": "echo set"}).startswith("set -I")


def test_configure_can_probe_for_a_function():
    build(
        "char MPI_Init(); char PMPI_Win_fence();"
        "int main(int argc, char **argv) { return argc > 1 && MPI_Init() + PMPI_Win_fence(); }"
    )
    assert (
        run(
            MPICC, "-x", "c", "-", input="char MPI_Session_init(); int main(void) { return MPI_Session_init(); }"
        ).returncode
        != 0
    )


def test_a_program_with_its_own_declarations_runs():
    build(
        "int MPI_Init(int *, char ***), MPI_Finalize(void); int main(void) { return MPI_Init(0, 0) + MPI_Finalize(); }"
    )
    assert sorted_lines(2, "./app") == []
    assert " MPI_" not in output_of("nm", "-D", "app")


def test_c89_with_the_names_of_mpi_1():
    source = """#include <mpi.h>
    #define tag 5
    int count(void) {
      int lengths[3] = {1, 1, 1}, key, found, *value;
      MPI_Aint at[3] = {-4, 0, 12}, lb, ub, extent;
      MPI_Datatype types[3] = {MPI_LB, MPI_INTEGER, MPI_UB}, type;
      MPI_Status status;
      MPI_Errhandler_set(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
      MPI_Type_struct(3, lengths, at, types, &type);
      MPI_Type_lb(type, &lb);
      MPI_Type_ub(type, &ub);
      MPI_Type_extent(type, &extent);
      MPI_Type_free(&type);
      MPI_Keyval_create(MPI_DUP_FN, MPI_NULL_DELETE_FN, &key, 0);
      MPI_Attr_put(MPI_COMM_WORLD, key, lengths);
      MPI_Attr_get(MPI_COMM_WORLD, key, &value, &found);
      MPI_Keyval_free(&key);
      MPI_Sendrecv_replace(&key, 1, MPI_INT, 0, tag, 0, tag, MPI_COMM_SELF, &status);
      return lb == -4 && ub == 12 && extent == 16 && found && value == lengths && status.MPI_TAG == tag;
    }"""
    build(source, "-std=c89", "-pedantic", "-Wall", "-Wextra", "-Werror", "main.c")
    assert sorted_lines(2, "./app") == ["0: 1", "1: 1"]


def test_a_call_that_is_left_out_warns():
    result = run(MPICC, "-c", "-x", "c", "-", input="#include <mpi.h>\nint f(void) { return MPI_Win_fence(0, 0); }\n")
    assert result.returncode == 0
    assert "tierfold leaves this call out" in result.stderr


def test_what_cannot_be_several_ranks_is_refused():
    result = run(MPICC, "-static", "main.c", "counter.c")
    assert result.returncode == 1
    assert "-static is not supported" in result.stderr
    build(COUNTER, "main.c", "-no-pie")
    assert output_of("./app") == "0: 1\n"
    result = run(MPIRUN, "-n", 2, "./app")
    assert (result.returncode, result.stdout) == (1, "")
    assert "link it with -pie" in result.stderr


@pytest.mark.skipif(SANITIZED, reason="FindMPI's own test programs are built without the sanitizers")
def test_cmake_finds_mpi_through_the_wrapper(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.24)\nproject(app C)\nfind_package(MPI 3.1 REQUIRED)\n"
        "add_executable(app main.c counter.c)\ntarget_link_libraries(app MPI::MPI_C)\n"
    )
    output_of("cmake", "-B", "build", "-G", "Ninja", f"-DMPI_C_COMPILER={MPICC}")
    output_of("cmake", "--build", "build")
    assert sorted_lines(2, "build/app") == ["0: 1", "1: 1"]

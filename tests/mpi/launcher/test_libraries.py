"""Each rank has the program's shared libraries to itself, whether they are linked or opened."""

import os
import resource
import shutil

import pytest
from launching import FLAGS, MPICC, MPICXX, MPIRUN, SANITIZED, output_of, run, sorted_lines

RANKS = 3
MAIN = """#include <mpi.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define MEET() MPI_Barrier(MPI_COMM_WORLD)
%s
int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  %s
  return MPI_Finalize();
}
"""

# State of each kind: plain, exported, constructed, thread-local with an address in it, and written out at the end.
STATE = """#include <stdio.h>
double gravity = 1;
static int kept, starts;
static __thread int *where = &kept;
__attribute__((constructor)) static void start(void) { starts++; }
__attribute__((destructor)) static void end(void) { printf("%d ends\\n", kept); }
void keep(int value) { *where = value; gravity = 9.81 + value; }
int recall(void) { return 100 * starts + kept; }
"""
USE_STATE = 'keep(rank); MEET(); printf("%d: %d %.2f\\n", rank, recall(), gravity);'
OWN_STATE = sorted(line for r in range(RANKS) for line in (f"{r}: {100 + r} {9.81 + r:.2f}", f"{r} ends"))


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def library(name, source, *flags, compiler="cc", language="c"):
    words = ["-shared", "-fPIC", "-x", language, "-", "-o", f"lib{name}.so", "-L.", "-Wl,-rpath,$ORIGIN"]
    output_of(compiler, *words, *flags, input=source)


def program(declarations, body, *flags, wrapper=MPICC, language="c"):
    words = ["-x", language, "-", "-o", "app", "-L.", "-Wl,-rpath,$ORIGIN"]
    output_of(wrapper, *FLAGS, *words, *flags, input=MAIN % (declarations, body))


def program_with_state(*flags):
    program("void keep(int); int recall(void); extern double gravity;", USE_STATE, "-lstate", *flags)


@pytest.mark.parametrize(
    ("library_flags", "program_flags"),
    [
        ([], []),
        ([], ["-fPIE"]),  # as under CMake's FindMPI: the loader copies `gravity` into the program
        (["-ftls-model=initial-exec", "-Wl,--hash-style=sysv", "-Wl,-z,now", "-Wl,-z,pack-relative-relocs"], []),
    ],
)
def test_a_linked_library(library_flags, program_flags):
    library("state", STATE, *library_flags)
    program_with_state(*program_flags)
    assert sorted_lines(RANKS, "./app") == OWN_STATE


def test_an_opened_library_with_one_that_it_needs():
    library("state", STATE)
    library("plugin", "extern int own_rank; void keep(int); void play(void) { keep(own_rank); }", "-lstate")
    body = """own_rank = rank;
    if (dlopen("libabsent.so", RTLD_NOW) || !strstr(dlerror(), "libabsent.so")) return 1;
    void *plugin = dlopen("libplugin.so", RTLD_LAZY);
    if (plugin != dlopen("./libplugin.so", RTLD_LAZY) || dlsym(RTLD_DEFAULT, "own_rank") != &own_rank) return 1;
    ((void (*)(void))dlsym(plugin, "play"))();
    MEET();
    printf("%d: %d %.2f\\n", rank, ((int (*)(void))dlsym(plugin, "recall"))(), *(double *)dlsym(plugin, "gravity"));
    dlclose(plugin);"""
    program("int own_rank;", body, "-rdynamic")
    assert sorted_lines(RANKS, "./app") == OWN_STATE


def test_one_name_in_each_ranks_folder(tmp_path):
    for rank in range(2):
        library("model", f"int number = {10 + rank};")
        (tmp_path / str(rank)).mkdir()
        (tmp_path / "libmodel.so").rename(tmp_path / str(rank) / "libmodel.so")
    body = """if (chdir(rank ? "1" : "0")) return 1;
    printf("%d: %d\\n", rank, *(int *)dlsym(dlopen("./libmodel.so", RTLD_NOW), "number"));"""
    program("#include <unistd.h>", body)
    assert sorted_lines(2, "./app") == ["0: 10", "1: 11"]


def test_a_library_that_wraps_another():
    library("state", STATE)
    source = """#include <dlfcn.h>
    int recall(void) {
      Dl_info self;
      if (!dladdr(recall, &self) || self.dli_saddr != recall) return 0;
      return ((int (*)(void))dlsym(RTLD_NEXT, self.dli_sname))();
    }"""
    library("tool", source, "-D_GNU_SOURCE")
    program("void keep(int); int recall(void); extern double gravity;", USE_STATE, "-ltool", "-lstate")
    assert sorted_lines(RANKS, "./app") == OWN_STATE


def test_a_library_is_shared_on_request():
    library("state", STATE)
    program(
        "void keep(int); int recall(void);", 'if (rank == 1) keep(7); MEET(); printf("%d\\n", recall());', "-lstate"
    )
    assert sorted_lines(RANKS, "--share", "libstate", "./app") == ["107"] * RANKS + ["7 ends"]


@pytest.mark.parametrize("flags", [[], ["-fPIE"]])
def test_a_cxx_library_with_streams_exceptions_and_inline_statics(flags):
    counter = "inline int &calls() { static int count; return count; }\n"
    source = """#include <iostream>
    #include <stdexcept>
    void mute() { std::cout.setstate(std::ios::failbit); }
    void fail(int by) { calls() += by; throw std::runtime_error("failed"); }"""
    library("noisy", counter + source, compiler="c++", language="c++")
    body = """if (rank > 0) mute();
    try { fail(rank + 1); } catch (const std::exception &error) {
      MEET();
      std::cout << "rank " << rank << " speaks" << std::endl;
      printf("%d %s\\n", calls(), error.what());
    }"""
    declarations = f"#include <iostream>\n{counter}void mute(), fail(int);"
    program(declarations, body, "-lnoisy", *flags, wrapper=MPICXX, language="c++")
    assert sorted_lines(RANKS, "./app") == ["1 failed", "2 failed", "3 failed", "rank 0 speaks"]


@pytest.mark.skipif(not shutil.which("gfortran"), reason="there is no gfortran")
def test_fortran_units(tmp_path):
    (tmp_path / "units.f90").write_text(
        """subroutine start(rank) bind(c)
          integer, value :: rank
          open (10, file='log'//achar(48 + rank))
        end subroutine
        subroutine note(rank) bind(c)
          integer, value :: rank
          write (10, '(i0)') rank
        end subroutine"""
    )
    output_of("gfortran", "-c", "-fPIC", "units.f90")
    program("void start(int), note(int);", "start(rank); MEET(); note(rank);", "-x", "none", "units.o", "-lgfortran")
    output_of(MPIRUN, "-n", RANKS, "./app")
    assert [(tmp_path / f"log{rank}").read_text() for rank in range(RANKS)] == ["0\n", "1\n", "2\n"]


def flags_of(package):
    found = run("pkg-config", "--cflags", "--libs", package)
    return found.stdout.split() if found.returncode == 0 else pytest.skip(f"{package} is not installed")


# These two leave what they have allocated to the end of the process.
KEEPING_MEMORY = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}


def test_fftw_plans_at_each_rank():
    body = """double sum = 0;
    MEET();
    for (int n = 2; n < 120; n++) {
      fftw_complex *x = fftw_alloc_complex(n);
      fftw_plan plan = fftw_plan_dft_1d(n, x, x, FFTW_FORWARD, FFTW_ESTIMATE);
      for (int i = 0; i < n; i++) x[i][0] = rank, x[i][1] = 0;
      fftw_execute(plan);
      sum += x[0][0] / n;
      fftw_destroy_plan(plan);
      fftw_free(x);
    }
    fftw_cleanup();
    printf("%.3f\\n", sum);"""
    program("#include <fftw3.h>", body, *flags_of("fftw3"))
    assert sorted_lines(8, "./app", env=KEEPING_MEMORY) == sorted(f"{118 * rank:.3f}" for rank in range(8))


def test_a_netcdf_file_at_each_rank():
    body = """char name[32];
    int file, axis, variable, values[100], failed = 0;
    for (int i = 0; i < 100; i++) values[i] = rank + i;
    sprintf(name, "%d.nc", rank);
    MEET();
    failed |= nc_create(name, NC_NETCDF4, &file) || nc_def_dim(file, "x", 100, &axis);
    failed |= nc_def_var(file, "v", NC_INT, 1, &axis, &variable) || nc_def_var_deflate(file, variable, 1, 1, 1);
    failed |= nc_put_var_int(file, variable, values) || nc_close(file);
    MEET();
    sprintf(name, "%d.nc", rank ^ 1);
    failed |= nc_open(name, NC_NOWRITE, &file) || nc_get_var_int(file, variable, values) || nc_close(file);
    printf("%d: %d %d\\n", rank, failed, values[99]);"""
    program("#include <netcdf.h>", body, *flags_of("netcdf"))
    assert sorted_lines(8, "./app", env=KEEPING_MEMORY) == [f"{rank}: 0 {(rank ^ 1) + 99}" for rank in range(8)]


@pytest.mark.skipif(SANITIZED, reason="the sanitizer defines malloc")
def test_a_program_with_its_own_heap_is_refused():
    program("void *__libc_malloc(size_t); void *malloc(size_t n) { return __libc_malloc(n); }", "puts(*argv);")
    assert sorted_lines(1, "./app") == ["./app"]
    result = run(MPIRUN, "-n", 2, "./app")
    assert (result.returncode, result.stdout) == (1, "")
    assert "./app cannot be copied for each rank: it defines malloc" in result.stderr


def test_each_rank_may_have_as_many_thread_keys_as_a_process():
    source = """#include <pthread.h>
    static pthread_key_t keys[600];
    static long ended;
    static void end(void *value) { ended += (long)value; }
    static void *set_all(void *value) {
      for (int i = 0; i < 600; i++) pthread_setspecific(keys[i], value);
      return pthread_getspecific(keys[599]);
    }
    long use(long value) {
      pthread_t thread;
      void *seen;
      for (int i = 0; i < 600; i++) if (pthread_key_create(&keys[i], end)) return -1;
      pthread_create(&thread, 0, set_all, (void *)value);
      pthread_join(thread, &seen);
      return pthread_getspecific(keys[0]) ? -1 : ended + (long)seen;
    }"""
    library("greedy", source)
    program("long use(long);", 'printf("%ld\\n", use(rank + 1));', "-lgreedy")
    assert sorted_lines(RANKS, "./app") == ["1202", "1803", "601"]


@pytest.mark.skipif(SANITIZED, reason="the sanitizer needs all addresses")
def test_a_library_that_cannot_be_copied_is_named_with_the_remedy():
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))

    library("huge", "static char table[1 << 30]; char *use(void) { return table; }")
    program("char *use(void);", 'printf("%d\\n", *use());', "-lhuge")
    result = run(MPIRUN, "-n", 4, "./app", preexec_fn=limit)
    assert (result.returncode, result.stdout) == (1, "")
    assert "add --share libhuge.so" in result.stderr
    assert sorted_lines(4, "--share", "libhuge.so", "./app", preexec_fn=limit) == ["0"] * 4

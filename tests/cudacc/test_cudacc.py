"""tierfold-cudacc, as a user runs it."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CUDACC = os.environ["TIERFOLD_CUDACC"]
NEEDS_CLANG = pytest.mark.skipif(not shutil.which("clang++"), reason="there is no clang++")
COMPILERS = ["g++", pytest.param("clang++", marks=NEEDS_CLANG)]


def run(command, folder=HERE, **variables):
    environment = os.environ | {f"TIERFOLD_LOCKSTEP_{name.upper()}": str(value) for name, value in variables.items()}
    words = [str(word) for word in command]
    return subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True, timeout=200, check=False)


def output(command, folder=HERE, **variables):
    done = run(command, folder, **variables)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def build(tmp_path, source, *flags):
    output([CUDACC, *flags, source, "-o", tmp_path / "program"])
    return tmp_path / "program"


@pytest.mark.parametrize(
    ("name", "compiler"),
    [(name, "g++") for name in ("language", "warps", "numbers", "classes", "same_bits")]
    + [pytest.param("numbers", "clang++", marks=NEEDS_CLANG)],
)
def test_a_program_prints_what_it_does_on_a_gpu(tmp_path, name, compiler):
    program = build(tmp_path, f"{name}.cu", "-arch=sm_90", "-ccbin", compiler)
    for seed in (0, 1):
        assert output([program], seed=seed) == (HERE / f"{name}.txt").read_text()


@pytest.mark.parametrize("compiler", COMPILERS)
def test_hip_at_both_wave_sizes(tmp_path, compiler):
    program = build(tmp_path, "waves.hip", "-ccbin", compiler, "--offload-arch=gfx90a")
    for wave, seed in ((32, 0), (64, 0), (64, 5)):
        expected = sum(2 * i * 5 + 3 for i in range(256))
        assert output([program], wave=wave, seed=seed) == f"wave {wave}: 256 {expected} hipSuccess\n"
    assert "TIERFOLD_LOCKSTEP_WAVE is 48" in run([program], wave=48).stderr


FAULTS = {
    "a race in global memory": "global_sum volatile_sum between_blocks missing_fence leaky_lock plain_flag",
    "a race in shared memory": "shared_sum read_after_write read_before_write write_after_read warp_synchronous "
    "half_a_warp zeroed_too_late",
    "a read of unset shared memory": "unset never_zeroed",
    "an access outside shared memory": "past_shared past_dynamic",
    "an access outside device memory": "past_device before_device",
    "a misaligned access": "misaligned",
    "too much shared memory": "a_mebibyte",
    "skipped it for the block barrier": "divergent_barrier wrong_mask",
    "an integer division by zero": "division",
    "a host pointer in a kernel": "host_pointer static_pointer",
    "a null pointer in a kernel": "null_pointer",
    "device memory that is freed": "freed_pointer",
    "a device pointer on the host": "device_pointer",
    "a launch past a card's limits": "large_block large_grid large_dynamic",
    "more threads than __launch_bounds__ allows": "launch_bounds",
    "a copy or fill outside device memory": "long_copy",
}


@pytest.fixture(scope="module", params=COMPILERS)
def faults(request, tmp_path_factory):
    return build(tmp_path_factory.mktemp("faults"), "faults.cu", "-ccbin", request.param)


@pytest.mark.parametrize(("name", "cause"), [(name, cause) for cause in FAULTS for name in FAULTS[cause].split()])
def test_a_planted_bug_is_named_and_its_twin_is_not(faults, name, cause):
    if name == "division" and os.uname().machine != "x86_64":
        pytest.skip("this processor does not trap on it")
    lines = (HERE / "faults.cu").read_text().splitlines()
    marked = [i for i, line in enumerate(lines, 1) if name in line.partition("// at:")[2].split()]
    assert marked
    for seed in (0, 3):
        done = run([faults, name], seed=seed)
        assert done.returncode == 1
        assert cause in done.stderr
        named = {int(line) for line in re.findall(r"faults\.cu:(\d+)", done.stderr)}
        # In another order, the two writes of warp_synchronous or a read and a write may be the first to meet.
        assert named >= set(marked) if seed == 0 else named & set(marked)
        if "race" in cause:
            assert len(set(re.findall(r"block \d+, thread \d+", done.stderr))) == 2
        output([faults, name, "fixed"], seed=seed)


def test_checks_can_be_left_out(faults):
    output([faults, "unset"], unset=0)
    assert "a race" in run([faults, "read_before_write"], unset=0).stderr
    output([faults, "global_sum"], races=0)


@pytest.mark.parametrize("source", ["tests/lanes/cases.c", "tests/lanes/order.c", "examples/lanes/compaction.c"])
def test_the_calls_of_the_library_pass_the_checks(tmp_path, source):
    flags = [f"-I{ROOT}/tests", ROOT / "tests/support/definition.c", "-lcmocka"]
    done = run([build(tmp_path, ROOT / source, *flags), 32, 1, "few"])
    assert done.returncode == 0, done.stderr


def test_kernels_in_the_portable_words_are_checked_too(tmp_path):
    program = build(tmp_path, "portable.c")
    for fault, cause in enumerate(["a race in shared", "a race in global", "unset shared", "outside shared"]):
        done = run([program, fault])
        assert done.returncode == 1
        assert cause in done.stderr
        assert re.search(r"(reads|writes) at portable\.c:\d+", done.stderr)
    output([program, 9])


def test_make_with_separate_files_and_the_flags_of_nvcc(tmp_path):
    (tmp_path / "a folder").mkdir()
    (tmp_path / "a folder/launch.cuh").write_text("#define LAUNCH(kernel, ...) kernel<<<1, SIZE>>>(__VA_ARGS__)\n")
    (tmp_path / "kernel.cu").write_text(
        '#include <cstdio>\n#include "launch.cuh"\n'
        '__global__ void hello(int *x) { printf("<<<%d>>> __shared__\\n", *x + __CUDA_ARCH__); }\n'
        "void greet(int *x) { LAUNCH(hello, x); }\n"
    )
    (tmp_path / "main.cpp").write_text(
        "#include <cuda_runtime.h>\nvoid greet(int *);\n"
        "int main() { int *x; cudaMallocManaged(&x, 4); *x = 1; greet(x); return cudaFree(x); }\n"
    )
    (tmp_path / "Makefile").write_text(
        "FLAGS = -O3 --use_fast_math -std=c++14 -m64 --threads 0 -gencode arch=compute_80,code=sm_80 -rdc=true \\\n"
        "  --generate-code=arch=compute_86,code=[compute_86,sm_86] -Xcompiler -Wall,-Wextra -Xptxas=-v -lineinfo \\\n"
        "  -Werror all-warnings -DSIZE=2 -I'a folder' -I/usr/local/cuda/include -MMD\n"
        "program: main.o kernel.a ; $(NVCC) $^ -L/usr/local/cuda/lib64 -lcudart -lcublas -o $@\n"
        "kernel.a: kernel.o ; $(NVCC) -lib $^ -o $@\n"
        "%.o: %.cu ; $(NVCC) $(FLAGS) -dc $<\n"
        "%.o: %.cpp ; $(NVCC) $(FLAGS) -c $< -o $@\n"
    )
    output(["make", "-s", "--no-print-directory", "MAKEFLAGS=", f"NVCC={shlex.quote(CUDACC)}"], tmp_path)
    assert output([tmp_path / "program"]) == "<<<861>>> __shared__\n" * 2
    assert "launch.cuh" in (tmp_path / "kernel.d").read_text()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('__global__ void k(int *x) { asm volatile("mov.u32 %0, %%laneid;" : "=r"(*x)); }', "inline PTX"),
        ("#include <mma.h>", "mma.h"),
        ("void f() { cudaGraph_t graph; }", "cudaGraph_t"),
        ("__global__ void k() {} void f() { k<<<1, 1>>(); }", "no >>>"),
        ("__global__ void k() { __shared__ int x = 1; }", "__shared__"),
        ("__global__ void k(); __global__ void j() { k<<<1, 1>>>(); } __global__ void k() {}", None),
    ],
)
def test_what_is_not_covered_is_refused_by_name_and_line(tmp_path, line, cause):
    unused = '__device__ inline void unused() { asm("exit;"); }'
    (tmp_path / "k.cu").write_text(f"{unused}\n{line}\nint main() {{ {'' if cause else 'j<<<1, 1>>>();'} }}\n")
    done = run([CUDACC, "k.cu", "-run"], tmp_path)
    assert done.returncode == 1
    assert "k.cu:2" in done.stderr
    assert (cause or "a launch from a kernel") in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("", "no input files"), ("-ptx warps.cu", "-ptx is not covered"), ("--what x.cu", "'--what'"), ("no.cu", "no.cu")],
)
def test_a_bad_command_line(arguments, cause):
    done = run([CUDACC, *arguments.split()])
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert cause in done.stderr


def test_a_program_draws_its_own_shuffles(tmp_path):
    program = build(tmp_path, ROOT / "examples/lanes/warp_sum.cu")
    assert output([program], trace=tmp_path / "steps.txt") == "110\n"
    rows = [line.split() for line in (tmp_path / "steps.txt").read_text().splitlines()]
    assert rows[1][:3] == ["shuffle", "7<4", "42<5"]
    assert len(rows) == 4
    output([program], trace=tmp_path / "steps.svg", trace_kernel="warp_sum")
    assert len(list(ElementTree.parse(tmp_path / "steps.svg").iter("{http://www.w3.org/2000/svg}line"))) == 4 + 6 + 7
    assert "cannot write the trace" in run([program], trace=tmp_path / "no/steps.svg").stderr

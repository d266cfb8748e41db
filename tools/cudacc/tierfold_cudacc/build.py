"""Runs the host's compiler: it preprocesses each source, compiles its translation with checks, and links."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from . import RefusalError
from .flags import Request, parse
from .translate import translate

USAGE = """Usage: tierfold-cudacc [OPTIONS] FILE...
Build CUDA or HIP source to run on the CPU, in the lockstep executor, with checks on every access of a kernel.
It takes the options of nvcc and hipcc, and passes over those that only steer a GPU's compiler.

  -o FILE, -c, -I, -D, -L, -l, -std=c++20, -Xcompiler, -Xlinker, -shared, -lib, -run, -MD
  -arch sm_90    sets __CUDA_ARCH__, which is 750 by default
  -G, -O0        do not optimise, for a debugger
  -ccbin PATH    the host's compiler: by default $TIERFOLD_CXX, or c++
  -v             print the commands

A program that it builds reads these variables:
  TIERFOLD_LOCKSTEP_WAVE=64          the wave size, 32 by default
  TIERFOLD_LOCKSTEP_SEED=N           shuffle the order of blocks, waves and lanes
  TIERFOLD_LOCKSTEP_UNSET=0          allow reads of unset shared memory
  TIERFOLD_LOCKSTEP_RACES=0          do not look for races and unset shared memory
  TIERFOLD_LOCKSTEP_TRACE=FILE       draw block 0 of the first launch: a picture if FILE ends in .svg
  TIERFOLD_LOCKSTEP_TRACE_KERNEL=K   or of the first kernel whose name holds K"""

LANGUAGES = {".cu": "cu", ".hip": "hip", ".c": "c", ".cc": "c++", ".cpp": "c++", ".cxx": "c++"}
WRAPPED = ("memcpy", "memmove", "memset")
HEAP = ("malloc", "free", "_Znwm", "_Znam", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm")  # the last are new and delete

# Kernels pun types and let integers wrap, since their compilers allow it. A loop must keep its loads, so that one
# which waits for another thread lets it run.
COMMON_FLAGS = ["-g", "-fPIC", "-fno-plt", "-fno-strict-aliasing", "-fwrapv", "-ffp-contract=off", "-fsanitize=thread"]
GCC_FLAGS = [
    "--param=tsan-distinguish-volatile=1",
    "--param=tsan-instrument-func-entry-exit=0",
    "-fno-tree-ch",
    "-fno-tree-loop-im",
    "-fno-aggressive-loop-optimizations",
    "-Wno-tsan",
]
CLANG_OPTIONS = ["tsan-distinguish-volatile", "tsan-instrument-read-before-write", "tsan-instrument-func-entry-exit=0"]
CLANG_FLAGS = ["-gdwarf-4", "-Wno-register", *(word for name in CLANG_OPTIONS for word in ("-mllvm", f"-{name}"))]


@dataclass
class Installation:
    version: str
    includes: list[Path]
    lib: Path


class Build:
    def __init__(self, request: Request, installation: Installation, scratch: Path) -> None:
        self.request, self.installation, self.scratch = request, installation, scratch
        compiler = request.compiler or os.environ.get("TIERFOLD_CXX") or "c++"
        self.compiler = [str(Path(compiler, "g++"))] if Path(compiler).is_dir() else shlex.split(compiler)

    def run(self, command: list[str], *, capture: bool = False) -> str:
        if self.request.verbose:
            print(shlex.join(command), file=sys.stderr)
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE if capture else None).stdout
        return output.decode(errors="surrogateescape") if capture else ""

    def language_of(self, source: str) -> str | None:
        """None for what goes straight to the linker."""
        suffix = Path(source).suffix
        if suffix in (".o", ".a", ".so"):
            return None
        language = self.request.language or LANGUAGES.get(suffix)
        # hipcc takes .cpp and .cu files for HIP.
        if language in ("cu", "c++") and re.search(rb'#\s*include\s*[<"]hip(cub)?/', Path(source).read_bytes()):
            return "hip"
        return language

    def preprocess(self, source: str, language: str, *more: str) -> list[str]:
        """The command. Its flags for the preprocessor come from the request."""
        flags = ["-x", "c", "-std=gnu11"] if language == "c" else ["-x", "c++", f"-std=gnu++{self.request.standard}"]
        if language == "cu":
            flags += ["-D__CUDACC__", "-D__CUDACC_VER_MAJOR__=12", "-D__CUDACC_VER_MINOR__=8"]
            flags += ["-D__CUDACC_EXTENDED_LAMBDA__", f"-D__CUDA_ARCH__={self.request.architecture or 750}"]
        if language == "hip":
            flags += ["-D__HIPCC__", "-D__HIP_PLATFORM_AMD__"]
        if language in ("cu", "hip"):
            flags += ["-DTIER_CUDACC", "-include", "cuda_runtime.h"]
        for folder in dict.fromkeys(self.installation.includes):
            flags += ["-isystem", str(folder)]
        return [*self.compiler, *flags, *self.request.preprocessor, *self.request.host, *more, source]

    def compile(self, source: str, language: str, target: str) -> None:
        dependencies = self.request.dependencies
        if dependencies:
            dependencies = ["-MF", str(Path(target).with_suffix(".d")), *dependencies]
            dependencies += [] if "-MT" in dependencies else ["-MT", target]
        text = self.run(self.preprocess(source, language, "-E", *dependencies), capture=True)
        if language == "cu" and "/hip/hip_runtime.h" in text:
            self.compile(source, "hip", target)
            return
        is_clang = '"<built-in>" 1' in text[:1000]  # GCC does not enter it as a file
        if language in ("cu", "hip"):
            text = translate(text, language == "hip")
        translated = self.scratch / ("source.i" if language == "c" else "source.ii")
        translated.write_bytes(text.encode(errors="surrogateescape"))
        flags = ["-x", "cpp-output", "-std=gnu11"] if language == "c" else [f"-std=gnu++{self.request.standard}"]
        # clang merges accesses before it instruments them, and they lose their lines.
        flags += [
            "-O1" if self.request.optimize and not is_clang else "-O0",
            *COMMON_FLAGS,
            *(CLANG_FLAGS if is_clang else GCC_FLAGS),
        ]
        flags += [f"-fno-builtin-{name}" for name in WRAPPED]
        self.run([*self.compiler, *flags, *self.request.host, "-c", str(translated), "-o", target])

    def objects(self) -> list[str]:
        """The inputs, with each source compiled."""
        inputs = list(self.request.inputs)
        for i, source in enumerate(inputs):
            if language := self.language_of(source):
                inputs[i] = str(self.scratch / f"{i}_{Path(source).stem}.o")
                self.compile(source, language, inputs[i])
        return inputs

    def link(self, target: str) -> None:
        lib = self.installation.lib
        flags = [f"-Wl,--wrap={name}" for name in (*WRAPPED, *HEAP)]
        flags += [f"-L{lib}", "-Xlinker", "-rpath", "-Xlinker", str(lib), "-ltierfold_cudacc", "-ltierfold", "-pthread"]
        flags += ["-Wl,--no-as-needed", "-lstdc++", "-lm"]  # -ccbin may name a C compiler
        self.run([*self.compiler, *self.request.host, *self.objects(), *self.request.linker, *flags, "-o", target])

    def each_source(self) -> None:
        request = self.request
        sources = [(source, language) for source in request.inputs if (language := self.language_of(source))]
        if request.output and len(sources) > 1:
            raise RefusalError("-o names one file, and there are several sources")
        for source, language in sources:
            if request.action == "object":
                self.compile(source, language, request.output or str(Path(request.folder, Path(source).stem + ".o")))
            else:
                output = ["-o", request.output] if request.output else []
                self.run(self.preprocess(source, language, request.action, *request.dependencies, *output))

    def all(self) -> None:
        action, output = self.request.action, self.request.output
        if action in ("link", "run"):
            self.link(output or "a.out")
        elif action == "archive":
            objects = self.objects()
            Path(output or "a.a").unlink(missing_ok=True)
            self.run(["ar", "rcs", output or "a.a", *objects])
        elif action == "device link":  # the linker joins device code as it does any other
            self.run([*self.compiler, "-x", "c++", "-c", os.devnull, "-o", output or "a_dlink.o"])
        else:
            self.each_source()
        if action == "run":
            self.run([str(Path(output or "a.out").resolve())])


def main(arguments: list[str], installation: Installation) -> int:
    try:
        request = parse(arguments)
        if request.action in ("help", "version"):
            version = f"tierfold-cudacc {installation.version}, for CUDA C++ as of release 12.8"
            print(USAGE if request.action == "help" else version)
            return 0
        if not request.inputs:
            raise RefusalError("no input files; try --help")
        with tempfile.TemporaryDirectory() as scratch:
            Build(request, installation, Path(scratch)).all()
    except subprocess.CalledProcessError as error:
        return max(error.returncode, 1)
    except (RefusalError, OSError) as error:
        print(f"tierfold-cudacc: {error}", file=sys.stderr)
        return 1
    return 0

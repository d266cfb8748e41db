"""Sorts the command line of nvcc or hipcc into what the host's compiler needs."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from . import RefusalError

# Options that take a value, by their long names.
LONG_NAMES = {
    "-o": "--output-file",
    "-I": "--include-path",
    "-isystem": "--system-include",
    "-D": "--define-macro",
    "-U": "--undefine-macro",
    "-include": "--pre-include",
    "-L": "--library-path",
    "-l": "--library",
    "-x": "--x",
    "-std": "--std",
    "-O": "--optimize",
    "-ccbin": "--compiler-bindir",
    "-Xcompiler": "--compiler-options",
    "-Xlinker": "--linker-options",
    "-arch": "--gpu-architecture",
    "-gencode": "--generate-code",
    "-odir": "--output-directory",
    "-optf": "--options-file",
    "-MF": "--dependency-output",
    "-MT": "--dependency-target-name",
}
JOINED = ("-I", "-D", "-U", "-L", "-l", "-O", "-o")

# These steer a GPU's compiler, or warnings that only nvcc has.
IGNORED_WITH_VALUE = re.compile(
    r"--?(code|gpu-code|Xptxas|ptxas-options|Xnvlink|nvlink-options|Xcudafe|Xfatbin|Xarchive|maxrregcount|t|threads"
    r"|split-compile|rdc|relocatable-device-code|cudart|cudadevrt|default-stream|fmad|ftz|prec-div|prec-sqrt|Werror"
    r"|diag-\w+|dopt|machine|keep-dir|offload-arch|amdgpu-target|rocm-path|hip-path|compress-mode|mllvm)"
)
IGNORED = re.compile(
    r"--?(use_fast_math|use-fast-math|ffast-math|g|debug|lineinfo|generate-line-info|m64|expt-[\w-]+|extended-lambda"
    r"|forward-unknown-[\w-]+|Wno-deprecated-gpu-targets|res-usage|resource-usage|restrict|extra-device-vectorization"
    r"|allow-unsupported-compiler|keep|src-in-ptx|dlto|f(no-)?gpu-[\w-]+|munsafe-fp-atomics|hip-link|Werror)"
)
DEVICE_OUTPUT = re.compile(r"--?(ptx|cubin|fatbin|optix-ir|genco|cuda)")
TOOLKIT_LIBRARIES = re.compile(r"cuda|cudart(_static)?|cudadevrt|cublas(Lt)?|culibos|nvToolsExt|nvidia-ml|amdhip64")

ACTIONS = {
    "-c": "object",
    "--compile": "object",
    "-dc": "object",
    "--device-c": "object",
    "-dlink": "device link",
    "--device-link": "device link",
    "-link": "link",
    "--link": "link",
    "-lib": "archive",
    "--lib": "archive",
    "-run": "run",
    "--run": "run",
    "-E": "-E",
    "--preprocess": "-E",
    "-M": "-M",
    "--generate-dependencies": "-M",
    "-MM": "-MM",
    "-h": "help",
    "--help": "help",
    "-V": "version",
    "--version": "version",
}


@dataclass
class Request:
    action: str = "link"
    output: str | None = None
    folder: str = "."
    compiler: str | None = None
    language: str | None = None
    standard: int = 17
    architecture: int = 0  # as __CUDA_ARCH__ has it
    optimize: bool = True
    verbose: bool = False
    inputs: list[str] = field(default_factory=list)
    preprocessor: list[str] = field(default_factory=list)
    dependencies: list[str] = field(default_factory=list)
    host: list[str] = field(default_factory=list)  # for every step
    linker: list[str] = field(default_factory=list)


def is_toolkit(folder: str) -> bool:
    """Whether a folder holds the headers that ours stand in for."""
    return any(Path(folder, name).exists() for name in ("crt/host_defines.h", "hip/hip_version.h", "cub/version.cuh"))


def take_value(request: Request, option: str, value: str) -> None:
    if option in ("-I", "-isystem"):
        # Never -isystem, since the translator passes over system headers.
        request.preprocessor += [f"-I{folder}" for folder in value.split(",") if folder and not is_toolkit(folder)]
    elif option in ("-D", "-U", "-include"):
        request.preprocessor += [option, value]
    elif option == "-L":
        request.linker += [f"-L{folder}" for folder in value.split(",")]
    elif option == "-l":
        request.linker += [f"-l{name}" for name in value.split(",") if not TOOLKIT_LIBRARIES.fullmatch(name)]
    elif option == "-Xlinker":
        request.linker.append("-Wl," + ",".join(value.split()))
    elif option == "-Xcompiler":
        words = shlex.split(value if value.startswith("-Wl,") else value.replace(",", " "))
        request.host += [word for word in words if not re.fullmatch(r"-O.*|-ffast-math|-flto.*", word)]
    elif option in ("-arch", "-gencode"):
        numbers = [10 * int(number) for number in re.findall(r"(?:sm|compute)_(\d+)", value)]
        request.architecture = max([request.architecture, *numbers])
    elif option == "-std":
        request.standard = 20 if re.search(r"\+\+2", value) else 17
    elif option == "-O":
        request.optimize = value != "0"
    elif option in ("-MF", "-MT"):
        request.dependencies += [option, value]
    else:
        setattr(request, {"-o": "output", "-x": "language", "-ccbin": "compiler", "-odir": "folder"}[option], value)


def take_switch(request: Request, word: str) -> None:
    if word in ACTIONS:
        request.action = ACTIONS[word]
    elif word in ("-G", "--device-debug"):
        request.optimize = False
    elif word in ("-v", "--verbose"):
        request.verbose = True
    elif word in ("-MD", "-MMD", "-MP"):
        request.dependencies.append(word)
    elif word in ("-shared", "--shared") or word.startswith("-Wl,"):
        request.linker.append(word)
    elif DEVICE_OUTPUT.fullmatch(word):
        raise RefusalError(f"{word} is not covered: programs run on the CPU, so there is no code for a GPU")
    elif re.fullmatch(r"-[Wfm].+|-w|-pthread|-pedantic", word):
        request.host.append(word)
    else:
        raise RefusalError(f"unknown option '{word}'; options for the host's compiler go after -Xcompiler")


def parse(arguments: list[str]) -> Request:
    request = Request()
    short_names = {long: short for short, long in LONG_NAMES.items()}
    words = arguments[::-1]
    while words:
        word = words.pop()
        name, equals, value = word.partition("=")
        name = short_names.get(name, name)
        if not word.startswith("-"):
            request.inputs.append(word)
        elif name in LONG_NAMES or IGNORED_WITH_VALUE.fullmatch(name):
            # hipcc's -Werror has no value, and nvcc's has.
            if word == "-Werror" and not (words and re.fullmatch(r"[a-z]+(-[a-z]+)+(,[a-z-]+)*|reorder", words[-1])):
                continue
            if not equals and not words:
                raise RefusalError(f"{word} needs a value")
            value = value if equals else words.pop()
            if name == "-optf":
                words += shlex.split(Path(value).read_text())[::-1]
            elif name in LONG_NAMES:
                take_value(request, name, value)
        elif IGNORED.fullmatch(word):
            continue
        elif word[:2] in JOINED and word not in ACTIONS and not DEVICE_OUTPUT.fullmatch(word):
            take_value(request, word[:2], word[2:])
        else:
            take_switch(request, word)
    return request

"""Where results go: -o replaces a file whole or not at all, and a failed write is reported."""

import os
import pty
import resource
import select
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from harness import SANITIZED, TIERFOLD, lines, refusal, run, saved, written

MANY_ONES = b"1\n" * 600_000  # more than a chunk, and more than the input buffer


def test_text_formats():
    written("a,b\n1,2\n3,4\n")
    for name, content in [("out.csv", "a,b\n1,2\n4,6\n"), ("out.TSV", "a\tb\n1\t2\n4\t6\n")]:
        assert lines("scan", "in.csv", "-o", name) == []
        assert Path(name).read_text() == content


def test_a_late_bad_cell_leaves_the_old_file():
    written("old", "out.npy")
    assert "line 600001: 'oops'" in refusal("scan", "-", "-o", "out.npy", stdin=MANY_ONES + b"oops\n")
    assert os.listdir() == ["out.npy"] and Path("out.npy").read_text() == "old"


def test_the_output_may_be_the_input():
    lines("scan", saved(np.ones(3)), "-o", "in.npy")
    assert np.load("in.npy").tolist() == [1, 2, 3]


@pytest.mark.parametrize("arguments", [["in.csv"], ["in.csv", "-o", "/dev/stdout"], ["/dev/stdin"]])
def test_a_scan_does_not_read_its_own_results(arguments):
    with open(written("1\n2\n"), "ab") as end, open("in.csv", "rb") as start:
        done = subprocess.run([TIERFOLD, "scan", *arguments], stdin=start, stdout=end, stderr=subprocess.PIPE)
    assert done.returncode == 2 and b"read its own results" in done.stderr
    assert Path("in.csv").read_text() == "1\n2\n"


@pytest.mark.parametrize("closed", [[2], [1, 2], [0, 1, 2]])
def test_warnings_stay_out_of_the_file_when_standard_streams_are_closed(closed):
    written("k,v\na,1\nb,NA\n")
    assert run("scan", "in.csv", "-o", "out.csv", preexec_fn=lambda: [os.close(n) for n in closed]).returncode == 0
    assert Path("out.csv").read_text() == "1\nnan\n"


def test_closed_standard_streams_are_reported():
    assert "standard output: cannot write" in refusal("reduce", written("1"), preexec_fn=lambda: os.close(1))
    assert "standard input: cannot read" in refusal("reduce", "-", "-o", "out.csv", preexec_fn=lambda: os.close(0))


@pytest.mark.skipif(
    SANITIZED or not shutil.which("cc"), reason="it preloads a library, which needs cc and no sanitizer"
)
def test_the_new_file_is_on_the_disk_before_it_replaces_the_old():
    spy = """#include <stdio.h>
    #include <fcntl.h>
    #include <sys/stat.h>
    int fsync(int descriptor) {
      struct stat file;
      fstat(descriptor, &file);
      return puts(S_ISDIR(file.st_mode) ? "folder" : file.st_size ? "file" : "unflushed") < 0;
    }
    int rename(const char *from, const char *to) { puts("rename"); return renameat(AT_FDCWD, from, AT_FDCWD, to); }"""
    subprocess.run(["cc", "-shared", "-fPIC", written(spy, "spy.c"), "-o", "spy.so"], check=True)
    calls = lines("scan", written("1\n2\n"), "-o", "in.csv", env={**os.environ, "LD_PRELOAD": "./spy.so"})
    assert calls == ["file", "rename", "folder"] and Path("in.csv").read_text() == "1\n3\n"


def test_links_and_modes_are_kept():
    os.mkdir("folder")
    os.symlink("real.csv", "folder/link.csv")
    lines("reduce", "-", "-o", "folder/link.csv", stdin="1 2", umask=0o027)
    real = Path("folder/real.csv")
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("3\n", 0o640)
    real.chmod(0o604)
    lines("reduce", "-", "-o", "folder/link.csv", stdin="4")
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("4\n", 0o604)
    assert Path("folder/link.csv").is_symlink()


def test_dev_stdout_is_appended_to():
    with open(written("old\n", "log"), "ab") as log:
        assert run("reduce", "-", "-o", "/dev/stdout", stdin="1 2", stdout=log).returncode == 0
    assert Path("log").read_text() == "old\n3\n"


def test_npy_of_unknown_length_through_a_pipe():
    os.symlink("/dev/stdout", "pipe.npy")
    assert np.load(written(run("scan", "-", "-o", "pipe.npy", stdin="1 2").stdout, "got.npy")).tolist() == [1, 3]


@pytest.mark.parametrize("arguments", [["--help"], ["info"], ["reduce", "-"], ["scan", "-"]])
def test_a_full_standard_output(arguments):
    with open("/dev/full", "wb") as full:
        assert "standard output: cannot write: No space left" in refusal(*arguments, stdin=MANY_ONES, stdout=full)


def test_destinations_that_cannot_be_written():
    assert "/dev/full: cannot write: No space left" in refusal("reduce", "-", "-o", "/dev/full", stdin="1")
    assert "no/out.csv: cannot write: No such file" in refusal("reduce", "-", "-o", "no/out.csv", stdin="1")
    assert "Is a directory" in refusal("reduce", "-", "-o", ".", stdin="1")
    assert "no bf16 type" in refusal("reduce", "-", "--type", "bf16", "-o", "out.npy", stdin="1", status=2)
    assert os.listdir() == []


def test_a_write_that_fails_half_way_leaves_the_old_file():
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    written("old", "out.csv")
    assert "cannot write" in refusal("scan", "-", "-o", "out.csv", stdin=MANY_ONES, preexec_fn=limit_file_size)
    assert os.listdir() == ["out.csv"] and Path("out.csv").read_text() == "old"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_the_old_file(stop):
    written("old", "out.csv")
    command = [TIERFOLD, "scan", "-", "-o", "out.csv"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, bufsize=0, preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL)
    ) as process:
        process.stdin.write(MANY_ONES)
        assert len(os.listdir()) == 2
        process.send_signal(stop)
        assert process.wait() == -stop
    assert os.listdir() == ["out.csv"] and Path("out.csv").read_text() == "old"


def read_all(terminal):
    seen = b""
    while select.select([terminal], [], [], 0.2)[0]:
        seen += os.read(terminal, 4096)
    return seen


@pytest.mark.parametrize("on_terminal", [True, False])
def test_progress_shows_only_on_a_terminal(on_terminal):
    screen, device = pty.openpty()
    errors = device if on_terminal else subprocess.PIPE
    process = subprocess.Popen([TIERFOLD, "reduce", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors)
    process.stdin.write(MANY_ONES * 2)
    time.sleep(0.7)
    printed, piped_errors = process.communicate(MANY_ONES * 2)
    assert printed == b"2400000\n" and not piped_errors
    if on_terminal:
        seen = read_all(screen)
        assert seen.startswith(b"\rtierfold: read ") and seen.endswith(b"\r\x1b[K")


def test_keys_cannot_steer_a_terminal():
    screen, device = pty.openpty()
    assert run("reduce", "-", "--by", "k", stdin="k,v\n\x1b[2J,1\n", stdout=device).returncode == 0
    assert read_all(screen) == b"\\x1b[2J,1\r\n"

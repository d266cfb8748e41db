"""The package among threads and child processes, and over a long life."""

import contextlib
import pickle
import resource
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from model import assert_same, module, ordered_scan, values

import tierfold as tf


@pytest.mark.parametrize("options", [{}, {"threads": 1}])
def test_other_threads_run_during_a_call(options):
    """With no forced switches, the watcher can find the output half written only if the call lets go of the GIL."""
    x, out = np.ones(1 << 22, "f4"), np.zeros(1 << 22, "f4")
    seen, finished = threading.Event(), threading.Event()

    def watch():
        while not finished.wait(1e-4):
            if (out[0] == 0) != (out[-1] == 0):
                seen.set()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        for _ in range(200):
            out[0] = out[-1] = 0
            tf.scan(x, "logaddexp", out=out, **options)
            if seen.is_set():
                break
    finally:
        finished.set()
        watcher.join()
        sys.setswitchinterval(interval)
    assert seen.is_set()


def test_threads_share_devices_and_streams(rng):
    x = values(rng, 1 << 18, "f4")
    expected, stream = ordered_scan(x), tf.Stream("sum", "i4")

    def work(index):
        assert_same(tf.scan(x, threads=index % 3 + 1), expected)
        assert_same(tf.scan(x[:500], device="lockstep"), expected[:500])
        for _ in range(20):
            stream.add(np.ones(10007, "i4"))
            saved = pickle.loads(pickle.dumps(stream))
            assert saved.reduce() == saved.position

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(12)))
    assert stream.reduce() == stream.position == 12 * 20 * 10007


def test_scalar_results_stay_apart_among_threads():
    def work(value):
        x = np.full(4096, value)
        return [tf.max(x) for _ in range(2000)]

    with ThreadPoolExecutor(4) as pool:
        assert [set(results) for results in pool.map(work, range(4))] == [{0}, {1}, {2}, {3}]


def resident_bytes():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * resource.getpagesize()


def assert_no_leak(calls, rounds, watched):
    def repeat(count):
        for _ in range(count):
            for call in calls:
                call()

    repeat(1000)
    references, blocks, resident = list(map(sys.getrefcount, watched)), sys.getallocatedblocks(), resident_bytes()
    repeat(rounds)
    assert list(map(sys.getrefcount, watched)) == references
    assert sys.getallocatedblocks() - blocks < 1000
    assert resident_bytes() - resident < 1 << 20


def refused(function, *arguments, **options):
    def call():
        with contextlib.suppress(TypeError, ValueError):
            function(*arguments, **options)
            pytest.fail("the call was not refused")

    return call


def test_a_million_calls_leak_nothing():
    x, out, items = np.ones((2, 300), "f4"), np.empty(600, "f4"), [1.5, 2]
    calls = [lambda: tf.sum(x), lambda: tf.cumsum(x, 1), lambda: tf.cumsum(x, out=out), lambda: tf.max(items)]
    assert_no_leak(calls, 250_000, [x, out, items, x.dtype])


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_options_streams_and_refusals_leak_nothing(library):
    x, marks = (module(library).asarray(each) for each in ([1.0, 2, 3], [0, 1, 9]))
    stream = tf.Stream("sum", x.dtype)
    out, mask = x + 0, x > 1
    calls = [
        lambda: tf.var(x, dtype=x.dtype, ddof=1, where=mask),
        lambda: tf.linear_recurrence(x, x, out=out),
        lambda: tf.softmax(x),
        lambda: tf.reduce(x, keys=marks, init=1, return_keys=True),
        lambda: pickle.loads(pickle.dumps(stream)).scan(x),
        refused(tf.scan, x, offsets=marks),
        refused(tf.sum, x, out=x),
    ]
    assert_no_leak(calls, 10_000, [x, marks, out, mask, x.dtype])


CHILDREN = """
import ctypes, multiprocessing, os, signal, sys, threading

# By its path, since conda gives its name to LLVM's runtime, which survives a fork.
gnu = ctypes.CDLL(sys.argv[2], ctypes.RTLD_GLOBAL)
assert not hasattr(gnu, "__kmpc_fork_call")

def theirs():
    gnu.GOMP_parallel(ctypes.CDLL(None).getpid, None, 2, 0)

def ours():
    import numpy as np, tierfold
    assert tierfold.cumsum(np.ones(1 << 22, "f4"))[-1] == 1 << 22
    assert tierfold.reduce(np.ones(1 << 22, "f4"), threads=3, dtype="i4") == 1 << 22

def forked(*jobs):
    def start():
        if not (child := os.fork()):
            signal.alarm(60)
            for job in jobs:
                job()
            os._exit(0)
        assert os.waitpid(child, 0)[1] == 0
    return start

def started(method):
    child = multiprocessing.get_context(method).Process(target=ours, daemon=True)
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0, method

def beside_calls(job):
    done = threading.Event()
    caller = threading.Thread(target=lambda: [ours() for _ in iter(done.is_set, True)], daemon=True)
    caller.start()
    for _ in range(5):
        job()
    done.set()
    caller.join()

if __name__ == "__main__":
    exec(sys.argv[1])
"""


@pytest.mark.parametrize(
    "story",
    [
        "theirs(); forked(ours)()",
        "theirs(); forked(ours, forked(ours), ours)()",
        "import tierfold; theirs(); forked(forked(ours))(); ours(); theirs()",
        "ours(); forked(theirs, ours, forked(ours))(); ours()",
        "ours(); beside_calls(forked(ours))",
        "theirs(); started('fork'); ours(); started('spawn'); started('forkserver')",
    ],
)
@pytest.mark.skipif(not shutil.which("gcc"), reason="there is no gcc to say where GNU OpenMP is")
def test_children_of_a_user_of_gnu_openmp(story, tmp_path):
    """That runtime, which PyTorch's wheels bring, waits for ever in a child for threads that only the parent has."""
    runtime = subprocess.check_output(["gcc", "-print-file-name=libgomp.so.1"], text=True).strip()
    (tmp_path / "story.py").write_text(CHILDREN)
    subprocess.run([sys.executable, tmp_path / "story.py", story, runtime], check=True, timeout=300)


def test_importing_loads_no_other_array_library():
    code = "import sys, tierfold; tierfold.sum([1]); assert not {'torch', 'cupy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)

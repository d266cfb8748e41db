"""tierfold.torch on one thread of the CPU, beside PyTorch. Usage: torch_on_cpu.py [SUBSTRING]"""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import races
from report import Report, pytorch_title

EXIT_SKIPPED = 77

os.environ["OMP_NUM_THREADS"] = "1"

try:
    import torch
    import torch.nn.functional as F

    import tierfold as tf
    import tierfold.torch as tt
except ModuleNotFoundError as error:
    print(f"CPU beside PyTorch: skipped: {error}")
    sys.exit(EXIT_SKIPPED)

ROUNDS = 21


def loop(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    h, steps = torch.zeros_like(b[:, 0]), []
    for gate, term in zip(a.unbind(1), b.unbind(1), strict=True):
        steps.append(h := torch.addcmul(term, gate, h))
    return torch.stack(steps, 1)


def forward(function: Callable[..., Any], inputs: list[torch.Tensor]) -> list[torch.Tensor]:
    with torch.no_grad():
        return [function(*inputs)]


def both_passes(function: Callable[..., Any], inputs: list[torch.Tensor]) -> list[torch.Tensor]:
    y = function(*inputs)
    return [y, *torch.autograd.grad(y, inputs, y.detach())]


def compare(
    report: Report, name: str, functions: list[Any], shapes: list[Any], least: float = 0, faster: float = 0
) -> None:
    """Ours and then the peer, which take turns, on items from `least` to 1."""
    inputs = [torch.empty(shape).uniform_(least, 1).requires_grad_() for shape in shapes]
    for passes, run in ("forward", forward), ("both passes", both_passes):
        if not report.wants(row := f"CPU layers: {name}, {passes}"):
            continue
        pairs = zip(*(run(function, inputs) for function in functions), strict=True)
        right = all((ours - theirs).norm() <= 1e-4 * theirs.norm() for ours, theirs in pairs)
        calls = [partial(run, function, inputs) for function in functions]
        samples = races.on_host(*calls, rounds=ROUNDS, clock=time.thread_time)
        report.row(row, pytorch_title(torch.__version__), *samples, right=right, faster=faster)


def main() -> int:
    torch.manual_seed(0)
    report, rows, width = Report(tf.describe()), (256, 4096), (4096,)
    target = torch.randint(rows[1], rows[:1])
    for least in 0.9, 0:  # long products of the smaller gates are subnormal, which slows some CPUs
        recurrences = [partial(tt.linear_recurrence, dim=1), loop]
        compare(report, f"recurrence, gates from {least}", recurrences, [(2, 256, 128, 16)] * 2, least, 1.5)
    compare(report, "rms_norm", [lambda x, w, m=m: m.rms_norm(x, width, w) for m in (tt, F)], [rows, width])
    norms = [lambda x, w, b, m=m: m.layer_norm(x, width, w, b) for m in (tt, F)]
    compare(report, "layer_norm", norms, [rows, width, width])
    compare(report, "cross_entropy", [partial(m.cross_entropy, target=target) for m in (tt, F)], [rows])
    return int(report.finish())


if __name__ == "__main__":
    sys.exit(main())

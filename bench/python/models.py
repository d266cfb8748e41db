"""GPT-2 of 124 million weights in f32, inside same_bits and in eager PyTorch. Usage: models.py [SUBSTRING]

It runs on the CPU with PyTorch's threads, and on a GPU if there is one. The two take turns, and times are the wall's.
"""

import sys
import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

from report import Report, pytorch_title

EXIT_SKIPPED = 77

try:
    import torch
    import transformers

    import tierfold as tf
    from tierfold.torch import same_bits
except ModuleNotFoundError as error:
    print(f"same_bits beside PyTorch: skipped: {error}")
    sys.exit(EXIT_SKIPPED)

AIM = 1 / 3
ROUNDS = 5
PROMPT, NEW_TOKENS = 128, 8

# Runs once, and gives its logits and the microseconds of a step.
Job = Callable[[], tuple[torch.Tensor, float]]


def clock(tokens: torch.Tensor) -> float:
    if tokens.is_cuda:
        torch.cuda.synchronize()
    return time.perf_counter() * 1e6


def forward(model: Any, tokens: torch.Tensor) -> tuple[torch.Tensor, float]:
    start = clock(tokens)
    logits = model(tokens, use_cache=False).logits
    return logits[:, -1], clock(tokens) - start


def decode(model: Any, tokens: torch.Tensor) -> tuple[torch.Tensor, float]:
    output = model(tokens[:, :PROMPT], use_cache=True, logits_to_keep=1)
    start = clock(tokens)
    for token in tokens[:, PROMPT:].split(1, 1):
        output = model(token, past_key_values=output.past_key_values, use_cache=True)
    return output.logits[:, -1], (clock(tokens) - start) / NEW_TOKENS


def compare(report: Report, name: str, job: Job) -> None:
    """The first round warms up."""
    times: list[list[float]] = [[], []]
    logits = []
    for _ in range(1 + ROUNDS):
        for is_ours, samples in zip((True, False), times, strict=True):
            with same_bits() if is_ours else nullcontext(), torch.no_grad():
                result, microseconds = job()
            logits.append(result.clone())
            samples.append(microseconds)
    right = torch.equal(logits[0], logits[-2]) and torch.allclose(logits[0], logits[1], rtol=0, atol=1e-4)
    peer = pytorch_title(torch.__version__)
    report.row(name, peer, times[0][1:], times[1][1:], right=right, faster=AIM)


def main() -> int:
    torch.manual_seed(0)
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config()).eval()
    status = 0
    for device in ["cpu", "cuda"][: 1 + torch.cuda.is_available()]:
        report = Report(tf.describe(device) + f", with {torch.get_num_threads()} threads" * (device == "cpu"))
        jobs = [(f"forward, {rows} x {length}", forward, rows, length) for rows, length in ((1, 128), (1, 1024))]
        jobs += [("forward, 8 x 1024", forward, 8, 1024)] * (device == "cuda")
        jobs += [(f"a token, batch of {rows}", decode, rows, PROMPT + NEW_TOKENS) for rows in (1, 8)]
        for label, run, rows, length in jobs:
            if report.wants(name := f"GPT-2 on {device}: {label}"):
                tokens = torch.randint(model.config.vocab_size, (rows, length), device=device)
                compare(report, name, partial(run, model.to(device), tokens))
        status |= report.finish()
    return status


if __name__ == "__main__":
    sys.exit(main())

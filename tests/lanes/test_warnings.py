"""What C++ compilers say of kernels: a warning for an operand that loses its value, and none for sound code."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = """#include <tierfold/block.h>
struct span {
  TIER_MEMBER span() : a(1), b(2) {}
  float a, b;
};
TIER_DEVICE span make(float a, float b) { span made; made.a = a, made.b = b; return made; }
#define TIER_NAME spans
#define TIER_TYPE span
#define TIER_COMBINE(x, y) make(x.a + y.a, x.b + y.b)
#include <tierfold/collectives.h>
typedef int *pointer;
TIER_KERNEL(kernel, pointer, args, 64) {
  span items[3];
  int &out = **args;
  out = (int)tier_block_scan_items_spans(tier_this_block(), items, 3, NULL, items, NULL).a;
  out += tier_warp_reduce_sum_i32(tier_wave(), out > 0) + (int)tier_warp_reduce_sum_i64(tier_wave(), out);
  out += tier_warp_reduce_sum_i32(tier_wave(), 0.5f); // warns
  out += tier_block_scan_from_max_u32(tier_this_block(), 1, 0.5).inclusive; // warns
  out += tier_block_reduce_sum_i32(tier_this_block(), (int64_t)1 << out); // warns
}
const void *address = TIER_KERNEL_ADDRESS(kernel);
"""


@pytest.mark.parametrize("command", ["g++ -Wall -Wextra -x c++ -fsyntax-only", "nvcc -ptx"])
def test_only_lossy_operands_draw_warnings(tmp_path, command):
    if not shutil.which(command.split()[0]):
        pytest.skip(f"there is no {command.split()[0]}")
    (tmp_path / "k.cu").write_text(SOURCE)
    include = f"-I{Path(__file__).resolve().parents[2]}/include"
    done = subprocess.run(
        [*command.split(), include, "k.cu"], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    places = set(re.findall(r"^(\S+?)[:(](\d+)\S* warning", done.stderr, re.M))
    assert places == {("k.cu", str(i)) for i, line in enumerate(SOURCE.splitlines(), 1) if line.endswith("warns")}

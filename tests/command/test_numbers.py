"""Numbers to and from text: shortest printing, single rounding, and ranges."""

import random
from decimal import Decimal, localcontext

import numpy as np
import pytest
from harness import array_from, assert_same_bits, lines, refusal, saved, written

# The minimum along an axis of one item is that item, so these pass each value through unchanged.
UNCHANGED = ["--op", "min", "--axis", 1]


def as_rows(texts):
    return written("".join(f"{text},{text}\n" for text in texts))


def interesting_values(dtype):
    """All of f16; of the others, each power of two with its neighbours, and random bits."""
    info, unsigned = np.finfo(dtype), np.dtype(f"u{np.dtype(dtype).itemsize}")
    if dtype == np.float16:
        bits = np.arange(1 << 16).astype(unsigned)
    else:
        powers = np.arange(1 << info.nexp, dtype=unsigned) << unsigned.type(info.nmant)
        scattered = np.frombuffer(np.random.default_rng(2).bytes(40000 * unsigned.itemsize), unsigned)
        bits = np.concatenate([powers, powers + 1, powers - 1, np.arange(200, dtype=unsigned), scattered])
    values = bits.view(dtype)
    return values[np.isfinite(values)]


@pytest.mark.parametrize("name, dtype", [("f16", np.float16), ("f32", np.float32), ("f64", np.float64)])
def test_printing_is_shortest_and_reads_back(name, dtype):
    values = interesting_values(dtype)
    printed = lines("reduce", saved(values[:, None]), *UNCHANGED)
    for value, text in zip(values, printed, strict=True):
        ours, numpys = Decimal(text).normalize(), Decimal(np.format_float_scientific(value)).normalize()
        # NumPy never uses the very end of a value's rounding interval, which is sometimes shorter.
        assert ours == numpys or len(ours.as_tuple().digits) < len(numpys.as_tuple().digits)
    assert_same_bits(array_from("reduce", as_rows(printed), "--type", name, *UNCHANGED), values)


def test_every_bf16_reads_back_from_at_most_four_digits():
    values = (np.arange(0x7F80, dtype=np.uint32) << 16).view(np.float32)
    printed = lines("reduce", as_rows(map(float, values)), "--type", "bf16", *UNCHANGED)
    assert max(len(Decimal(text).normalize().as_tuple().digits) for text in printed) == 4
    widened = array_from("reduce", as_rows(printed), "--type", "bf16", "--out-type", "f32", *UNCHANGED)
    assert_same_bits(widened, values)


def test_spelling():
    texts = [
        "4426",
        "-0",
        "0.1",
        "0.0001",
        "1e-05",
        "1234567890123456",
        "1e+16",
        "1.5e+300",
        "5e-324",
        "1e+23",
        "inf",
        "-inf",
        "nan",
    ]
    assert lines("reduce", as_rows(texts), *UNCHANGED) == texts
    others = {"+1.50": "1.5", ".5": "0.5", "5.": "5", "1E3": "1000", "0x1.8p1": "3", "-Infinity": "-inf", "1e-999": "0"}
    others |= {"1.0D+00": "1", "2.5d-1": "0.25", "1.25D300": "1.25e+300", "\u22121e\u22122": "-0.01", "0x1d": "29"}
    assert lines("reduce", as_rows(others), *UNCHANGED) == list(others.values())


def test_decimals_round_as_pythons_do():
    pick = random.Random(3).randrange
    texts = [f"{pick(10 ** pick(1, 24))}.{pick(10 ** pick(1, 9))}e{pick(-30, 30)}" for _ in range(20000)]
    assert_same_bits(array_from("reduce", as_rows(texts), *UNCHANGED), [float(text) for text in texts])


@pytest.mark.parametrize("name, fraction_bits", [("f16", 10), ("bf16", 7), ("f32", 23)])
def test_text_near_a_tie_is_rounded_once(name, fraction_bits):
    step, nudge = 2.0**-fraction_bits, Decimal("1e-40")
    with localcontext() as context:
        context.prec = 60
        texts = [Decimal(1 + half * step) + side * nudge for half in (0.5, 1.5) for side in (-1, 0, 1)]
    read = array_from("reduce", as_rows(texts), "--type", name, "--out-type", "f64", *UNCHANGED)
    assert list((read - 1) / step) == [0, 0, 1, 1, 2, 2]


@pytest.mark.parametrize("name", ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"])
def test_integer_limits(name):
    info = np.iinfo(f"{name[0]}{int(name[1:]) // 8}")
    texts = [info.min, info.max, "12.0", "1.2e1", "0x0c"]
    assert lines("reduce", as_rows(texts), "--type", name, *UNCHANGED) == [str(info.min), str(info.max), *["12"] * 3]
    for outside in info.min - 1, info.max + 1:
        message = refusal("reduce", "-", "--type", name, stdin=f"1\n{outside}\n")
        assert f"line 2: '{outside}' is outside the range of {name}" in message


@pytest.mark.parametrize(
    "name, text, cause",
    [
        ("i32", "1.5", "not a whole number"),
        ("i64", "1.00000000000000000000001", "not a whole number"),
        ("i32", "nan", "outside the range"),
        ("i32", "NA", "integers have no NaN"),
        ("f16", "65520", "outside the range"),
        ("bf16", "3.4e38", "outside the range"),
        ("f32", "-1e39", "outside the range"),
        ("f64", "1e99999999999999999999", "outside the range"),
        *[("f64", text, "not a number") for text in ["1e", "--1", ".", "1.2.3", "0x", "0x1g", "1_000", "1d", "12d4"]],
    ],
)
def test_values_that_do_not_fit(name, text, cause):
    message = refusal("reduce", written(f"1\n2\n{text}\n", "in.txt"), "--type", name)
    assert f"in.txt: line 3: '{text}'" in message and cause in message


@pytest.mark.parametrize(
    "text, op, expected",
    [
        ("v\n9007199254740993\n1\n", "max", "9007199254740993"),
        ("k;v\na;-9 007 199 254 740 993\nb;1\n", "nanmin", "-9007199254740993"),
        ("18446744073709551615 1", "max", "18446744073709551615"),
        ("9007199254740992\n9007199254740993\n", "argmax", "1"),
        ("9007199254740993\n-9007199254740992\n", "sum", "1"),
        ("9223372036854774784\n9223372036854774784\n", "sum", "1.844674407370955e+19"),
    ],
)
def test_whole_numbers_too_long_for_f64(text, op, expected):
    assert lines("reduce", "-", "--op", op, stdin=text) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "1.5\n9007199254740993\n",
        "1\n" * 20000 + "9007199254740993\n",
        "%%MatrixMarket matrix array integer general\n1 1\n9007199254740993\n",
    ],
    ids=range(3),
)
def test_a_whole_number_is_never_rounded_unseen(text):
    assert "f64 rounds '9007199254740993'" in refusal("reduce", written(text), "--op", "max")
    assert lines("reduce", "in.csv", "--op", "max", "--type", "f64") == ["9007199254740992"]
    assert float(*lines("reduce", "in.csv", warning="f64 rounds")) >= 2**53

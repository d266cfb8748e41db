"""Preprocessed source as tokens that can be edited in place, so that every line keeps its number."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

MARKER = re.compile(r'^# (\d+) "((?:[^"\\\n]|\\.)*)"([ \d]*)\n', re.M)
TOKEN = re.compile(
    r"""(?P<space>(?:\s|(?<![^\n])\#[^\n]*)*)
        (?P<text>(?:u8|[uUL])?R"(?P<fence>[^(\s]*)\(.*?\)(?P=fence)"
          | (?:u8|[uUL])?(?:"(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\.)*')
          | \.?\d(?:[eEpP][+-]|[\w.]|'\w)*
          | [\w$]+ | :: | -> | . | \Z)""",
    re.S | re.X,
)
QUALIFIERS = ("__host__", "__device__", "__global__")
QUALIFIER = re.compile(rf"\b(?:{'|'.join(QUALIFIERS)})\b")
GPU_PRAGMA = re.compile(r"^#\s*pragma\s+(?:(?:no)?unroll|nv_\w+|diag_\w+|hd_warning_disable)\b.*", re.M)
CLOSERS = {"(": ")", "[": "]", "{": "}"}


@dataclass
class Token:
    text: str  # as it was read
    output: str
    space: str  # all that stands before it: white space, line markers, and whole system headers
    file: str
    line: int

    @property
    def site(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def is_name(self) -> bool:
        return self.text.replace("$", "_").isidentifier()


def read(source: str) -> list[Token]:
    """The tokens of the user's own files. The last one is empty."""
    tokens = []
    system: dict[str, bool] = {}
    pieces = MARKER.split(source)
    skipped = [pieces[0]]
    for number, file, flags, body in zip(*(pieces[i::4] for i in range(1, 5)), strict=True):
        skipped.append(f'# {number} "{file}"{flags}\n')
        # The flag 3 also marks a system header's macro, where a user's file expands it.
        if system.setdefault(file, flags.split()[:2] == ["1", "3"]):
            skipped.append(QUALIFIER.sub("", body))
            continue
        line = int(number)
        for found in TOKEN.finditer(GPU_PRAGMA.sub("", body)):
            space, text = found["space"], found["text"]
            line += space.count("\n")
            skipped.append(space)
            if text:
                tokens.append(Token(text, text, "".join(skipped), file, line))
                skipped = []
                line += text.count("\n")
    return [*tokens, Token("", "", "".join(skipped), "", 0)]


def write(tokens: list[Token]) -> str:
    return "".join(token.space + token.output for token in tokens)


def erase(tokens: list[Token]) -> None:
    for token in tokens:
        token.output = ""


def partner(tokens: list[Token], at: int) -> int:
    """The bracket that matches the one at `at`, in either direction; or the last token, if there is none."""
    step = 1 if tokens[at].text in CLOSERS else -1
    depth = 0
    for i in range(at, len(tokens) if step > 0 else -1, step):
        depth += (tokens[i].text in CLOSERS) - (tokens[i].text in CLOSERS.values())
        if depth == 0:
            return i
    return len(tokens) - 1


def outside_brackets(tokens: list[Token], start: int) -> Iterator[int]:
    """The places from `start` on, passing over what brackets hold, up to the end of those that enclose it."""
    while start < len(tokens) - 1 and tokens[start].text not in CLOSERS.values():
        yield start
        start = 1 + (partner(tokens, start) if tokens[start].text in CLOSERS else start)


def spells(tokens: list[Token], at: int, *texts: str) -> bool:
    return tuple(token.text for token in tokens[at : at + len(texts)]) == texts

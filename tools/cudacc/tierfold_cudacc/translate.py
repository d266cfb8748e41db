"""Turns preprocessed CUDA or HIP into C++, for the headers in include/tier_cuda. It does what no macro can."""

import zlib
from dataclasses import dataclass

from . import RefusalError
from .tokens import QUALIFIERS, Token, erase, outside_brackets, partner, read, spells, write

# Calls that act on the lanes that happen to be active. HIP's shuffles and votes all do.
ACTIVE_LANES = {"__activemask", "coalesced_threads", "__ballot", "__any", "__all"}
ACTIVE_LANES |= {"__shfl", "__shfl_up", "__shfl_down", "__shfl_xor"}
BRANCHES = {"if", "else", "switch", "for", "while", "do"}
BEFORE_AN_EXPRESSION = {"return", "else", "do"}


@dataclass
class Scope:
    is_namespace: bool
    is_device: bool
    is_constexpr: bool


def start_of_kernel(tokens: list[Token], end: int) -> int:
    """Where the expression starts that names a launch's kernel, and ends before `end`."""
    at = end - 1
    while True:
        if tokens[at].text == "]":
            at = partner(tokens, at) - 1
            continue
        if tokens[at].text == ")":
            at = partner(tokens, at)
            before = tokens[at - 1]
            if before.text != ">" and (not before.is_name or before.text in BEFORE_AN_EXPRESSION):
                return at
            at -= 1
        depth = 0
        while at > 0 and (depth or tokens[at].text == ">"):
            depth += (tokens[at].text == ">") - (tokens[at].text == "<")
            at = (partner(tokens, at) if tokens[at].text == ")" else at) - 1
        at -= tokens[at - 1].text == "template"
        if tokens[at - 1].text not in ("::", ".", "->"):
            return at
        before = tokens[at - 2]
        if before.text not in (">", "]") and (not before.is_name or before.text in BEFORE_AN_EXPRESSION):
            return at - 1
        at -= 2


def translate_launch(tokens: list[Token], at: int) -> None:
    end = next((i for i in outside_brackets(tokens, at + 3) if spells(tokens, i, ">", ">", ">", "(")), None)
    if end is None:
        raise RefusalError(f"{tokens[at].site}: this launch has no >>> before its arguments")
    named = tokens[start_of_kernel(tokens, at) : at]
    kernel = "".join(" " * bool(token.space) + token.text for token in named).strip()
    name = kernel.replace("\\", "\\\\").replace('"', '\\"').removeprefix("(")
    name = name.removesuffix(")") if kernel.startswith("(") else name
    erase([*named, *tokens[at : at + 3], *tokens[end : end + 3]])
    taken = f"tier_take({kernel})"
    named[0].output = (
        f" ::tier_cuda::launcher([&](auto tier_take) -> decltype({taken}) {{ return {taken}; }},"
        f' [&](const auto &...tier_arguments) {{ {kernel}(tier_arguments...); }}, "{name.strip()}", "{named[0].site}",'
    )
    tokens[end].output = ")"
    # As an argument of a template, NULL would become an integer.
    for i in outside_brackets(tokens, end + 4):
        if tokens[i].text == "__null":
            tokens[i].output = "nullptr"


def declared_names(tokens: list[Token], start: int) -> tuple[list[Token], Token]:
    """The names that a declaration declares, and its semicolon. What a typedef cannot have is erased."""
    names: list[Token] = []
    name, angles = None, 0
    for i in outside_brackets(tokens, start):
        token = tokens[i]
        angles += (token.text == "<") - (token.text == ">")
        if token.text in ("__attribute__", "alignas"):
            erase(tokens[i : partner(tokens, i + 1) + 1])
        elif token.text in ("static", "extern"):
            token.output = ""
        elif token.text == "=" or (token.text == "(" and tokens[i + 1].text == "*" and not angles):
            break
        elif token.is_name and not angles:
            name = token
        elif token.text in (",", ";") and name and not angles:
            names.append(name)
            if token.text == ";":
                return names, token
    raise RefusalError(f"{tokens[start].site}: this form of __shared__ declaration is not covered")


def translate_shared(tokens: list[Token], start: int, at: int, declared: set[str] | None) -> None:
    """Makes the declaration a typedef, and each name a reference. `declared` has those of the file's scope."""
    names, semicolon = declared_names(tokens, start)
    is_dynamic = any(token.text == "extern" for token in tokens[start : at + 2])
    tokens[at].output = "typedef"
    for name in names:
        kind, memory = f"tier_type_{name.text}", f"tier_memory_{name.text}"
        name.output = kind
        if declared is not None:
            if name.text in declared and is_dynamic:
                continue
            declared.add(name.text)
        if not is_dynamic:
            result = "" if declared is None else f"static const bool tier_declared_{name.text} = "
            semicolon.output += f" static ::tier_cuda::Shared<{kind}> {memory};"
            semicolon.output += f' {result}{memory}.declare("{name.text} at {name.site}");'
        place = "tier_cuda_dynamic_shared" if is_dynamic else f"{memory}.bytes"
        semicolon.output += f" [[maybe_unused]] static {kind} &{name.text} = *({kind} *)({place} + TIER_CUDA_GUARD);"


def translate_bounds(tokens: list[Token], at: int) -> None:
    end = partner(tokens, at + 1)
    bounds = " ".join(token.text for token in tokens[at + 2 : end])
    erase(tokens[at : end + 1])
    for i in outside_brackets(tokens, end + 1):
        if tokens[i].text == "{":
            tokens[i].output += f' ::tier_cuda::check_bounds("{tokens[at].site}", {bounds});'
        if tokens[i].text in ("{", ";"):
            return


def refuse_assembly(tokens: list[Token], at: int) -> None:
    opening = next((i for i in range(at, min(at + 4, len(tokens))) if tokens[i].text == "("), None)
    if opening is None or (tokens[opening + 1].text == '""' and tokens[opening + 2].text in (":", "::", ")")):
        return  # an empty one only holds the compiler back
    erase(tokens[at : partner(tokens, opening) + 1])
    tokens[at].output = "::tier_cuda::inline_ptx()"


def drop_cast_to_void(tokens: list[Token], at: int) -> None:
    for const in ((), ("const",)):
        for cast in (("(", *const, "void", "*", ")"), ("reinterpret_cast", "<", *const, "void", "*", ">")):
            if spells(tokens, at, *cast):
                erase(tokens[at : at + len(cast)])


def scope_marker(token: Token, at: int) -> str:
    number = zlib.crc32(f"{token.site}:{at}".encode()) >> 1
    return f"::tier_cuda::Scope tier_scope_{number}{{{number}}}"


def mark_statement(tokens: list[Token], at: int) -> None:
    """Puts a branch or a loop, and a loop's body, each in a scope. A dangling `else` stays whose it was."""
    keyword = tokens[at]
    if keyword.text == "else":
        keyword.output += f" if ({scope_marker(keyword, at)}) {{}} else "
        return
    before_body = at if keyword.text == "do" else partner(tokens, at + 1) if tokens[at + 1].text == "(" else None
    if before_body is None or "#" in keyword.space.replace("# ", "") or spells(tokens, before_body, ")", ";"):
        return  # if constexpr; a loop that a pragma belongs to; the end of a do
    keyword.output = f"if ({scope_marker(keyword, at)}) {{}} else {keyword.output}"
    if keyword.text in ("for", "while", "do"):
        tokens[before_body].output += f" if ({scope_marker(keyword, -at)}) {{}} else "


def open_scope(head: list[Token], outer: Scope) -> Scope:
    words = {token.text for token in head}
    is_namespace = outer.is_namespace and ("namespace" in words or (len(head) == 2 and head[0].text == "extern"))
    is_device = outer.is_device or bool(words & {"__device__", "__global__"})
    return Scope(is_namespace, is_device, outer.is_constexpr or (not outer.is_device and "constexpr" in words))


def translate(source: str, is_hip: bool) -> str:
    tokens = read(source)
    marks_scopes = is_hip or any(token.text in ACTIVE_LANES for token in tokens)
    scopes = [Scope(is_namespace=True, is_device=False, is_constexpr=False)]
    declared: list[set[str]] = [set()]
    start = 0  # of the present statement or declaration
    for at, token in enumerate(tokens):
        text, scope = token.text, scopes[-1]
        if text == "{":
            inner = open_scope(tokens[start:at], scope)
            is_function = inner.is_device and not scope.is_device and tokens[at - 1].text in (")", "const", "noexcept")
            if marks_scopes and is_function and not inner.is_constexpr:
                token.output += f" {scope_marker(token, at)};"
            scopes.append(inner)
            declared.append(set())
        elif text == "}" and len(scopes) > 1:
            scopes.pop()
            declared.pop()
        elif text in QUALIFIERS:
            # Inlined, as on a GPU. GCC checks no access that a call makes to take or return a struct.
            token.output = "__attribute__((flatten))" if text == "__global__" else ""
        elif text == "__shared__":
            translate_shared(tokens, start, at, declared[-1] if scope.is_namespace else None)
        elif text == "<" and spells(tokens, at, "<", "<", "<") and tokens[at - 1].text != "operator":
            translate_launch(tokens, at)
        elif text == "__launch_bounds__":
            translate_bounds(tokens, at)
        elif text == "__noinline__" and tokens[at - 1].text != "(":
            token.output = ""
        elif text in ("asm", "__asm", "__asm__") and scope.is_device:
            refuse_assembly(tokens, at)
        elif text in ("cudaLaunchKernel", "cudaLaunchCooperativeKernel"):
            drop_cast_to_void(tokens, at + 2)
        elif text in BRANCHES and marks_scopes and scope.is_device and not scope.is_constexpr:
            mark_statement(tokens, at)
        if text in ("{", "}", ";") or (text == ":" and scope.is_device):
            start = at + 1
    return write(tokens)

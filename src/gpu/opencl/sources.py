"""Turns kernel sources into OpenCL C, and writes the C tables that embed the text.

sources.py table SOURCE OUTPUT CC...   one source's text and kernels
sources.py list OUTPUT [TABLE]...      the prelude, and the list of those tables
sources.py programs SOURCE CC...       prints each kernel's whole program, as JSON

A kernel's program is the prelude, which is kernel.h as it stands; then the declarations that its
source's kernels reach, preprocessed; then its entry. Host code in shared headers is not reached.
"""

import ast
import json
import operator
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

SOURCES = Path(__file__).resolve().parents[2]
DEFINES = ("#define GPU_MAX_THREADS 256",)  # the widest group of AMD's drivers
PRELUDE = re.compile(r"base/common\.h|gpu/kernel\.h|gpu/dialect/(?!cuda_hip|sycl|host)\w+\.h")

# opencl/standard.h stands for these.
C_HEADERS = "assert float limits math stdalign stdarg stdbool stddef stdint stdio stdlib string"
KEYWORDS = "constant generic global half kernel local pipe private read_only read_write write_only"

TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|\'(?:\\.|[^\'\\])*\'|\.?\d(?:[eEpP][-+]|[\w.])*|\w+|\S')
FLOAT64 = r"-?(?:\d+\.\d*(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+)(?![\w.])"
CONSTANT_CAST = re.compile(rf"\(float\) *({FLOAT64}|\((?:[-+*/)\d.eE\s]|\((?!float))*)")
OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
TAGS = ("struct", "union", "enum")


class Declaration(NamedTuple):
    text: str
    tokens: list[str]


class Kernel(NamedTuple):
    name: str
    arguments: str
    local: str
    threads: str
    groups: str


def with_includes(name: str) -> str:
    def included(match: re.Match[str]) -> str:
        return with_includes(match[1]) if PRELUDE.fullmatch(match[1]) else ""

    text = (SOURCES / name).read_text(encoding="utf-8").replace("#pragma once", "")
    text = re.sub(r" *\\\n *", " ", re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL))
    return re.sub(r'#include ["<](.*)[">]', included, text)


def prelude() -> str:
    files = [with_includes(name) for name in ("gpu/opencl/standard.h", "gpu/kernel.h")]
    return "\n".join(["#define VX_OPENCL", *DEFINES, *files])


def preprocess(source: str, cc: list[str]) -> str:
    """The source and its headers, less the prelude's."""
    with tempfile.TemporaryDirectory() as folder:
        for name in C_HEADERS.split():
            Path(folder, name + ".h").touch()
        defines = ["-D" + "=".join(line.split()[1:]) for line in DEFINES]
        folders = [f"-I{path}" for path in (SOURCES, SOURCES.parent / "include")]
        flags = ["-E", "-undef", "-nostdinc", "-isystem", folder, "-DVX_OPENCL"]
        command = [*cc, *flags, *defines, *folders, source]
        text = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    lines = []
    in_prelude = False
    for line in text.splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            in_prelude = PRELUDE.search(marker[1]) is not None
        elif not in_prelude and line.strip() and not line.lstrip().startswith("#"):
            lines.append(line.strip())
    return "\n".join(lines)


def declarations(text: str) -> Iterator[Declaration]:
    start, depth, in_function = 0, 0, False
    tokens: list[str] = []
    for match in TOKEN.finditer(text):
        token = match[0]
        if token == "{" and depth == 0:
            in_function = tokens[-1] == ")" and tokens[0] not in ("typedef", *TAGS)
        depth += (token in "([{") - (token in ")]}")
        tokens.append(token)
        if depth == 0 and (token == ";" or (token == "}" and in_function)):
            yield Declaration(text[start : match.end()].strip(), tokens)
            start, tokens, in_function = match.end(), [], False


def declared_names(tokens: list[str]) -> set[str]:
    """Of functions, variables, types, tags and enumeration constants."""
    names = set()
    brackets: list[str] = []
    for i, token in enumerate(tokens[:-1]):
        before, after = tokens[max(i - 1, 0)], tokens[i + 1]
        if token in "([{":
            brackets.append("enum" if token == "{" and "enum" in tokens[max(i - 2, 0) : i] else "")
            if token == "{" and before == ")" and tokens[0] not in ("typedef", *TAGS):
                break
        elif token in ")]}":
            brackets.pop()
        elif token == "=" and not brackets:
            break
        elif token.isidentifier() and token not in ("__attribute__", "static_assert", *TAGS):
            is_constant = brackets[-1:] == ["enum"] and before in "{,"
            is_tag = before in TAGS and after == "{"
            ends = after in "([=,;" or (after == "__attribute__" and tokens[0] == "typedef")
            if is_constant or is_tag or (ends and not brackets):
                names.add(token)
    return names


def value_of(node: ast.expr) -> float:
    """By the rules of C."""
    if isinstance(node, ast.UnaryOp):
        return value_of(node.operand) * (-1 if isinstance(node.op, ast.USub) else 1)
    if not isinstance(node, ast.BinOp):
        number: float = ast.literal_eval(node)
        return number
    a, b = value_of(node.left), value_of(node.right)
    if isinstance(node.op, ast.Div):
        return int(a / b) if isinstance(a, int) and isinstance(b, int) else a / b
    result: float = OPERATORS[type(node.op)](a, b)
    return result


def fold_cast(match: re.Match[str]) -> str:
    """Without float64, a compiler would work (float)(1 / 1.055) out in float32, to other bits."""
    operand, depth = match[1], 0
    for end, character in enumerate(operand, 1):
        depth += (character == "(") - (character == ")")
        if depth == 0 and (character == ")" or end == len(operand)):
            if not re.search(FLOAT64, operand[:end]):
                break
            value = value_of(ast.parse(operand[:end], mode="eval").body)
            return f"({struct.unpack('f', struct.pack('f', value))[0].hex()}f){operand[end:]}"
    return match[0]


def translate(source: str, cc: list[str]) -> tuple[str, list[Kernel]]:
    found = list(declarations(preprocess(source, cc)))
    shapes = [each.text for each in found if each.tokens[0] == "GPU_SHAPE"]
    kernels = [Kernel(*(word.strip() for word in shape[10:-2].split(","))) for shape in shapes]
    named = [(each, declared_names(each.tokens)) for each in found if each.text not in shapes]

    wanted = {kernel.name + "_body" for kernel in kernels}
    wanted.update(TOKEN.findall(" ".join(shapes)))
    count = 0
    while count < len(wanted):
        count = len(wanted)
        for each, names in reversed(named):
            if names & wanted:
                wanted.update(each.tokens)

    # Our short names may be those of OpenCL's own functions, such as mix.
    reached = [(each, names) for each, names in named if names & wanted]
    short = {name for _, names in reached for name in names if name.isalpha() and name.islower()}
    renamed = set(KEYWORDS.split()) | (short - set(TOKEN.findall(prelude())))
    text = CONSTANT_CAST.sub(fold_cast, "\n".join(each.text for each, _ in reached))
    return TOKEN.sub(lambda word: word[0] + "_" * (word[0] in renamed), text) + "\n", kernels


def literal(text: str) -> str:
    lines = [line.strip() + "\n" for line in text.splitlines() if line.strip()]
    return "\n".join(json.dumps(line).replace("?", "\\?") for line in lines) or '""'


def write_table(source: str, output: str, *cc: str) -> None:
    """The table includes the source, so that the host's compiler gives the sizes and threads. The
    dialect is the host's there, but the source must take the same branches as for the driver."""
    text, kernels = translate(source, [*cc, "-MMD", "-MF", output + ".d", "-MQ", output])
    rows = [
        f'{{{{"{k.name}", {k.threads}, sizeof({k.arguments}), sizeof({k.local}), NULL}}, '
        f'{k.groups}, "{k.arguments}, {k.local}", text}},'
        for k in kernels
    ]
    lines = [
        *DEFINES,
        "#define GPU_ENTRY(...)",
        '#include "gpu/opencl/kernels.h"',
        "#define VX_OPENCL",
        "#define gpu_hidden_zero() 0",
        f'#include "{Path(source).resolve().as_posix()}"',
        f"static const char text[] __attribute__((unused)) = {literal(text)};",
        f"const OpenclKernel vx_{Path(output).stem}[] = {{",
        *rows,
        "{{0}, 0, NULL, NULL}};\n",
    ]
    Path(output).write_text("\n".join(lines), encoding="utf-8")


def write_list(output: str, *tables: str) -> None:
    names = [f"vx_{Path(table).stem}" for table in tables]
    lines = [
        '#include "gpu/opencl/kernels.h"',
        f"const char vx_opencl_prelude[] = {literal(prelude())};",
        *(f"extern const OpenclKernel {name}[];" for name in names),
        f"const OpenclKernel *const vx_opencl_tables[] = {{{', '.join(names)}, NULL}};\n",
    ]
    Path(output).write_text("\n".join(lines), encoding="utf-8")


def print_programs(source: str, *cc: str) -> None:
    text, kernels = translate(source, list(cc))
    entry = "GPU_ENTRY({0}, {1}, {2}, {3}, sizeof({1}))\n"
    programs = [k._asdict() | {"text": prelude() + text + entry.format(*k)} for k in kernels]
    json.dump(programs, sys.stdout)


if __name__ == "__main__":
    if sys.argv[1] == "table":
        write_table(*sys.argv[2:])
    elif sys.argv[1] == "list":
        write_list(*sys.argv[2:])
    else:
        print_programs(*sys.argv[2:])

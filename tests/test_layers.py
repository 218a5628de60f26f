"""Includes and calls point one way, and only src/os/ knows the operating system."""

import functools
import json
import re
import subprocess
from pathlib import Path

import pytest
from support.program import BUILD, ROOT

LEVELS = [
    ["base"],
    ["os"],
    ["simd", "gpu"],
    ["picture"],
    ["metric", "model", "media"],
    ["twin", "learned"],
    ["engine"],
    ["comparison"],
    ["analysis"],
    ["report"],
    ["compat", "vapoursynth"],
    ["cli"],
]
LEVEL = {room: level for level, rooms in enumerate(LEVELS) for room in rooms}
CLIENTS = ("compat", "vapoursynth", "cli")
BELOW_THE_API = "src/compat/conversion.c"  # libvmaf converts single pictures, and vmafx.h does not

ISO_C = """assert complex ctype errno fenv float inttypes iso646 limits math setjmp stdalign stdarg
    stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string time uchar wchar wctype"""
# C++'s own headers have no extension. The others are those of compilers and dependencies.
PORTABLE = re.compile(
    rf"({'|'.join(ISO_C.split())}|immintrin|arm_neon|jansson|vmafx|cuda\w*)\.h|\w+"
    r"|(libav\w+|libsw\w+|libvmaf|ffnvcodec|hip|sycl)/.*"
)

each_room = pytest.mark.parametrize("room", LEVEL)


def room_of(path):
    parts = Path(path).parts
    return parts[1] if parts[0] == "src" else parts[0]


def includes(room, pattern):
    """Each source of the room, with what the pattern finds in each of its includes."""
    folder = ROOT / ("cli" if room == "cli" else f"src/{room}")
    for path in folder.rglob("*"):
        if path.suffix in (".c", ".h", ".cpp"):
            for found in re.findall(rf"^\s*#\s*include {pattern}", path.read_text(), re.MULTILINE):
                yield str(path.relative_to(ROOT)), found


@functools.cache
def symbols():
    """Each global name that a source defines or uses: the source, the name, and nm's letter."""
    sources = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        source, output = (BUILD / entry["file"]).resolve(), entry["output"]
        ours = source.is_relative_to(ROOT / "src") or source.is_relative_to(ROOT / "cli")
        if ours and not output.startswith(("tests/", "examples/", "bench/")):
            sources[output] = str(source.relative_to(ROOT))
    command = ["nm", "--portability", "--print-file-name", "--extern-only", *sources]
    listing = subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=True)
    found = re.findall(r"^(.*): (\S+) (\w)", listing.stdout, re.MULTILINE)
    return [(sources[output], name, kind) for output, name, kind in found]


@functools.cache
def calls():
    """For each source, the others whose functions or tables it names, with one such name."""
    homes = {name: source for source, name, kind in symbols() if kind in "TDRB"}
    graph = {source: {} for source, _, _ in symbols()}
    for source, name, kind in symbols():
        if kind == "U" and homes.get(name, source) != source:
            graph[source][homes[name]] = name
    return graph


def circle_through(graph, start):
    """The shortest one, as a list of files and the names that they call; or None."""
    ways = [[start]]
    seen = set()
    for way in ways:
        for callee, name in graph[way[-1]].items():
            if callee == start:
                return [*way, name, start]
            if callee not in seen:
                seen.add(callee)
                ways.append([*way, name, callee])
    return None


def test_every_room_has_a_level():
    assert {p.name for p in (ROOT / "src").iterdir() if p.is_dir()} | {"cli"} == set(LEVEL)


@each_room
def test_a_room_includes_only_lower_ones(room):
    below = ["base", "os"] if room in CLIENTS else [r for r in LEVEL if LEVEL[r] < LEVEL[room]]
    found = includes(room, r'"(?:\.\./)*(\w+)/')
    assert not [f for f in found if f[1] not in (room, *below, "libvmaf") and f[0] != BELOW_THE_API]


@each_room
def test_only_os_includes_system_headers(room):
    found = [f for f in includes(room, "<(.*)>") if not PORTABLE.fullmatch(f[1])]
    assert bool(found) == (room == "os"), found


@each_room
def test_a_room_calls_only_lower_ones(room):
    def allowed(callee, name):
        other = room_of(callee)
        if other == room or callee == "src/os/posix/system.c":  # which supplies base/system.h
            return True
        if name == "vx_metric_tad":  # a build with Rust adds it to the list of metrics
            return True
        if room in CLIENTS:
            return other in ("base", "os") or name.startswith("vmafx_")
        return LEVEL[other] < LEVEL[room]

    own = {source: callees for source, callees in calls().items() if room_of(source) == room}
    own.pop(BELOW_THE_API, None)
    assert not [(s, *call) for s in own for call in own[s].items() if not allowed(*call)]


@each_room
def test_no_files_call_each_other_in_a_circle(room):
    circles = [circle_through(calls(), source) for source in calls() if room_of(source) == room]
    assert not any(circles), "\n".join(" > ".join(circle) for circle in circles if circle)


def test_no_score_depends_on_the_last_bit_of_the_c_library():
    """base/exact_math.h has these."""
    inexact = r"(a?(sin|cos|tan)h?|sincos|atan2|(exp|log)(2|10|m1|1p)?|pow|cbrt|hypot|erfc?)[fl]?"
    used = {(source, name) for source, name, kind in symbols() if kind == "U"}
    assert ("src/base/logarithms.c", "ldexp") in used
    assert not [use for use in used if use[0].startswith("src/") and re.fullmatch(inexact, use[1])]


def test_calls_and_circles_are_seen():
    assert "src/base/text.c" in calls()["src/base/error.c"]
    graph = {"a": {"b": "f"}, "b": {"c": "g"}, "c": {"a": "h", "d": "i"}, "d": {}}
    assert circle_through(graph, "a") == ["a", "f", "b", "g", "c", "h", "a"]
    assert circle_through(graph, "d") is None

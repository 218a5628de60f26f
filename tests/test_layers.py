"""Includes point one way."""

import re

from support.program import ROOT

LEVELS = [
    ["base"],
    ["os"],
    ["simd", "gpu"],
    ["picture"],
    ["metric", "model", "media"],
    ["twin", "learned"],
    ["engine"],
    ["comparison"],
    ["report"],
]
LEVEL = {layer: level for level, layers in enumerate(LEVELS) for layer in layers}


def includes(folder):
    """Each source below the folder, with the first folder of each of our headers that it names."""
    for path in (ROOT / folder).rglob("*"):
        if path.suffix in (".c", ".h", ".cpp"):
            for layer in re.findall(r'^#\s*include "(\w+)/', path.read_text(), re.MULTILINE):
                yield path, layer


def test_every_layer_has_a_level():
    assert {p.name for p in (ROOT / "src").iterdir() if p.is_dir()} <= {*LEVEL, "compat"}


def test_a_layer_includes_only_lower_ones():
    found = [(own, path, layer) for own in LEVEL for path, layer in includes(f"src/{own}")]
    assert found
    assert not [f for f in found if f[2] != f[0] and LEVEL.get(f[2], 99) >= LEVEL[f[0]]]


def test_the_program_and_the_libvmaf_layer_use_only_the_public_api():
    found = [f for folder in ("cli", "src/compat") for f in includes(folder)]
    assert not [f for f in found if f[1] in LEVEL and f[1] != "os"]

"""Our scores against values measured with libvmaf's plain C; record.py adds to them.

For a metric that libvmaf lacks, they are from its definition, evaluated separately in float64.
"""

import json
import re
from pathlib import Path

import pytest
from support.program import series_of

FILES = {path.stem: json.loads(path.read_text()) for path in Path(__file__).parent.glob("*.json")}
CASES = sorted((name, case) for name, content in FILES.items() for case in content["cases"])
OTHER_WAYS = [
    ["--cpumask", 48, "--threads", 1],
    ["--cpumask", 32, "--threads", 2],
    ["--threads", 5],
]


def test_every_family_of_models_has_a_case(vmaf):
    """The HDR models are slow, since they score at the display's size, so some stand for all."""
    names = {model["name"] for model in json.loads(vmaf.run("--list-models").stdout)["models"]}
    run = {word for _, case in CASES for word in re.split("[ =:]", case)}
    assert {name for name in names - run if not name.startswith("hdr_")} == set()
    for trait in ("3d0h", "5d0h", "hfr", "2160"):
        assert any(name.startswith("hdr_") and trait in name for name in names & run), trait


def test_the_default_model_is_built_in(vmaf):
    """Without it, most other tests would skip."""
    (model,) = (m for m in json.loads(vmaf.run("--list-models").stdout)["models"] if m["default"])
    assert model["available"], model["remedy"]


@pytest.mark.parametrize(("file", "case"), CASES)
def test_scores_are_libvmafs_on_every_path(vmaf, pair, need_models, file, case):
    name, *arguments = case.split()
    need_models(case)
    arguments = [*pair(name), *arguments, "--precision", "max", "--backend", "cpu"]
    plain = series_of(vmaf.log(*arguments, "--cpumask", 255, "--threads", 0))

    expected = FILES[file]["cases"][case]
    assert list(plain) == list(expected)
    for series, values in expected.items():
        tolerances = FILES[file]["tolerances"].items()
        allowed = next((t for pattern, t in tolerances if re.search(pattern, series)), 0)
        assert plain[series] == pytest.approx(values, rel=allowed, abs=allowed), series

    for way in OTHER_WAYS:
        assert series_of(vmaf.log(*arguments, *way)) == plain, way

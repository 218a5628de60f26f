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

"""Fills in the cases that are null: python tests/golden/record.py LIBVMAF_PROGRAM FILE.json...

A file is {"tolerances": {SERIES_REGEX: TOLERANCE}, "cases": {"PAIR ARGUMENTS": null}}; a series
that matches no pattern must be equal. The program must be built to print 17 digits.
"""

import json
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.program import Program, pair_arguments, series_of


def record(libvmaf, path, folder):
    content = json.loads(path.read_text())
    lines = []
    for case, series in content["cases"].items():
        if series is None:
            name, *arguments = case.split()
            log = libvmaf.log(*pair_arguments(folder, name), *arguments, "--cpumask", 255)
            series = series_of(log)
        lines.append(f"{json.dumps(case)}: {json.dumps(series, separators=(',', ':'))}")
    cases = ",\n".join(lines)
    tolerances = json.dumps(content["tolerances"])
    path.write_text(f'{{"tolerances": {tolerances}, "cases": {{\n{cases}\n}}}}\n')


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for argument in sys.argv[2:]:
            record(Program(sys.argv[1]), Path(argument), Path(scratch))

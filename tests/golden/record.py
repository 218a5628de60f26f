"""Fills in the cases that are null: python tests/golden/record.py LIBVMAF_PROGRAM FILE.json...

A file is {"tolerances": {SERIES_REGEX: TOLERANCE}, "cases": {"PAIR ARGUMENTS": null}}; a series
that matches no pattern must be equal. The program must be built to print 17 digits.

No libvmaf that could be built has the HDR models. Their pairs, which must be HDR10, are converted
by bench/zimg_convert and scored with the model's file from VMAF_MODEL_DIR. On a Zen 1 or 2, zimg
rounds otherwise: there, run zimg_convert under `valgrind --tool=none`, which poses as Intel's CPU.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.program import BUILD, Program, pair_arguments, series_of


def arguments_of(case, folder):
    name, *arguments = case.split()
    pair = pair_arguments(folder, name)
    if not (model := re.search(r"hdr_vmaf\S+", case)):
        return [*pair, *arguments]
    display = "2160" if "_2160" in model[0] else "1080"
    for i in (1, 3):
        source, pair[i] = pair[i], folder / f"converted{i}.yuv"
        command = [BUILD / "bench/zimg_convert", display, "0", source, pair[i]]
        width, height, _ = subprocess.check_output(command, text=True).split()
    path = Path(os.environ["VMAF_MODEL_DIR"], f"{model[0]}.json")
    return [*pair, "-w", width, "-h", height, "-p", 420, "-b", 16, "-m", f"path={path}"]


def record(libvmaf, path, folder):
    content = json.loads(path.read_text())
    lines = []
    for case, series in content["cases"].items():
        if series is None:
            series = series_of(libvmaf.log(*arguments_of(case, folder), "--cpumask", 255))
        lines.append(f"{json.dumps(case)}: {json.dumps(series, separators=(',', ':'))}")
    cases = ",\n".join(lines)
    tolerances = json.dumps(content["tolerances"])
    path.write_text(f'{{"tolerances": {tolerances}, "cases": {{\n{cases}\n}}}}\n')


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for argument in sys.argv[2:]:
            record(Program(sys.argv[1]), Path(argument), Path(scratch))

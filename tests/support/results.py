"""Helpers for the tests of the Python package."""

import re
import subprocess

from support.clips import make_clip
from support.program import ROOT, series_of


def values_of(result):
    """A vmafx.Result in the form of program.series_of."""
    series = {name: result[name].tolist() for name in result}
    return series | {name: [value] for name, value in result.aggregates.items()}


def program_values(vmaf, reference, distorted, *flags):
    return series_of(vmaf.log("-r", reference, "-d", distorted, "--precision=max", *flags))


def frames_of(clip):
    kind = "u2" if clip.depth > 8 else "u1"
    return [tuple(plane.astype(kind) for plane in frame) for frame in clip.frames]


def run_examples(page, folder, variables):
    """Runs a page's `python` and `sh` blocks, on the files that they name."""
    folder.mkdir()
    for suffix, width in ("", 176), ("2", 208):
        for stem, side in ("ref", 0), ("dis", 1), ("low", 12):
            make_clip("natural", side, width, 144).write(folder / f"{stem}{suffix}.y4m")
    blocks = re.findall(
        r"^```(csv|sh|python)\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.S | re.M
    )
    assert blocks
    for language, text in blocks:
        if language == "csv":
            (folder / "study.csv").write_text(text)
        else:
            command = ["sh", "-ec", text] if language == "sh" else ["python", "-c", text]
            subprocess.run(command, cwd=folder, env=variables, check=True)

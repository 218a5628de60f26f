"""The commands of docs/tasks.md run, and do what the page says of them."""

import csv
import os
import re
import shlex
import shutil
import subprocess

import pytest
from support.program import ROOT

pytestmark = pytest.mark.posix


def commands_by_heading():
    sections = (ROOT / "docs/tasks.md").read_text().split("\n## ")[1:]
    return {
        section.splitlines()[0]: "".join(re.findall(r"^```sh\n(.*?)^```", section, re.S | re.M))
        for section in sections
    }


def means(done):
    return [float(mean) for mean in re.findall(r"^\S+: (\S+)$", done.stdout, re.M)]


def test_each_task_does_what_the_page_says(studio, need_models):
    need_models("vmaf_v1.0.16_5d0h")
    if not shutil.which("ffmpeg"):
        pytest.skip("ffmpeg is not installed")
    tasks = commands_by_heading()

    def run(heading):
        script = f'vmaf() {{ command {shlex.join(studio.program.command)} "$@"; }}\n'
        done = subprocess.run(
            ["sh", "-ec", script + tasks.pop(heading)],
            cwd=studio.folder,
            env={**os.environ, "XDG_CACHE_HOME": str(studio / "cache")},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return done

    run("Make some files to try")
    (high,) = means(run("Score an encode"))

    run("Keep each frame's scores")
    rows = list(csv.DictReader((studio / "frames.csv").read_text().splitlines()))
    assert {"psnr_y", "float_ssim"} <= set(rows[0])
    assert sum(float(row["vmaf"]) for row in rows) / len(rows) == pytest.approx(high, abs=1e-5)

    table = run("Compare encodes, and see where they are bad").stdout
    listed = dict(re.findall(r"^(\S+) .* kb/s +(\S+)", table, re.M))
    assert float(listed["low.mp4"]) < float(listed["high.mp4"]) == high
    assert "low.mp4" in (studio / "report.html").read_text()

    done = run("Score an encode that starts later, or is cropped")
    plain, matched = means(done)
    assert plain < 93 < matched
    assert done.stderr.count("warning [misaligned]") == done.stderr.count("note [offset]") == 1

    assert run("Score for the viewer's screen").stdout.startswith("vmaf_v1.0.16_5d0h@phone: ")

    published = re.findall(r"^publish (.*)", run("Stop a bad encode in a script").stdout, re.M)
    assert published == ["high.mp4"]

    answer = run("Find the CRF that reaches a score").stdout
    crf, score = re.match(r"crf (\S+) +vmaf (\S+)", answer).groups()
    assert float(score) >= 93
    assert f"-crf {crf} " in answer

    assert re.fullmatch(r"cambi: [\d.]+\n", run("Look for banding without a master").stdout)
    assert not tasks

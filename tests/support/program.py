"""Runs a `vmaf` program, ours or libvmaf's."""

import json
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from support.clips import make_pair

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("VMAFX_BUILD", ROOT / "build")).resolve()
HAS_CUDA = (BUILD / "src/gpu/cuda_images.c").exists()
MOCKS = BUILD / "tests/gpu/mock"
MOCK_CUDA = {"LD_LIBRARY_PATH": str(MOCKS)}


def build_option(name):
    options = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
    return next(option["value"] for option in options if option["name"] == name)


def builds(target):
    """Whether the build was configured to make it, be it there or not."""
    path = BUILD / "meson-info/intro-targets.json"
    return path.exists() and any(t["name"] == target for t in json.loads(path.read_text()))


class Program:
    def __init__(self, command):
        self.command = shlex.split(command)

    def run(self, *arguments, **options):
        """The finished process, with its output as text."""
        options = {"capture_output": True, "text": True, "timeout": 300, **options}
        return subprocess.run([*self.command, *map(str, arguments)], check=False, **options)

    def log(self, *arguments):
        """The JSON log of a run that must succeed."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "log.json")
            done = self.run(*arguments, "-q", "--json", "-o", path)
            assert done.returncode == 0, done.stderr
            return json.loads(path.read_text())


def pair_arguments(folder, name):
    """Writes the pair if it is not there yet. libvmaf reads 16 bits only as raw video."""
    raw = "_16bit" in name
    paths = [folder / f"{name}_{side}.{'yuv' if raw else 'y4m'}" for side in ("ref", "dis")]
    arguments = ["-r", paths[0], "-d", paths[1]]
    if raw or not paths[1].exists():
        clips = make_pair(name)
        for clip, path in zip(clips, paths, strict=True):
            clip.write(path)
        if raw:
            height, width = clips[0].frames[0][0].shape
            arguments += ["-w", width, "-h", height, "-p", clips[0].chroma, "-b", 16]
    return arguments


def series_of(log):
    """Each series' values by frame, and each aggregate as a list of one. An aggregate that has a
    series' name is NAME.aggregate."""
    names = dict.fromkeys(name for frame in log["frames"] for name in frame["metrics"])
    series = {name: [frame["metrics"].get(name) for frame in log["frames"]] for name in names}
    return series | {
        f"{name}.aggregate" if name in series else name: [value]
        for name, value in log["aggregate_metrics"].items()
    }

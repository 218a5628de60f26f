"""Batch folders of the first release.

stored_results/ is what its `batch` wrote for these cases, with `identity` replaced as below.
"""

import os
import pathlib
import shutil
import subprocess

import pytest
import vmafx
import vmafx._store
from support.clips import make_clip
from support.results import values_of

pytestmark = [pytest.mark.full, pytest.mark.filterwarnings("ignore::UserWarning")]

STORED = pathlib.Path(__file__).with_name("stored_results")
PSNR = {"model": None, "features": "psnr=enable_chroma=false"}
CASES = {  # the distorted file, the settings, and whether the result is kept
    "plain": ("dis.y4m", {"model": "vmaf_v0.6.1:enable_transform", "subsample": 3}, True),
    "raw": ("dis.yuv", PSNR | {"width": 64, "height": 48}, True),
    "scaled": ("half.y4m", PSNR | {"align": "off"}, True),
    "shorter": ("short.y4m", PSNR, True),
    "decoded": ("dis.mkv", PSNR | {"align": "off"}, False),
    "aligned": ("dis.y4m", PSNR | {"align": "auto"}, False),
    "unrelated": ("other.y4m", PSNR, False),
    "never checked": ("dis.y4m", PSNR | {"subsample": 3}, False),
}


def identity(path):
    return os.path.basename(path), 0, 0


def write_videos(folder):
    for name, pattern, side, frames in (
        ("ref.y4m", "natural", 0, 4),
        ("dis.y4m", "natural", 1, 4),
        ("dis.yuv", "natural", 1, 4),
        ("short.y4m", "natural", 1, 3),
        ("other.y4m", "noise", 1, 4),
    ):
        make_clip(pattern, side, 64, 48, frames=frames).write(folder / name)
    half = make_clip("natural", 1, 64, 48, frames=4)
    half.frames = [[plane[::2, ::2] for plane in frame] for frame in half.frames]
    half.write(folder / "half.y4m")
    command = ["ffmpeg", "-v", "error", "-i", "dis.y4m", "-c:v", "ffv1", "dis.mkv"]
    subprocess.run(command, cwd=folder, check=True)


def run(folder, name, settings):
    (folder / "list.csv").write_text(f"ref,dis\nref.y4m,{name}\n")
    return pathlib.Path(vmafx.batch(folder / "list.csv", **settings)["result"].iloc[0])


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(vmafx._store, "identity", identity)
    write_videos(tmp_path)
    shutil.copytree(STORED, tmp_path / "list_scores/results")
    return tmp_path


@pytest.mark.parametrize("case", CASES)
def test_only_what_may_have_been_corrected_is_computed_again(folder, case):
    name, settings, kept = CASES[case]
    path = run(folder, name, settings | {"memory": "1G", "decoder": "software", "device": "all"})
    assert (path.read_bytes() == (STORED / path.name).read_bytes()) == kept
    result, fresh = (
        vmafx.Result.load(path),
        vmafx.score(folder / "ref.y4m", folder / name, **settings),
    )
    assert values_of(result) == values_of(fresh)
    assert [w["code"] for w in result.warnings] == [w["code"] for w in fresh.warnings]
    written = path.stat().st_ino
    assert run(folder, name, settings).stat().st_ino == written


def test_a_warning_that_is_new_makes_a_result_stale(folder):
    """Under the same identity, the file now draws a warning that its stored result lacks."""
    video = folder / "half.y4m"
    video.write_bytes(video.read_bytes().replace(b"F25:1", b"F30:1", 1))
    result = vmafx.Result.load(run(folder, *CASES["scaled"][:2]))
    assert [warning["code"] for warning in result.warnings] == ["frame_rate"]


def test_a_greatly_shrunk_picture_makes_a_result_stale(folder):
    path = run(folder, *CASES["scaled"][:2])
    path.write_text(path.read_text().replace('"width": 32', '"width": 3200'))
    result = vmafx.Result.load(run(folder, *CASES["scaled"][:2]))
    assert result.receipt["provenance"]["distorted"]["width"] == 32


def test_saving_an_old_result_does_not_make_it_new(folder):
    for path in (folder / "list_scores/results").iterdir():
        vmafx.Result.load(path).save(path)
    assert "notes" in vmafx.Result.load(run(folder, *CASES["decoded"][:2])).receipt

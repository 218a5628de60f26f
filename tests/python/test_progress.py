"""What the library's `on_progress` hears while spans are scored side by side."""

import shutil
import subprocess

import pytest
from vmafx import Error, _abi
from vmafx._context import Context
from vmafx._files import Distorted, describe_files

pytestmark = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="FFmpeg is not installed")


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """Its entries give out at frame 400, where one lane takes over."""
    path = tmp_path_factory.mktemp("progress") / "a.mp4"
    line = """ffmpeg -v error -f lavfi -i testsrc2=s=64x48 -frames:v 1400 -c:v libx264 -preset
        ultrafast -g 9999 -force_key_frames expr:lte(n,400)*not(mod(n,8))"""
    subprocess.run([*line.split(), path], check=True)
    return path


def counts_heard(clip, frames, cancel_at=None):
    heard = []

    def on_progress(_user, done, _total):
        heard.append(done)
        return done != cancel_at

    files = describe_files(clip, [Distorted(clip)], {}, frames)
    files.on_progress = _abi.OnProgress(on_progress)
    with Context({"threads": 3, "backend": "cpu"}) as context:
        context.call("score_files", files)
    return heard


@pytest.mark.parametrize(("first", "end"), [(0, 400), (0, 1400), (9, 1400)])
def test_each_frame_is_counted_once_and_in_order(clip, first, end):
    heard = counts_heard(clip, (first, end))
    assert heard == sorted(heard)
    assert set(heard) - {0} == set(range(1, end - first + 1))


@pytest.mark.parametrize("count", [7, 400])
def test_false_at_any_count_cancels(clip, count):
    with pytest.raises(Error, match="interrupted"):
        counts_heard(clip, (0, 400), count)

import shlex
import shutil
import subprocess
from collections import namedtuple

import pytest
from support.program import BUILD

DRIVER = BUILD / "tests/media/media_driver"

Frame = namedtuple("Frame", "number hash time_stamp damaged reshaped")


class Reading:
    """What the driver printed."""

    def __init__(self, done):
        self.status = done.returncode
        self.lines = [line.split(" ", 1) for line in done.stdout.decode().splitlines()]
        rows = [text.split() for text in self.all("frame")]
        self.frames = [Frame(int(row[0]), row[1], *map(int, row[2:])) for row in rows]

    def all(self, word):
        return [text for first, text in self.lines if first == word]

    def __getitem__(self, word):
        return self.all(word)[-1]

    @property
    def entries(self):
        return [int(number) for number in self["entries"].split()]

    @property
    def facts(self):
        return dict(pair.split("=") for pair in self["describe"].split())


class Bench:
    """A folder in which clips are made and read."""

    def __init__(self, folder):
        self.folder = folder

    def __truediv__(self, name):
        return self.folder / name

    def ffmpeg(self, line):
        command = ["ffmpeg", "-v", "error", "-nostdin", "-y", *shlex.split(line)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, timeout=60)
        if b"Unknown encoder" in done.stderr:
            pytest.skip(done.stderr.decode().strip())
        assert done.returncode == 0, done.stderr
        return done.stdout

    def encode(self, name, flags, frames=60, size="96x64"):
        source = f"-f lavfi -i testsrc2=s={size},format=yuv420p"
        self.ffmpeg(f"{source} -frames:v {frames} -threads 1 {flags} {name}")
        return name

    def plain_decode(self, name, flags=""):
        decoder = "-threads 1 -flags +bitexact"
        return self.ffmpeg(f"{decoder} -i {name} -vsync passthrough {flags} -f rawvideo -")

    def read(self, name, words, pipe=False, status=0, **options):
        data = (self / name).read_bytes() if pipe else None
        command = [DRIVER, "-" if pipe else name, *words.split()]
        options = {"cwd": self.folder, "timeout": 120, **options}
        done = subprocess.run(command, input=data, capture_output=True, **options)
        assert status in (None, done.returncode) and not done.stderr, done.stdout + done.stderr
        return Reading(done)

    def samples(self, name, words="0:"):
        self.read(name, f"dump=dump {words}")
        return (self / "dump").read_bytes()

    def check_seeks(self, name, words=""):
        """Each frame, sought backwards, must be what reading from the start gives."""
        linear = self.read(name, "0: totals entries")
        frames = linear.frames
        backwards = " ".join(f"{n}:{n + 2}" for n in reversed(range(len(frames))))
        sought = self.read(name, f"{words} {backwards} totals")
        assert {*sought.frames} == {*frames}
        assert (sought["end"], sought["totals"]) == (linear["end"], linear["totals"])
        return linear


@pytest.fixture
def plain_bench(tmp_path):
    if not DRIVER.exists():
        pytest.skip("the tests' programs are not built")
    return Bench(tmp_path)


@pytest.fixture
def bench(plain_bench, need_module):
    need_module("ffmpeg")
    if not shutil.which("ffmpeg"):
        pytest.skip("ffmpeg is not installed")
    return plain_bench

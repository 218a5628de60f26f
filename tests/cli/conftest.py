import json
import shlex
import shutil
import subprocess

import pytest
from support.clips import make_pair
from support.program import series_of
from support.server import Store


class Desk:
    """A folder that holds ref.y4m and dis.y4m, and commands that run in it."""

    def __init__(self, program, folder):
        self.program, self.folder = program, folder

    def __truediv__(self, name):
        return self.folder / name

    def command(self, line):
        return [*self.program.command, *shlex.split(line)]

    def run(self, line, status=0, **options):
        done = self.program.run(*shlex.split(line), cwd=self.folder, timeout=60, **options)
        assert done.returncode == status, done.stderr
        return done

    def log(self, line, **options):
        return json.loads(self.run(f"{line} --precision max --json -o -", **options).stdout)

    def scores(self, line, **options):
        return series_of(self.log(line, **options))

    def warnings(self, line):
        return {warning["code"]: warning["message"] for warning in self.log(line)["warnings"]}

    def refused(self, line, status, *words, **options):
        """Checks the message, and that no file appears."""
        before = set(self.folder.iterdir())
        done = self.run(f"-o refused.json {line}", status, **options)
        for word in words:
            assert word in done.stderr
        assert set(self.folder.iterdir()) == before

    def ffmpeg(self, line):
        if not shutil.which("ffmpeg"):
            pytest.skip("ffmpeg is not installed")
        command = ["ffmpeg", "-v", "error", "-nostdin", "-y", *shlex.split(line)]
        subprocess.run(command, cwd=self.folder, check=True, timeout=60)

    def derive(self, flags, name="b.y4m"):
        self.ffmpeg(f"-i dis.y4m {flags} -strict -1 {name}")


@pytest.fixture(scope="session")
def clips():
    return make_pair("natural_96x64_12frames")


@pytest.fixture
def desk(vmaf, clips, need_models, tmp_path):
    need_models("vmaf_v0.6.1")
    clips[0].write(tmp_path / "ref.y4m")
    clips[1].write(tmp_path / "dis.y4m")
    return Desk(vmaf, tmp_path)


@pytest.fixture
def studio(desk, need_module):
    """A desk, for tests that need the FFmpeg module."""
    need_module("ffmpeg")
    return desk


@pytest.fixture
def store(studio, monkeypatch):
    """A server for the studio's folder."""
    monkeypatch.setenv("no_proxy", "*")
    with Store(studio.folder) as server:
        yield server

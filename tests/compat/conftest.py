import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from support.program import BUILD


@dataclass
class Installation:
    prefix: Path

    @property
    def environment(self):
        """For building and running clients."""
        libdir = next(self.prefix.rglob("libvmaf.so.3")).parent
        paths = {"LD_LIBRARY_PATH": libdir, "PKG_CONFIG_PATH": libdir / "pkgconfig"}
        return os.environ | {
            name: os.pathsep.join(filter(None, [str(path), os.environ.get(name)]))
            for name, path in paths.items()
        }

    def run(self, *command):
        """What a command prints. It must succeed."""
        options = {"capture_output": True, "text": True, "cwd": self.prefix, "timeout": 900}
        done = subprocess.run(list(map(str, command)), env=self.environment, check=False, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The build, installed and then moved away from the prefix that it was made for."""
    folder = tmp_path_factory.mktemp("installed")
    command = ["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir"]
    subprocess.run([*command, folder / "stage"], check=True)
    return Installation(next(folder.rglob("bin/vmaf")).parents[1].rename(folder / "moved"))

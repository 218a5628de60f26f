"""The container's entry point, given the arguments of the manual's examples."""

import os
import re
import subprocess

from support.program import BUILD, ROOT


def test_the_entry_point_reports_each_back_end_and_runs_the_rest(vmaf, pair, tmp_path):
    files = pair("natural_64x48")
    for name, path in zip(("ref.y4m", "dis.y4m"), files[1::2], strict=True):
        (tmp_path / name).symlink_to(path)
    (tmp_path / "vmafx").write_text('#!/bin/sh\necho "vmafx $*"')
    (tmp_path / "vmafx").chmod(0o755)
    environment = {**os.environ, "PATH": f"{tmp_path}:{BUILD}:{os.environ['PATH']}"}

    manual = (ROOT / "docs" / "container.md").read_text()
    outputs = []
    for arguments in re.findall(r"^podman run .*? vmafx\b([^#\n]*)", manual, re.MULTILINE):
        command = [ROOT / "container" / "entry", *arguments.split()]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True
        )
        verdicts = re.findall(r"^(\w+): (works|unusable): \S", done.stderr, re.MULTILINE)
        assert [name for name, _ in verdicts] == ["cpu", "cuda", "hip", "sycl", "opencl"]
        assert verdicts[0] == ("cpu", "works")
        outputs.append(done.stdout)
    assert outputs == [vmaf.run(*files).stdout, "vmafx mcp /data\n", ""]

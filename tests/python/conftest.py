"""The package runs from the checkout, on the library in the build folder."""

import os
import sys

import pytest
from support.clips import make_pair
from support.program import BUILD, ROOT

os.environ["VMAFX_LIBRARY"] = str(BUILD / "src/libvmafx.so")
os.environ["PYTHONPATH"] = str(ROOT / "python")
os.environ["MPLBACKEND"] = "agg"
sys.path.insert(0, str(ROOT / "python"))


@pytest.fixture(autouse=True)
def default_model(need_models):
    need_models("vmaf_v0.6.1")


@pytest.fixture
def write_pair(tmp_path):
    """Gives the paths of a pair that clips.make_pair names, as STEM_ref.y4m and STEM_dis.y4m."""

    def write(name, stem="a"):
        paths = [tmp_path / f"{stem}_{side}.y4m" for side in ("ref", "dis")]
        return [clip.write(path) for clip, path in zip(make_pair(name), paths, strict=True)]

    return write

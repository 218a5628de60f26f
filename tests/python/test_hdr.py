"""The HDR models from files, from arrays and in a batch."""

import pytest
import vmafx
from support.clips import make_pair
from support.results import frames_of, program_values, values_of

MODEL = "hdr_vmaf_v1.1.8_3d0h"
HDR10 = {
    "color_range": "tv",
    "color_matrix": "bt2020nc",
    "color_trc": "pq",
    "color_primaries": "bt2020",
}
NAME = "natural_91x91_10bit_2frames"


@pytest.fixture(autouse=True)
def model(need_models):
    need_models(MODEL)


def test_files_and_arrays_score_as_in_the_program(vmaf, write_pair):
    files = write_pair(NAME)
    expected = program_values(vmaf, *files, *(f"--{name}={word}" for name, word in HDR10.items()))
    assert any("ceot_pq" in name for name in expected)
    assert values_of(vmafx.score(*files, **HDR10)) == expected
    arrays = [frames_of(clip) for clip in make_pair(NAME)]
    assert values_of(vmafx.score(*arrays, depth=10, **HDR10)) == expected


@pytest.mark.full
def test_each_row_of_a_batch_has_its_own_colours(tmp_path, write_pair):
    files = write_pair(NAME)
    columns = ",".join(f"option.{name}" for name in HDR10)
    rows = [",".join(HDR10.values()), ",,,"]
    lines = [f"reference,distorted,{columns}", *(f"a_ref.y4m,a_dis.y4m,{row}" for row in rows)]
    (tmp_path / "list.csv").write_text("\n".join(lines))
    table = vmafx.batch(tmp_path / "list.csv")
    assert table.vmaf.tolist() == [vmafx.score(*files, **HDR10).mean, vmafx.score(*files).mean]


def test_arrays_without_colours_are_refused_by_keyword():
    arrays = [frames_of(clip) for clip in make_pair(NAME)]
    with pytest.raises(vmafx.Error, match=r"the reference states no range, matrix.*color_trc_ref"):
        vmafx.score(*arrays, depth=10, model=MODEL)
    with pytest.raises(vmafx.Error, match=r"color_trc must be bt709.*hdr"):
        vmafx.score(*arrays, depth=10, color_trc="hdr")

"""Frames in memory reach the metrics that read their description as files do."""

import pytest
import vmafx
from support.clips import make_pair
from support.results import frames_of, values_of

NAME = "natural_64x48_10bit_3frames"
LIGHT = {"model": None, "features": ["pu21", "delta_e_itp", "wpsnr"]}


@pytest.fixture
def arrays():
    return [frames_of(clip) for clip in make_pair(NAME)]


@pytest.mark.parametrize("colours", [{}, {"color_trc": "bt709", "color_range": "full"}])
def test_arrays_score_as_files(write_pair, arrays, colours):
    files = vmafx.score(*write_pair(NAME), **LIGHT, **colours)
    frames = vmafx.score(*arrays, depth=10, **LIGHT, **colours)
    assert values_of(frames) == values_of(files)
    assert frames.receipt["provenance"]["light"] == files.receipt["provenance"]["light"]
    assert any('color_trc="bt709"' in note["message"] for note in frames.notes) == (not colours)


def test_the_rate_that_a_refusal_asks_for_can_be_given(arrays):
    def scores(feature="xpsnr", **rate):
        return values_of(vmafx.score(*arrays, depth=10, model=None, features=feature, **rate))

    with pytest.raises(vmafx.Error, match="give it with rate"):
        scores()
    with pytest.raises(vmafx.Error, match="rate must be"):
        scores(rate="fast")
    assert scores(rate=59.94) == scores("xpsnr=fps=60") != scores(rate="30000/1001")


def test_a_description_makes_up_no_chroma_for_luma_alone(arrays):
    luma = [[frame[0] for frame in video] for video in arrays]
    settings = {"depth": 10, "model": None, "rate": 30, "color_trc": "pq"}
    features = ["xpsnr", "wpsnr", "psnr"]
    assert vmafx.score(*luma, features=features, **settings).names == [f"{f}_y" for f in features]
    with pytest.raises(vmafx.Error, match="needs chroma"):
        vmafx.score(*luma, features="speed_chroma", **settings)

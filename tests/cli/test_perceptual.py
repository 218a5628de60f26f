"""SSIMULACRA 2, Butteraugli and XPSNR as users run them: ladders, ranges, images and refusals."""

import json
import math

import numpy as np
import pytest
from support.clips import Clip, make_clip, make_pair
from support.program import series_of


def scores(vmaf, feature, *arguments):
    return series_of(vmaf.log(*arguments, "-n", "--feature", feature, "--precision", "max"))


def write_ppm(path, clip):
    samples = np.stack(clip.frames[0], -1).astype("u1")
    path.write_bytes(b"P6\n%d %d\n255\n" % samples.shape[1::-1] + samples.tobytes())
    return path


@pytest.mark.parametrize("feature", ["ssimulacra2", "butteraugli", "xpsnr", "xpsnr=fps=60"])
def test_ranges_spans_and_subsampling_change_no_value(vmaf, pair, feature):
    inputs = pair("natural_96x80_40frames")
    whole = scores(vmaf, feature, *inputs, "--threads", 0)
    assert scores(vmaf, feature, *inputs, "--threads", 4) == whole
    parts = [scores(vmaf, feature, *inputs, "--frames", part) for part in (":1", "1:17", "17:")]
    some = scores(vmaf, feature, *inputs, "--subsample", 7)
    for name, values in whole.items():
        if name.endswith(".aggregate"):
            assert some[name] == values
        else:
            assert some[name] == values[::7]
            assert [value for part in parts for value in part[name]] == values


def test_xpsnr_of_a_range_averages_the_roots_of_its_errors(vmaf, pair):
    found = scores(vmaf, "xpsnr", *pair("natural_96x80_40frames"), "--frames", "5:12")
    roots = [10 ** (-value / 20) for value in found["xpsnr_cb"]]
    assert len(roots) == 7
    assert found["xpsnr_cb.aggregate"] == [pytest.approx(-20 * math.log10(sum(roots) / 7))]


def test_an_identical_frame_leaves_xpsnr_of_the_video_finite(vmaf, tmp_path):
    reference, distorted = make_pair("natural_96x80")
    distorted.frames[1] = reference.frames[1]
    inputs = ["-r", reference.write(tmp_path / "r.y4m"), "-d", distorted.write(tmp_path / "d.y4m")]
    found = scores(vmaf, "xpsnr", *inputs)
    assert found["xpsnr_y"][1] is None
    assert min(found["xpsnr_y"][::2]) < found["xpsnr_y.aggregate"][0] < 100


@pytest.mark.parametrize("feature", ["ssimulacra2", "butteraugli", "xpsnr"])
def test_each_rung_of_a_ladder_scores_as_it_does_alone(vmaf, tmp_path, feature):
    reference, *rungs = (
        make_clip("natural", side, 130, 114, frames=4 - side // 2).write(tmp_path / f"{side}.y4m")
        for side in range(3)
    )
    flags = ["-n", "--feature", feature, "--precision", "max", "--json", "-q"]
    inputs = ["-r", reference, "-d", rungs[0], "-d", rungs[1]]
    assert vmaf.run(*inputs, *flags, "-o", tmp_path / "{}.json").returncode == 0
    logs = sorted(tmp_path.glob("*.json"))
    together = [series_of(json.loads(log.read_text())) for log in logs]
    assert together == [scores(vmaf, feature, "-r", reference, "-d", rung) for rung in rungs]


def test_still_images_are_srgb_and_need_no_rate(studio):
    for name, clip in zip(("r.ppm", "d.ppm"), make_pair("natural_131x115_444"), strict=True):
        write_ppm(studio / name, clip)
    found = studio.scores("-r r.ppm -d d.ppm -n --feature ssimulacra2 --feature xpsnr")
    assert found["ssimulacra2"] == [pytest.approx(69.921, abs=1e-3)]
    assert found["xpsnr_y.aggregate"] == pytest.approx(found["xpsnr_y"])


def test_identical_pictures_score_exactly_100(vmaf, pair):
    assert scores(vmaf, "ssimulacra2", *pair("identical_131x115_2frames")) == {
        "ssimulacra2": [100, 100]
    }


def test_flat_colours_one_step_apart_keep_ssimulacra2s_precision(vmaf, tmp_path):
    """Nothing averages out here, so the cube root's and the curve's own errors show."""
    exact = {
        (520, 540, 564): 98.79433,
        (203, 548, 563): 98.14408,
        (348, 554, 500): 98.60716,
        (791, 480, 499): 98.91679,
        (552, 460, 453): 98.76104,
        (728, 550, 514): 98.91082,
        (363, 504, 544): 98.63163,
    }
    for side in (0, 1):
        frames = [[np.full((114, 120), code) for code in (y + side, u, v)] for y, u, v in exact]
        Clip(frames, 10, "444").write(tmp_path / f"{side}.y4m")
    found = scores(vmaf, "ssimulacra2", "-r", tmp_path / "0.y4m", "-d", tmp_path / "1.y4m")
    assert found["ssimulacra2"] == pytest.approx(list(exact.values()), abs=1e-3)


@pytest.mark.parametrize("feature", ["ssimulacra2", "butteraugli"])
def test_a_frame_below_8x8_is_refused(vmaf, pair, feature):
    assert scores(vmaf, feature, *pair("noise_8x8_1frames"))
    for size in ("7x8", "8x7"):
        done = vmaf.run(*pair(f"noise_{size}_1frames"), "-n", "--feature", feature)
        assert done.returncode == 234
        assert "at least 8x8" in done.stderr


def test_butteraugli_of_identical_pictures_is_exactly_0(vmaf, pair):
    found = scores(vmaf, "butteraugli", *pair("identical_131x115_2frames"))
    assert list(found.values()) == [[0, 0]] * 3


def test_butteraugli_takes_one_intensity_in_a_run(vmaf, pair):
    features = ["--feature", "butteraugli", "--feature", "butteraugli=intensity_target=203"]
    done = vmaf.run(*pair("noise_8x8_1frames"), "-n", *features)
    assert done.returncode != 0
    assert "intensity_target" in done.stderr


def test_butteraugli_is_the_same_in_any_tiles_and_strips(vmaf, pair):
    inputs = pair("natural_1300x200_1frames")
    found = [scores(vmaf, "butteraugli", *inputs, "--threads", count) for count in (0, 8)]
    assert found[0] == found[1]


def test_xpsnr_needs_the_rate_of_raw_video(vmaf, pair):
    inputs = pair("natural_64x48_16bit")
    done = vmaf.run(*inputs, "-n", "--feature", "xpsnr")
    assert done.returncode != 0
    assert "--rate" in done.stderr
    low, high = (scores(vmaf, "xpsnr", *inputs, "--rate", rate) for rate in ("319/10", 32))
    assert low == scores(vmaf, "xpsnr=fps=1", *inputs)
    assert high == scores(vmaf, "xpsnr=fps=120", *inputs) != low


def test_xpsnr_without_chroma_has_only_luma(vmaf, pair):
    assert list(scores(vmaf, "xpsnr", *pair("noise_1x8"))) == ["xpsnr_y", "xpsnr_y.aggregate"]

"""What libvmaf cannot vouch for: `ssim`, which it lacks, and the cases that it gets wrong."""

import numpy as np
import pytest
from support.clips import CHROMA_SHIFT, Clip, make_pair
from support.program import series_of


@pytest.fixture
def measure(vmaf, tmp_path):
    """measure(reference, distorted, feature) gives the first frame's values."""

    def run(reference, distorted, feature):
        paths = reference.write(tmp_path / "ref.y4m"), distorted.write(tmp_path / "dis.y4m")
        arguments = ["-n", "--feature", feature, "--precision", "max"]
        series = series_of(vmaf.log("-r", paths[0], "-d", paths[1], *arguments))
        return {name: values[0] for name, values in series.items()}

    return run


def inverted(clip):
    peak = (1 << clip.depth) - 1
    return Clip([[peak - p for p in frame] for frame in clip.frames], clip.depth, clip.chroma)


def textbook_ssim(x, y, depth):
    """Wang, Bovik, Sheikh and Simoncelli's formula in float64, with a window cut at the edges."""
    taps = np.array([2.0, 9, 28, 55, 68, 55, 28, 9, 2])

    def windowed(image):
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, 4), (9, 9))
        return (windows * np.outer(taps, taps)).sum(axis=(2, 3))

    weight = windowed(np.ones(x.shape))
    mx, my, xx, yy, xy = (windowed(image) / weight for image in (x, y, x * x, y * y, x * y))
    c1, c2 = ((k * (2**depth - 1)) ** 2 for k in (0.01, 0.03))
    luminance = (2 * mx * my + c1) / (mx**2 + my**2 + c1)
    structure = (2 * (xy - mx * my) + c2) / (xx - mx**2 + yy - my**2 + c2)
    return np.average(luminance * structure, weights=weight)


@pytest.mark.parametrize(
    "name",
    [
        "natural_300x140",
        "natural_1x1_444",
        "natural_5x3_444",
        "enhanced_131x67_10bit",
        "noise_64x48",
        "noise_64x48_16bit",
        "lines_64x48_16bit",
        "bands_200x40_12bit",
        "flat_20x20",
    ],
)
def test_ssim_is_the_textbook_formula(measure, name):
    reference, distorted = make_pair(name + "_1frames")
    for other in (distorted, inverted(reference)):
        expected = textbook_ssim(reference.frames[0][0], other.frames[0][0], reference.depth)
        assert measure(reference, other, "ssim")["ssim"] == pytest.approx(expected, rel=0, abs=1e-7)


@pytest.mark.parametrize("feature", ["ssim", "float_ssim", "float_ms_ssim"])
@pytest.mark.parametrize("pattern", ["natural", "flat"])
def test_equal_pictures_score_exactly_one(measure, pattern, feature):
    clip = make_pair(f"{pattern}_176x176_10bit_1frames")[0]
    assert measure(clip, clip, feature) == {feature: 1}


def test_ms_ssim_of_an_inverted_picture_is_the_worst_score(measure):
    clip = make_pair("natural_176x176_1frames")[0]
    values = measure(clip, inverted(clip), "float_ms_ssim=enable_db=true:enable_lcs=true")
    assert values["float_ms_ssim"] == 0
    assert values["float_ms_ssim_s_scale4"] < 0


@pytest.mark.parametrize("name", ["natural_64x48_422", "natural_65x49_420", "natural_129x7_422"])
def test_ciede_repeats_subsampled_chroma(measure, name):
    def repeated(clip):
        luma, *chroma = clip.frames[0]
        shifts = CHROMA_SHIFT[clip.chroma][::-1]
        rows, columns = (
            np.minimum(np.arange(length) >> shift, (length >> shift) - 1)
            for length, shift in zip(luma.shape, shifts, strict=True)
        )
        return Clip([[luma, *(p[np.ix_(rows, columns)] for p in chroma)]], clip.depth, "444")

    clips = make_pair(name + "_1frames")
    assert measure(*clips, "ciede") == measure(*map(repeated, clips), "ciede")


def test_float_adm_has_the_range_for_high_powers_of_large_weights(measure):
    """Without a noise floor, the ratios do not depend on a weight that all bands share."""

    def ratios(weight):
        weights = ":".join(f"adm_f{band}s{s}={weight}" for band in (1, 2) for s in range(4))
        feature = f"float_adm=adm_p_norm=20:adm_noise_weight=0:{weights}"
        return list(measure(*make_pair("natural_96x64_1frames"), feature).values())

    usual = ratios(0.05)
    assert 0.5 < usual[0] < 1
    assert ratios(10) == pytest.approx(usual, abs=1e-6)
    assert ratios(1e-5) == pytest.approx(usual, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "feature", "least"),
    [
        ("natural_64x10", "float_ssim", "11x11"),
        ("natural_64x42", "float_ssim=scale=4", "44x44"),
        ("natural_174x176", "float_ms_ssim", "176x176"),
        ("natural_16x64", "float_adm", "17x17"),
    ],
)
def test_small_frames_are_refused(vmaf, pair, name, feature, least):
    done = vmaf.run(*pair(name + "_1frames"), "-n", "--feature", feature)
    assert done.returncode != 0
    assert f"at least {least}" in done.stderr


def test_adm_at_an_extra_distance_is_adm_asked_for_twice(vmaf, pair):
    common = [*pair("natural_96x64"), "-n", "--precision", "max", "--feature"]
    both = series_of(vmaf.log(*common, "adm=adm_norm_view_dist_extra=5"))
    assert "integer_adm2_nvd_5" in both
    assert both == series_of(vmaf.log(*common, "adm", "--feature", "adm=adm_norm_view_dist=5"))
    assert (
        "adm_norm_view_dist_extra" in vmaf.run(*common, "adm=adm_norm_view_dist_extra=0.5").stderr
    )

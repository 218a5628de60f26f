"""Motion, PSNR, SpEED and the float metrics where libvmaf has no value to compare with."""

import numpy as np
import pytest
from support.clips import Clip, make_pair
from support.program import series_of


def scores(vmaf, inputs, *features):
    flags = [word for feature in features for word in ("--feature", feature)]
    return series_of(vmaf.log(*inputs, "-n", *flags, "--precision", "max"))


def written(folder, clips):
    return ["-r", clips[0].write(folder / "ref.y4m"), "-d", clips[1].write(folder / "dis.y4m")]


@pytest.mark.parametrize(
    ("feature", "least"),
    [
        ("motion", 3),
        ("float_ansnr", 3),
        ("float_motion=motion_add_uv=true", 6),
        ("cvvdp", 4),
        ("float_vif", 16),
        ("float_vif=vif_kernelscale=3.711", 56),
        ("speed_temporal", 80),
        ("speed_chroma", 160),
        ("speed_chroma=speed_prescale=0.6", 266),
        ("speed_chroma=speed_prescale=0.5", 318),
    ],
)
def test_a_frame_below_the_minimum_is_refused(vmaf, pair, need_models, feature, least):
    need_models(feature)
    assert scores(vmaf, pair(f"noise_{least}x{least}_1frames"), feature)
    for size in (f"{least - 1}x{least}", f"{least}x{least - 1}"):
        done = vmaf.run(*pair(f"noise_{size}_1frames"), "-n", "--feature", feature)
        assert done.returncode != 0
        assert f"at least {least}x{least}" in done.stderr


@pytest.mark.parametrize(
    "option",
    [
        "speed_chroma=speed_kernelscale=0.9",
        "speed_temporal=speed_prescale_method=area",
        "float_vif=vif_kernelscale=0.9",
        "float_vif=vif_sigma_nsq=0",
        "motion_v2=motion_five_frame_window=true",
    ],
)
def test_an_undefined_option_is_refused_by_name(vmaf, pair, option):
    done = vmaf.run(*pair("flat_160x160_1frames"), "-n", "--feature", option)
    assert done.returncode != 0
    assert option.split("=")[1] in done.stderr


def test_singular_planes_are_warned_of_once(vmaf, pair):
    done = vmaf.run(*pair("flat_160x160"), "-n", "--feature", "speed_chroma")
    assert done.returncode == 0
    assert done.stderr.count("too flat") == 1


def test_the_first_frame_of_speed_temporal_is_not_called_singular(vmaf, pair):
    done = vmaf.run(*pair("noise_320x320_2frames"), "-n", "--feature", "speed_temporal")
    assert done.returncode == 0
    assert "too flat" not in done.stderr


def test_motion_v2_is_motion(vmaf, pair):
    inputs = pair("natural_96x64_6frames")
    options = "=motion_moving_average=true:motion_max_val=9"
    renamed = scores(vmaf, inputs, "motion_v2" + options)
    assert list(renamed.values()) == list(scores(vmaf, inputs, "motion" + options).values())
    assert "VMAF_integer_feature_motion3_v2_score_mmxv_9_mma" in renamed


def test_shifting_samples_to_an_odd_depth_changes_nothing(vmaf, tmp_path):
    clips = make_pair("noise_240x240_444_2frames")
    features = ["motion", "float_motion", "float_vif", "float_moment", "speed_chroma"]
    features += ["speed_temporal=speed_prescale=1.5:speed_prescale_method=bilinear"]
    expected = scores(vmaf, written(tmp_path, clips), *features)
    deeper = [Clip([[p << 1 for p in frame] for frame in clip.frames], 9, "444") for clip in clips]
    assert scores(vmaf, written(tmp_path, deeper), *features) == expected


def test_sums_do_not_wrap_on_the_widest_frames(vmaf, tmp_path):
    black, white = ([np.full((3, 16384), level)] * 3 for level in (0, 255))
    clips = [Clip([black, white], 8, "444"), Clip([white, black], 8, "444")]
    inputs = written(tmp_path, clips)
    series = scores(vmaf, inputs, "psnr=enable_mse=true", "motion", "float_moment")
    assert series["mse_y"] == series["mse_cr"] == [255**2, 255**2]
    assert series["integer_motion2"] == [0, 255]
    assert series["float_moment_ref2nd"] == [0, 255**2]


def test_an_empty_chroma_plane_has_no_psnr(vmaf, pair):
    assert list(scores(vmaf, pair("noise_1x8"), "psnr=enable_apsnr=true")) == ["psnr_y", "apsnr_y"]

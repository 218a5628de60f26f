"""CAMBI's heat maps, and what CAMBI and PSNR-HVS refuse."""

import hashlib

import pytest
from support.program import series_of

V1_OPTIONS = "cambi_high_res_speedup=1080:cambi_vis_lum_threshold=0.06"

# SHA-256 of the names and contents of the files that libvmaf writes.
HEAT_MAPS = [
    ("bands", "window_size=127", "4a175fd093501f75"),
    ("bands_640x360_10bit", "enc_width=427:enc_height=241:full_ref=true", "8edfb2c9c80622db"),
    ("bands_1920x1080_1frames", V1_OPTIONS, "2e8fb4b775112155"),
]


def files_in(folder):
    return {path.name: path.read_bytes() for path in sorted(folder.iterdir())}


def digest_of(folder):
    parts = (name.encode() + content for name, content in files_in(folder).items())
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


@pytest.mark.parametrize("way", [["--cpumask", 255, "--threads", 0], ["--threads", 3]])
@pytest.mark.parametrize(("name", "options", "digest"), HEAT_MAPS)
def test_heat_maps_are_libvmafs(vmaf, pair, tmp_path, way, name, options, digest):
    folder = tmp_path / "new" / "maps"
    vmaf.log(*pair(name), "-n", "--feature", f"cambi={options}:heatmaps_path={folder}", *way)
    assert digest_of(folder) == digest


def test_skipped_frames_are_black_in_heat_maps(vmaf, pair, tmp_path):
    for step in (1, 2):
        feature = f"cambi=heatmaps_path={tmp_path}/{step}"
        vmaf.log(*pair("bands"), "-n", "--feature", feature, "--subsample", step)
    for name, whole in files_in(tmp_path / "1").items():
        size = len(whole) // 3
        assert any(whole[size:-size])
        assert (tmp_path / "2" / name).read_bytes() == whole[:size] + bytes(size) + whole[-size:]


def test_each_input_has_its_own_heat_maps(vmaf, pair, tmp_path):
    _, reference, _, distorted = pair("bands_10bit")
    for name, inputs in (("a", [distorted]), ("b", [reference]), ("both", [distorted, reference])):
        flags = [word for path in inputs for word in ("-d", path)]
        feature = f"cambi=heatmaps_path={tmp_path / name}"
        assert vmaf.run("-r", reference, *flags, "-n", "--feature", feature).returncode == 0
    assert files_in(tmp_path / "a") != files_in(tmp_path / "b")
    assert files_in(tmp_path / "both" / "input_0") == files_in(tmp_path / "a")
    assert files_in(tmp_path / "both" / "input_1") == files_in(tmp_path / "b")


def test_requests_for_one_score_are_merged(vmaf, pair, tmp_path):
    features = ["cambi", "cambi=full_ref=true", f"cambi=heatmaps_path={tmp_path}"]
    log = vmaf.log(*pair("bands"), "-n", *(word for f in features for word in ("--feature", f)))
    assert list(series_of(log)) == ["cambi", "cambi_source", "cambi_full_reference"]
    assert len(files_in(tmp_path)) == 5


def test_no_step_is_seen_above_a_high_luminance_threshold(vmaf, pair):
    log = vmaf.log(*pair("bands"), "-n", "--feature", "cambi=cambi_vis_lum_threshold=200")
    assert series_of(log) == {"cambi_vlt_200": [0, 0, 0]}


def test_only_a_size_that_is_scored_limits_the_window(vmaf, pair):
    log = vmaf.log(*pair("bands"), "-n", "--feature", "cambi=src_width=7680:src_height=4320")
    plain = vmaf.log(*pair("bands"), "-n", "--feature", "cambi")
    assert series_of(log)["cambi_srch_4320_srcw_7680"] == series_of(plain)["cambi"]


@pytest.mark.parametrize(
    ("name", "features", "cause"),
    [
        ("bands_214x214", ["cambi"], "at least 216"),
        ("bands", ["cambi=enc_width=200:enc_height=200"], "raise enc_width"),
        ("bands", ["cambi=src_width=320:src_height=400"], "correct src_width"),
        ("bands", ["cambi=src_width=7680:src_height=4320:full_ref=true"], "limit is 65"),
        ("bands", ["cambi=eotf=hlg"], "bt1886, pq"),
        ("bands", ["cambi=enc_width=0"], "from 180"),
        ("bands", ["cambi=heatmaps_path={file}/maps"], "heat maps"),
        ("bands", ["cambi=full_ref=true", "cambi=full_ref=true:topk=0.3"], "cambi_source"),
        ("natural_16x14", ["psnr_hvs"], "at least 16x16"),
        ("natural_64x48_16bit", ["psnr_hvs"], "at most 12 bits"),
    ],
)
def test_refusals_name_the_cause(vmaf, pair, name, features, cause):
    arguments = pair(name)
    flags = [word for f in features for word in ("--feature", f.format(file=arguments[1]))]
    done = vmaf.run(*arguments, "-n", *flags)
    assert done.returncode > 0
    assert cause in done.stderr

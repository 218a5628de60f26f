"""The Rust twins give C's doubles, however they are chosen."""

import json
import os
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest
from support.clips import PATTERNS, make_clip, make_pair
from support.program import BUILD, ROOT, Program, build_option, series_of

HAS_RUST = build_option("rust")
V1 = "vmaf_v1.0.16_3d0h"
IN_RUST = {**os.environ, "VMAF_FEATURE_IMPL": "rust"}


def needs_rust(test):
    return pytest.mark.full(pytest.mark.skipif(not HAS_RUST, reason="built without Rust")(test))


def extractors(log):
    assert {entry["backend"] for entry in log["feature_backends"]} == {"cpu"}
    return {entry["extractor"] for entry in log["feature_backends"]}


def parity(*arguments, program=BUILD / "vmaf"):
    command = [sys.executable, ROOT / "scripts/parity.py", "--vmaf", program, "--feature_impl=rust"]
    command = list(map(str, [*command, *arguments]))
    return subprocess.run(command, capture_output=True, text=True, check=False)


def outcome(vmaf, *job):
    """All that must not depend on the implementation."""
    done = vmaf.run(*job, "-q", "--backend=cpu", "--precision=max", "--json", "-o", "-")
    assert done.returncode in (0, 234, 255), done.stderr
    if done.returncode:
        return done.returncode, done.stderr
    log = json.loads(done.stdout)
    return series_of(log), log["warnings"]


def assert_same(vmaf, *job, threads=3):
    expected = outcome(vmaf, *job)
    assert outcome(vmaf, *job, "--feature_impl=rust", f"--threads={threads}") == expected, job
    return isinstance(expected[0], dict)


def assert_same_on_twins(vmaf, *job, threads):
    """Against C without threads, for a job that leaves no metric and no model to C."""
    job = [*job, "--backend=cpu", "--precision=max"]
    expected = vmaf.log(*job, "--threads=0")
    for count in threads:
        log = vmaf.log(*job, "--feature_impl=rust", f"--threads={count}")
        assert (series_of(log), log["warnings"]) == (series_of(expected), expected["warnings"])
        assert extractors(log) == {f"{name}_rust" for name in extractors(expected)}
        assert {model["prediction"] for model in log["provenance"]["models"]} == {"rust"}
    return expected


@pytest.mark.skipif(HAS_RUST, reason="built with Rust")
def test_a_build_without_rust_refuses_it(vmaf, pair):
    job = [*pair("natural_64x48"), "-n", "--feature=psnr"]
    runs = [
        vmaf.run(*job, flag)
        for flag in ("--feature_impl=rust", "--feature=psnr_rust", "--feature=tad")
    ]
    for done in [*runs, vmaf.run(*job, env=IN_RUST)]:
        assert done.returncode and "no Rust twins" in done.stderr


@needs_rust
def test_the_parity_command_passes(pair):
    for name in ("natural_480x400", "bands_417x323_10bit_444", "noise_70x50_12bit_422"):
        folder = pair(name)[1].parent / "for_parity"
        folder.mkdir(exist_ok=True)
        for path in pair(name)[1::2]:
            (folder / path.name).symlink_to(path)
    done = parity("--pairs", folder)
    assert done.returncode == 0 and "refused alike" in done.stdout, done.stdout + done.stderr


@needs_rust
@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        ("row['psnr_y'] = math.nextafter(row['psnr_y'], 0)", "1 values differ"),
        ("log['feature_backends'][0]['extractor'] = 'psnr'", "psnr, adm_rust ran in place"),
        ("sys.exit(3)", "exit status 3"),
    ],
)
def test_the_parity_command_finds_a_planted_fault(pair, tmp_path, fault, complaint):
    program = tmp_path / "vmaf"
    program.write_text(f"""#!{sys.executable}
import json, math, subprocess, sys
log = json.loads(subprocess.check_output([{str(BUILD / "vmaf")!r}, *sys.argv[1:]]))
if "--threads=4" in sys.argv:
    row = log["frames"][1]["metrics"]
    {fault}
print(json.dumps(log))
""")
    program.chmod(0o755)
    job = [*pair("natural_64x48"), "-n", "--feature=psnr", "--feature=adm"]
    done = parity("--", *job, program=program)
    assert done.returncode == 1 and complaint in done.stdout, done.stdout + done.stderr


# For each twin, values of its options that take other paths.
CHOICES = {
    "psnr": "enable_chroma=false enable_mse=true enable_apsnr=true reduced_hbd_peak=true "
    "min_sse=0.5,1e-20",
    "motion": "debug=true motion_five_frame_window=true motion_moving_average=true "
    "motion_blend_factor=0.3 motion_blend_offset=1 motion_fps_weight=0,0.8,2,5 "
    "motion_max_val=0,1.5,18,30 motion_force_zero=true,false,false",
    "adm": "debug=true adm_csf_mode=1,1,2,3 adm_csf_scale=0.002893,50 "
    "adm_csf_diag_scale=0.001586,0 "
    "adm_enhn_gain_limit=1,1.2,3 adm_noise_weight=0,0.02 adm_norm_view_dist=5,4.5 adm_min_val=0.9 "
    "adm_ref_display_height=2160,720 adm_skip_aim=true adm_skip_scale0=true adm_dlm_weight=0.7",
    "cambi": "full_ref=true topk=0.0001,0.05,1 cambi_topk=0.1 window_size=15,127,127 eotf=pq "
    "max_log_contrast=0,3,5 cambi_eotf=pq tvi_threshold=0.0001,0.01,1 cambi_max_val=0.5 "
    "cambi_vis_lum_threshold=0.06,2,300 enc_bitdepth=8,10 enc_width=217,200 enc_height=151 "
    "src_width=500,320 src_height=480,200",
    "speed_chroma": "speed_kernelscale=0.5,1.5,1.66667,3.71134 speed_max_val=2 "
    "speed_nn_floor=0.1,1 speed_prescale=0.5,0.6,0.9991,1.0009,1.3,2 speed_sigma_nn=0.19,2 "
    "speed_prescale_method=bilinear,bicubic,lanczos4 speed_weight_var_mode=1,2,3,4,5,6",
}
SIDES = {
    "psnr": (1, 40),
    "motion": (2, 40),
    "adm": (16, 150),
    "cambi": (20, 400),
    "speed_chroma": (230, 440),
}


@needs_rust
@pytest.mark.parametrize("seed", range(int(os.environ.get("VMAFX_PROPERTY_SEEDS", "2"))))
@pytest.mark.parametrize("name", CHOICES)
def test_options_sizes_and_depths(vmaf, pair, name, seed):
    draw = random.Random(f"{name} {seed}")
    choices = [word.split("=") for word in CHOICES[name].split()]
    scored = 0
    for _ in range(6):
        size = "x".join(str(draw.randint(*SIDES[name])) for _ in range(2))
        form = f"{draw.choice([8, 8, 9, 10, 12, 15, 16])}bit_{draw.choice([420, 422, 444, 444])}"
        frames = draw.randint(1, 8 if name in ("motion", "psnr") else 2)
        pattern = draw.choice([*PATTERNS, "natural", "bands" if name == "cambi" else "natural"])
        videos = pair(f"{pattern}_{size}_{form}_{frames}frames")
        for _ in range(4):
            options = [
                f"{k}={draw.choice(v.split(','))}" for k, v in choices if draw.random() < 0.4
            ]
            feature = f"--feature={name}" + ("=" + ":".join(options) if options else "")
            job = [*videos, "-n", feature, f"--subsample={draw.choice([1, 1, 3])}"]
            scored += assert_same(vmaf, *job, threads=draw.choice([0, 1, 4]))
    assert scored


@needs_rust
@pytest.mark.parametrize(
    "model",
    [
        "vmaf_v0.6.1:enable_transform",
        "vmaf_v0.6.1neg:disable_clip",
        "vmaf_b_v0.6.3",
        "vmaf_float_v0.6.1",
    ],
)
def test_every_kind_of_model(vmaf, pair, need_models, model):
    need_models(model)
    assert assert_same(vmaf, *pair("natural_96x64"), f"--model=version={model}")


@needs_rust
def test_an_hdr_model_with_a_second_viewing_distance(vmaf, pair, need_models):
    need_models("hdr_vmaf_v1.1.8_3d0h")
    flags = "--color_range tv --color_matrix bt2020nc --color_trc pq --color_primaries bt2020"
    model = "--model=hdr_vmaf_v1.1.8_3d0h:adm.adm_norm_view_dist_extra=5"
    assert assert_same(vmaf, *pair("natural_90x90_10bit_2frames"), model, *flags.split())


@needs_rust
@pytest.mark.parametrize(
    ("transfer", "models", "frames"),
    [("pq", "hdr_vmaf_v1.1.8_hfr_3d0h", 5), ("arib-std-b67", "v1 vmaf_v1.0.16_3d0h:name=sdr", 1)],
)
def test_hdr_models_run_wholly_on_twins(vmaf, pair, need_models, transfer, models, frames):
    need_models(f"hdr_vmaf_v1.1.8_3d0h {models}")
    job = [*pair(f"natural_216x216_10bit_{frames}frames"), f"--color_trc={transfer}"]
    job += ["--color_range=tv", "--color_matrix=bt2020nc", "--color_primaries=bt2020"]
    job += [f"--model={model}" for model in models.split()]
    log = assert_same_on_twins(vmaf, *job, threads=[2])
    assert log["provenance"]["models"][0]["version"].startswith("hdr_vmaf")


@needs_rust
@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")
def test_spans_give_the_doubles_of_one_pass_in_c(vmaf, need_models, tmp_path):
    """Only coded video is cut into spans, and only if it is long enough for several lanes."""
    need_models("vmaf_v1.0.16_hfr_3d0h")
    source = make_clip("natural", 0, 216, 160, frames=23).write(tmp_path / "source.y4m")
    videos = []
    for side, (quality, frames) in enumerate([(12, 600), (30, 600), (38, 437)]):
        videos += ["-d" if side else "-r", tmp_path / f"{side}.mp4"]
        flags = f"-frames {frames} -c:v libx264 -preset ultrafast -threads 1 -g 12 -crf {quality}"
        command = ["ffmpeg", "-v", "error", "-stream_loop", "-1", "-i", source, *flags.split()]
        subprocess.run([*command, videos[-1]], check=True, stdin=subprocess.DEVNULL)
    requests = ["--model=vmaf_v1.0.16_hfr_3d0h", "--feature=psnr=enable_apsnr=true"]
    log = assert_same_on_twins(vmaf, *videos[:4], *requests, threads=[2, 5])
    assert len(log["frames"]) == 600
    excerpt = ["--subsample=5", "--frames=31:567"]
    assert_same_on_twins(vmaf, *videos[:2], *videos[4:], *requests, *excerpt, threads=[3])


@needs_rust
def test_the_receipt_names_what_ran(vmaf, pair, need_models):
    need_models("vmaf_v0.6.1")
    job = pair("natural_96x64")
    by_variable = json.loads(vmaf.run(*job, "--json", "-o", "-", env=IN_RUST).stdout)
    for log in (vmaf.log(*job, "--feature_impl=rust"), by_variable):
        assert extractors(log) == {"adm_rust", "motion_rust", "vif"}
        assert log["provenance"]["models"][0]["prediction"] == "rust"

    log = vmaf.log(*job, "--feature=adm_rust", "--feature=motion_rust=motion_max_val=1")
    assert extractors(log) == {"adm_rust", "motion", "motion_rust", "vif"}
    assert "prediction" not in log["provenance"]["models"][0]
    assert "vif has no Rust twin" in vmaf.run(*job, "--feature=vif_rust").stderr


@needs_rust
def test_libvmafs_interface_chooses_twins(need_models, tmp_path):
    need_models(V1)
    client = Program(str(BUILD / "tests/rust/libvmaf_client"))

    def score(psnr, **options):
        done = client.run(V1, psnr, tmp_path / "log.json", **options)
        assert done.returncode == 0, done.stderr
        return done.stdout, extractors(json.loads((tmp_path / "log.json").read_text()))

    values, names = score("psnr")
    assert names == {"adm", "cambi", "motion", "psnr", "speed_chroma"}
    assert score("psnr", env=IN_RUST) == (values, {f"{name}_rust" for name in names})
    assert score("psnr_rust") == (values, names - {"psnr"} | {"psnr_rust"})


@needs_rust
def test_several_inputs_of_other_lengths_with_heat_maps(vmaf, tmp_path):
    videos = []
    for side, frames in enumerate((5, 5, 3)):
        make_clip("bands" if side == 1 else "natural", side, 330, 322, 10, frames=frames).write(
            tmp_path / f"{side}.y4m"
        )
        videos += ["-d" if side else "-r", tmp_path / f"{side}.y4m"]
    features = ["adm", "motion", "speed_chroma", "psnr=enable_apsnr=true"]

    def score(implementation):
        folder = tmp_path / implementation
        folder.mkdir()
        requests = [*features, f"cambi=window_size=127:heatmaps_path={folder}/maps"]
        job = [
            *videos,
            "-n",
            "--subsample=2",
            "--precision=max",
            f"--feature_impl={implementation}",
        ]
        done = vmaf.run(
            *job, *(f"--feature={f}" for f in requests), "--json", "-o", folder / "{}.json"
        )
        assert done.returncode == 0, done.stderr
        logs = [series_of(json.loads(path.read_text())) for path in sorted(folder.glob("*.json"))]
        return logs, {
            path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.gray")
        }

    logs, maps = score("c")
    assert len(logs) == 2 and len(maps) == 10 and any(map(any, maps.values()))
    assert score("rust") == (logs, maps)


@needs_rust
def test_an_unwritable_heat_map_is_an_error(vmaf, pair):
    job = pair("bands")
    done = vmaf.run(*job, "-n", f"--feature=cambi_rust=heatmaps_path={job[1]}/maps")
    assert done.returncode and "heat maps" in done.stderr


@needs_rust
@pytest.mark.parametrize("name", ["natural_33x17", "noise_64x48_10bit", "lines_8x8_16bit"])
def test_tad(vmaf, pair, name):
    reference, distorted = make_pair(name)
    frames = zip(reference.frames, distorted.frames, strict=True)
    sums = [int(np.abs(a[0].astype(np.int64) - b[0].astype(np.int64)).sum()) for a, b in frames]
    largest = reference.frames[0][0].size * (2**reference.depth - 1)
    log = vmaf.log(*pair(name), "-n", "--feature=tad", "--precision=max")
    assert series_of(log) == {"tad": [total / largest for total in sums], "tad_sad": sums}
    assert extractors(log) == {"tad_rust"}

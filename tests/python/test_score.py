import gc
import itertools
import os
import pathlib
import pickle
import re
import signal
import subprocess
import sys
import threading
import weakref

import numpy as np
import pytest
import vmafx
from support.clips import make_clip, make_pair
from support.results import frames_of, program_values, values_of

SMALL = "natural_96x64_6frames"


@pytest.fixture
def paths(write_pair):
    return write_pair(SMALL)


@pytest.fixture
def lumas():
    return [np.array([frame[0] for frame in frames_of(clip)]) for clip in make_pair(SMALL)]


@pytest.mark.parametrize(
    ("settings", "flags"),
    [
        ({}, ""),
        ({"subsample": 3, "threads": 0}, "--subsample 3"),
        ({"frames": (2, 5)}, "--frames 2:5"),
        (
            {"model": None, "features": "psnr=enable_apsnr=true"},
            "-n --feature psnr=enable_apsnr=true",
        ),
        ({"model": ["vmaf_v0.6.1", "vmaf_v0.6.1neg"]}, "-m vmaf_v0.6.1 -m vmaf_v0.6.1neg"),
        ({"model": "vmaf_v0.6.1:enable_transform=1"}, "-m vmaf_v0.6.1:enable_transform"),
        ({"model": "vmaf_b_v0.6.3"}, "-m vmaf_b_v0.6.3"),
        (
            {"model": r"version=vmaf_v0.6.1:name=a\:b:enable_transform:vif.vif_enhn_gain_limit=1"},
            r"-m version=vmaf_v0.6.1:name=a\:b:enable_transform:vif.vif_enhn_gain_limit=1",
        ),
    ],
)
def test_files_give_the_programs_doubles(vmaf, need_models, paths, settings, flags):
    need_models(flags)
    flags = flags.split()
    expected = program_values(vmaf, *paths, *flags)
    if "-n" in flags:
        expected = {name: expected[name] for name in expected if "psnr" in name}
    assert values_of(vmafx.score(*paths, **settings)) == expected


@pytest.mark.parametrize(
    "name", [SMALL, "natural_97x65_10bit", "noise_96x64_12bit_422", "noise_96x64_444"]
)
@pytest.mark.parametrize("threads", [0, 3])
def test_frames_score_as_files(write_pair, name, threads):
    clips = make_pair(name)
    settings = {"features": ["psnr", "ciede"], "threads": threads}
    result = vmafx.score(*map(frames_of, clips), depth=clips[0].depth, **settings)
    assert values_of(result) == values_of(vmafx.score(*write_pair(name), **settings))


@pytest.mark.parametrize("depth", [8, 10])
def test_nv12_and_p010(depth):
    videos = [frames_of(make_clip("natural", side, 96, 64, depth)) for side in (0, 1)]
    shift = -depth % 8
    woven = [[(y << shift, np.dstack([u, v]) << shift) for y, u, v in video] for video in videos]
    settings = {"depth": depth, "features": "psnr"}
    assert values_of(vmafx.score(*woven, **settings)) == values_of(vmafx.score(*videos, **settings))


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


@pytest.mark.parametrize(
    "present",
    [
        iter,
        np.asfortranarray,
        lambda video: np.pad(video, 3)[3:-3, 3:-3, 3:-3],
        lambda video: video[:, ::-1].copy()[:, ::-1],
        lambda video: map(OnlyDLPack, np.pad(video, 3)[3:-3, 3:-3, 3:-3]),
        lambda video: map(OnlyDLPack, np.asfortranarray(video)),
    ],
)
def test_any_memory_layout(paths, lumas, present):
    assert values_of(vmafx.score(*map(present, lumas))) == values_of(vmafx.score(*paths))


def test_a_ladder_raw_files_and_no_reference(tmp_path, paths):
    worse = make_clip("natural", 4, 96, 64, frames=6).write(tmp_path / "worse.yuv")
    raw = {"width": 96, "height": 64}
    results = vmafx.score(paths[0], [paths[1], worse], **raw)
    alone = [vmafx.score(paths[0], path, **raw) for path in (paths[1], worse)]
    assert list(map(values_of, results)) == list(map(values_of, alone))
    bands = make_clip("bands", 1)
    path = bands.write(tmp_path / "bands.y4m")
    expected = vmafx.score(path, path, model=None, features="cambi").mean
    assert vmafx.score(None, path, features="cambi").mean == expected > 0
    assert vmafx.score(None, frames_of(bands), features="cambi").mean == expected


def test_the_result(vmaf, paths, tmp_path):
    result = vmafx.score(*paths)
    log = vmaf.log("-r", paths[0], "-d", paths[1], "--precision=max", "--pool=median,stddev,perc5")
    pooled = log["pooled_metrics"]["vmaf"]
    assert {method: result.pool(method) for method in pooled} == pooled
    assert (result.mean, len(result), result.warnings) == (pooled["mean"], 6, [])
    assert result.receipt["provenance"] == log["provenance"]
    assert np.array_equal(result["VMAF_integer_feature_adm2_score"], result["integer_adm2"])
    result.save(tmp_path / "result.json")
    for copy in pickle.loads(pickle.dumps(result)), vmafx.Result.load(tmp_path / "result.json"):
        assert (values_of(copy), copy.receipt) == (values_of(result), result.receipt)
    with pytest.raises(vmafx.Error, match="did you mean 'median'"):
        result.pool("medain")
    with pytest.raises(vmafx.Error, match="no series 'vmfa'"):
        result["vmfa"]
    (tmp_path / "result.json").write_text('{"format_version": 2}')
    with pytest.raises(vmafx.Error, match="format version is 2"):
        vmafx.Result.load(tmp_path / "result.json")


def test_a_result_stored_in_format_1_opens_whole():
    result = vmafx.Result.load(pathlib.Path(__file__).with_name("result_format_1.json"))
    assert (result.frames.tolist(), len(result.names)) == ([0, 2], 18)
    assert result["vmaf"].tolist() == [80.83310666746998, 91.2501100277465]
    assert result["VMAF_integer_feature_motion2_score"].tolist() == [0, 8.853322347005209]
    assert (result.mean, result.notes) == (86.04160834760825, [])
    assert result.aggregates["apsnr_y"] == 39.63395214549804
    assert result.receipt["provenance"]["distorted"]["path"] == "dis.y4m"


@pytest.mark.full
def test_table_and_plot(paths):
    result = vmafx.score(*paths, subsample=3)
    table = result.table()
    assert table.index.tolist() == [0, 3]
    assert table.to_dict("list") == values_of(result)
    (line,) = result.plot().lines
    assert line.get_xydata().tolist() == [[0, result["vmaf"][0]], [3, result["vmaf"][1]]]


def test_unequal_lengths_warn(paths, lumas):
    make_pair(SMALL)[1][:4].write(paths[1])
    for videos in paths, (lumas[0], lumas[1][:4]):
        with pytest.warns(UserWarning, match=r"\[length\]"):
            result = vmafx.score(*videos)
        assert (len(result), [warning["code"] for warning in result.warnings]) == (4, ["length"])


GREY = np.zeros((64, 96), "u1")


@pytest.mark.parametrize(
    ("videos", "settings", "status", "message"),
    [
        (("absent.y4m", "absent.y4m"), {}, "input", "absent.y4m"),
        (("a\0b", "b"), {}, "usage", "null character"),
        (("a.y4m", GREY), {}, "usage", "both videos as paths"),
        ((GREY, GREY), {"model": "vmaf_v9"}, "name", "vmaf_v9"),
        ((GREY, GREY), {"features": "psnr=enable_chorma=false"}, "name", "enable_chroma"),
        ((GREY, GREY), {"threads": -1}, "usage", "threads must be"),
        ((GREY, GREY), {"memory": "2 gigs"}, "usage", "memory must be"),
        ((GREY, GREY), {"memory": -1}, "usage", "memory must be"),
        ((GREY, GREY), {"device": "cuda:0"}, "usage", "device must be"),
        ((GREY, GREY), {"device": []}, "usage", "device must be"),
        ((GREY, GREY), {"model": "vmaf_v0.6.1:nmae=x"}, "usage", "has the item"),
        ((None, GREY), {}, "usage", "nothing to measure"),
        ((None, GREY), {"features": "psnr"}, "usage", "no reference"),
        (([], []), {}, "frame", "no frame"),
        ((GREY, GREY[:48]), {}, "frame", "96x64.*96x48"),
        ((GREY / 255, GREY / 255), {}, "usage", "not float64"),
        ((GREY.astype(">u2"),) * 2, {"depth": 10}, "usage", "not >u2"),
        ((GREY.astype("u2"),) * 2, {}, "usage", "depth=10"),
        ((GREY.astype("u2") + 1024,) * 2, {"depth": 10}, "frame", "is 1024"),
        ((np.dstack([GREY] * 3),) * 2, {}, "usage", "RGB"),
        (([(GREY, GREY[:9], GREY[:9])],) * 2, {}, "usage", "not 4:2:0"),
        ((GREY[:8, :8],) * 2, {}, "frame", "8x8"),
    ],
)
def test_refusals(videos, settings, status, message):
    with pytest.raises(vmafx.Error, match=message) as raised:
        vmafx.score(*videos, **settings)
    assert pickle.loads(pickle.dumps(raised.value)).status == status


def test_a_misspelt_keyword(paths):
    with pytest.raises(TypeError, match="subsmaple"):
        vmafx.score(*paths, subsmaple=2)


@pytest.mark.parametrize("variable", ["VMAF_FORCE_BACKEND", "VMAF_BACKEND"])
def test_the_environment_names_the_back_end(paths, monkeypatch, variable):
    monkeypatch.setenv(variable, "nonesuch")
    with pytest.raises(vmafx.Error, match="nonesuch"):
        vmafx.score(*paths)
    assert vmafx.score(*paths, backend="cpu").receipt["backend_used"] == "cpu"


def test_scores_arrive_while_streaming(lumas):
    whole = vmafx.score(*lumas)["vmaf"].tolist()
    with vmafx.Scorer() as scorer:
        assert len(scorer.wait()) == 0
        for index, frames in enumerate(zip(*lumas, strict=True)):
            scorer.submit(*frames)
            assert len(scorer.wait()) == index
            if index >= 2:
                assert scorer.wait(first_frame=1)["vmaf"].tolist() == whole[1:index]
        assert scorer.finish()["vmaf"].tolist() == whole
    with pytest.raises(vmafx.Error, match="closed"):
        scorer.submit(GREY, GREY)


def test_frames_are_lent_and_then_let_go(lumas):
    """Each frame is wiped when it is dropped, so one that is dropped too soon moves the scores."""
    videos = [np.tile(video, (20, 1, 1)) for video in lumas]
    expected = values_of(vmafx.score(*videos))
    watched = []
    with vmafx.Scorer(threads=3, copy=False) as scorer:
        for index in range(120):
            frames = [video[index] for video in videos]
            for video, frame in zip(videos, frames, strict=True):
                watched.append(weakref.finalize(frame, video[index].fill, 0))
            scorer.submit(*frames)
        del frames, frame
        assert 2 <= sum(finalizer.alive for finalizer in watched) < 60
        assert values_of(scorer.finish()) == expected
    gc.collect()
    assert not any(finalizer.alive for finalizer in watched)


def refilling(video, buffers):
    """As a decoder does that has few buffers."""
    ring = [[np.empty_like(plane) for plane in video[0]] for _ in range(buffers)]
    for frame, planes in zip(video, itertools.cycle(ring)):
        for plane, samples in zip(planes, frame, strict=True):
            plane[:] = samples
        yield planes


@pytest.mark.parametrize("buffers", [1, 2])
@pytest.mark.parametrize("plane", [0, 2])
def test_refilled_buffers_get_the_right_score(buffers, plane):
    """Only two rows of one plane ever change."""
    videos = [frames_of(make_clip("natural", side, 96, 64, frames=1)) * 60 for side in (0, 1)]
    random = np.random.default_rng(0)
    for video, index in itertools.product(videos, range(60)):
        video[index] = [samples.copy() for samples in video[index]]
        video[index][plane][3:5, :48] = random.integers(16, 235, (2, 48))
    settings = {"features": "psnr", "threads": 2}
    expected = values_of(vmafx.score(*videos, **settings))
    decoders = [refilling(video, buffers) for video in videos]
    assert values_of(vmafx.score(*decoders, **settings)) == expected
    assert values_of(vmafx.score(videos[0], refilling(videos[1], buffers), **settings)) == expected
    with vmafx.Scorer(**settings) as scorer:
        for frames in zip(*(refilling(video, buffers) for video in videos), strict=True):
            scorer.submit(*frames)
        assert values_of(scorer.finish()) == expected


def test_frames_over_bytes_need_no_copy(lumas):
    with vmafx.Scorer(threads=2) as scorer:
        frame = np.frombuffer(lumas[0][0].tobytes(), "u1").reshape(64, 96)
        scorer.submit(frame, frame)
        frame = weakref.ref(frame)
        assert frame() is not None


def test_refilling_a_lent_buffer_is_refused(lumas):
    buffers = GREY.copy(), GREY.copy()
    with vmafx.Scorer(copy=False) as scorer, pytest.raises(vmafx.Error, match="copy=True"):
        for buffers[0][:], buffers[1][:] in zip(*lumas, strict=True):
            scorer.submit(*buffers)


def test_an_empty_selection_is_refused(paths):
    for settings in {"subsample": 7, "frames": (1, None)}, {"frames": (6, 9)}:
        with pytest.raises(vmafx.Error, match="no frame") as raised:
            vmafx.score(*paths, **settings)
        assert raised.value.status == "frame"
    with pytest.raises(vmafx.Error, match="no frame"):
        vmafx.score(np.zeros((0, 64, 96), "u1"), iter([]))


@pytest.mark.parametrize(
    ("settings", "config"),
    [
        ({}, (0, None, 0)),
        ({"device": 1, "memory": 3 << 30}, (1, None, 3 << 30)),
        ({"device": [1], "memory": "2G"}, (1, None, 2 << 30)),
        ({"device": (1, 0), "memory": "1.5gib"}, (0, b"1,0", 3 << 29)),
        ({"device": "0,1", "memory": "500MB"}, (0, b"0,1", 500_000_000)),
        ({"device": "all", "memory": None}, (0, b"all", 0)),
    ],
)
def test_devices_and_memory_reach_the_library(paths, monkeypatch, settings, config):
    expected = values_of(vmafx.score(*paths))
    create, seen = vmafx._library.library.vmafx_create, []

    def watch(handle, given, error):
        seen.append((given.device, given.devices, given.memory))
        return create(handle, given, error)

    monkeypatch.setattr(vmafx._library.library, "vmafx_create", watch)
    assert values_of(vmafx.score(*paths, backend="cpu", decoder="software", **settings)) == expected
    assert seen == [config]


def test_raw_grey_video(tmp_path, lumas):
    for name, video in zip("rd", lumas, strict=True):
        video.tofile(tmp_path / name)
    result = vmafx.score(tmp_path / "r", tmp_path / "d", width=96, height=64, chroma="400")
    assert values_of(result) == values_of(vmafx.score(*lumas))


def test_notes_are_kept_and_not_issued_as_warnings(paths, tmp_path, recwarn):
    result = vmafx.score(*paths, model="vmaf_v0.6.1:cambi.window_size=31")
    result.save(tmp_path / "result.json")
    assert "unused_option" in [note["code"] for note in result.notes]
    assert vmafx.Result.load(tmp_path / "result.json").notes == result.notes
    assert not recwarn


def test_other_threads_run_meanwhile(paths, tmp_path):
    """The library waits for a pipe that only a Python thread can fill."""
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Timer(0.2, pipe.write_bytes, [paths[1].read_bytes()])
    writer.start()
    reports = []
    result = vmafx.score(paths[0], pipe, progress=lambda *counts: reports.append(counts))
    assert (result.mean, reports[-1]) == (vmafx.score(*paths).mean, (6, 6))


def test_ctrl_c_stops_a_run(paths, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(KeyboardInterrupt):
        vmafx.score(paths[0], pipe, progress=lambda *_: signal.default_int_handler(2, None))


@pytest.mark.parametrize("threads", [0, 3])
def test_a_file_that_shrinks_is_an_error(tmp_path, paths, threads):
    path = tmp_path / "long.yuv"
    with open(path, "wb") as sparse:
        sparse.truncate(3000 * 640 * 360 * 3 // 2)

    def shrink(done, _total):
        if done and str(path) in pathlib.Path("/proc/self/maps").read_text():
            os.truncate(path, 0)

    with pytest.raises(vmafx.Error, match="shrank") as raised:
        vmafx.score(
            path, path, width=640, height=360, threads=threads, backend="cpu", progress=shrink
        )
    assert raised.value.status == "frame"
    assert vmafx.score(*paths).mean > 0


def test_other_bus_errors_still_end_the_process(tmp_path, paths):
    os.mkfifo(pipe := tmp_path / "pipe")
    code = """import mmap, resource, sys, vmafx
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
file = open(sys.argv[3], "r+b")
memory = mmap.mmap(file.fileno(), 0)
file.truncate(0)
vmafx.score(*sys.argv[1:3], progress=lambda *_: memory[0])"""
    done = subprocess.run([sys.executable, "-c", code, paths[0], pipe, paths[1]], timeout=60)
    assert done.returncode == -signal.SIGBUS


def test_scoring_files_imports_nothing_heavy(paths):
    code = "import sys, vmafx; vmafx.score(*sys.argv[1:]).mean; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, *paths], text=True).split()
    assert not {"numpy", "pandas", "matplotlib", "distributed", "sklearn", "mcp"} & set(loaded)


@pytest.mark.full
def test_a_network_without_a_reference(tmp_path, paths, lumas):
    import onnx

    graph = """<ir_version: 8, opset_import: ["": 17]>
    peak (float[1, 1, H, W] luma) => (float[1, 1, 1, 1] score) { score = GlobalMaxPool(luma) }"""
    onnx.save(onnx.parser.parse_model(graph), tmp_path / "peak.onnx")
    (tmp_path / "peak.json").write_text('{"name": "peak", "kind": "nr"}')
    for video in paths[1], lumas[1]:
        result = vmafx.score(None, video, tiny_model=tmp_path / "peak.onnx")
        assert result["peak"] == pytest.approx(lumas[1].max(axis=(1, 2)) / 255, rel=1e-6)
        assert result.mean == result.pool("mean", "peak")


def test_an_aggregate_of_the_series_name_stands_for_its_mean(paths):
    result = vmafx.score(*paths, model=None, features=["xpsnr", "ssimulacra2"])
    assert result.mean == result.aggregates["xpsnr_y"] < result.pool("mean")
    assert f"xpsnr_y {result.mean:f}" in repr(result)
    assert len(result["xpsnr_y"]) == len(result["ssimulacra2"]) == 6


def test_every_series_that_compares_knows_which_way_is_better(write_pair):
    """Worst frames, hulls and searches all go by this."""
    reference, distorted = write_pair("natural_10bit_2frames")
    names = [each["name"] for each in vmafx.describe("features")]
    compare = [name for name in names if not re.search("motion|moment|cambi", name)]
    features = [name + "=enable_mse=true" * (name == "psnr") for name in compare]
    perfect, worse = (
        result._series
        for result in vmafx.score(reference, [reference, distorted], model=None, features=features)
    )
    changes = {name: sum(worse[name].values) - sum(perfect[name].values) for name in worse}
    rises = {name: change > 0 for name, change in changes.items() if change}
    assert rises == {name: worse[name].lower_is_better for name in rises}
    assert {"aim", "mse_y", "ssimulacra2"} <= set(rises)

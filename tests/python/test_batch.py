import csv
import os
import re
import signal
import subprocess
import threading
import time
import warnings

import pytest
import vmafx
from support.clips import make_clip, make_pair
from support.results import values_of
from vmafx.__main__ import main
from vmafx._ranges import Pair

pytestmark = pytest.mark.full

CLIP = "natural_96x64_24frames"


@pytest.fixture
def manifest(tmp_path, write_pair):
    write_pair(CLIP)
    write_pair("noise_64x48_10bit_7frames", "b")
    path = tmp_path / "list.csv"
    path.write_text("Ref;Dis;note\na_ref.y4m;a_dis.y4m;=1+1\n\nb_ref.y4m;b_dis.y4m;-3\n")
    return path


@pytest.fixture
def scored(monkeypatch):
    """The ranges that were scored, without the probes."""
    ranges = []
    score = Pair.score

    def record(pair, frames, *rest):
        ranges.extend([frames] if rest else [])
        return score(pair, frames, *rest)

    monkeypatch.setattr(Pair, "score", record)
    return ranges


def assert_as_one_run(table, folder, **settings):
    for row in table.itertuples():
        assert row.error == ""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            whole = vmafx.score(folder / row.reference, folder / row.distorted, **settings)
        joined = vmafx.Result.load(row.result)
        as_columns = re.sub(r'(\w+)="(\w+)"', r"option.\1=\2", str(whole.warnings))
        assert (values_of(joined), str(joined.warnings)) == (values_of(whole), as_columns)
        assert joined.frames.tolist() == whole.frames.tolist()
        assert (row.frames, row.vmaf, row.vmaf_perc5) == (
            len(whole),
            whole.mean,
            whole.pool("perc5"),
        )


@pytest.mark.parametrize(
    ("settings", "tasks"),
    [
        ({}, 10),
        ({"subsample": 5, "threads": 8}, 7),
        ({"subsample": 30}, 2),
        ({"features": ["motion=motion_five_frame_window=true:motion_moving_average=true"]}, 10),
        ({"features": ["psnr=enable_apsnr=true"]}, 2),
        ({"align": "auto"}, 2),
    ],
)
def test_ranges_join_exactly(manifest, scored, settings, tasks):
    table = vmafx.batch(manifest, frames_per_task=3, **settings)
    assert_as_one_run(table, manifest.parent, **settings)
    assert len(scored) == tasks
    assert len(list((manifest.parent / "list_scores/results").iterdir())) == 2


def test_a_shorter_input_and_a_container(manifest, tmp_path):
    make_pair(CLIP)[1][:17].write(tmp_path / "short.y4m")
    # The sound outlasts the picture, so the container's duration promises too many frames.
    sound = ["-f", "lavfi", "-i", "sine=d=3"]
    for name, extra in ("a.mkv", []), ("b.mkv", sound):
        command = ["ffmpeg", "-v", "error", "-i", "short.y4m", *extra, "-c:v", "ffv1", name]
        subprocess.run(command, cwd=tmp_path, check=True)
    manifest.write_text("ref,dis\na_ref.y4m,short.y4m\na_ref.y4m,a.mkv\na_ref.y4m,b.mkv\n")
    table = vmafx.batch(manifest, frames_per_task=3)
    assert_as_one_run(table, tmp_path)
    assert table["warnings"].tolist() == ["length"] * 3


def encode(folder, name, *options):
    command = ["ffmpeg", "-v", "error", "-i", "a_dis.y4m", "-g", "5", *options, name]
    subprocess.run(command, cwd=folder, check=True)
    return folder / name


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", "-c:v libx264 -x264-params open-gop=1"),
        ("a.mov", "-c:v prores"),
        ("a.mkv", "-c:v libx264"),
        ("a.webm", "-c:v libvpx-vp9 -deadline realtime"),
        ("a.ts", "-c:v libx264"),
        ("a.mxf", "-c:v mpeg2video -bf 2 -q:v 2"),
    ],
)
def test_coded_files_are_split_unasked(manifest, tmp_path, scored, monkeypatch, name, options):
    monkeypatch.setattr(vmafx._ranges, "FRAMES_PER_TASK", 7)
    monkeypatch.setattr(vmafx._ranges, "SMALL_FILE", 0)
    encode(tmp_path, name, *options.split())
    manifest.write_text(f"ref,dis\na_ref.y4m,{name}\n")
    assert_as_one_run(vmafx.batch(manifest), tmp_path)
    assert len(scored) == 3


def test_a_damaged_stream_is_scored_in_one_piece(manifest, tmp_path, scored):
    path = encode(tmp_path, "a.ts", "-c:v", "libx264", "-crf", "10")
    stream = path.read_bytes()
    middle = len(stream) // 188 // 2 * 188
    path.write_bytes(stream[:middle] + stream[middle + 12 * 188 :])
    manifest.write_text("ref,dis\na_ref.y4m,a.ts\n")
    table = vmafx.batch(manifest, frames_per_task=6)
    assert_as_one_run(table, tmp_path)
    assert "damaged" in table["warnings"].iloc[0] and scored[-1] == (0, None)


def test_options_of_a_row_notes_and_names_on_a_terminal(manifest, tmp_path, capsys, monkeypatch):
    (tmp_path / "grey.yuv").write_bytes(bytes(96 * 64 * 2))
    manifest.write_text(
        "ref;dis;Pixel format;option.memory;option.device;option.decoder\n"
        "a_ref.y4m;a_dis.y4m\n"
        "grey.yuv;grey.yuv;gray;512 MiB;0, 1;Software\n"
        "b_ref.y4m;b_dis.y4m;;plenty\n"
        "b_ref.y4m;\x1b[2Jabsent.y4m\n"
    )
    score, seen = Pair.score, {}

    def record(pair, *rest):
        seen[pair.distorted[-8:]] = [pair.settings[key] for key in ("memory", "device", "decoder")]
        result = score(pair, *rest)
        result.receipt["notes"] = [{"code": "viewing", "message": "a small picture"}]
        return result

    monkeypatch.setattr(Pair, "score", record)
    flags = "--width 96 --height 64 --threads 8 --memory 2G --device all --decoder auto"
    assert main(["batch", str(manifest), "--backend=cpu", *flags.split()]) == 2
    assert seen == {"_dis.y4m": [1 << 30, "all", "auto"], "grey.yuv": [1 << 28, "0,1", "software"]}
    said = capsys.readouterr().err
    assert "line 3: note [viewing]: a small picture" in said and "line 4: memory must be" in said
    assert r"\x1b[2Jabsent.y4m" in said and "\x1b[2J" not in said


@pytest.mark.parametrize("fault", ["none", "damaged", "lost frame", "not seekable"])
def test_ranges_that_cannot_be_trusted_are_not_joined(manifest, scored, monkeypatch, fault):
    manifest.write_text("ref,dis\na_ref.y4m,a_dis.y4m\n")
    score = Pair.score

    def spoil(pair, frames, *rest):
        result = score(pair, frames, *rest)
        result.receipt["notes"] = [{"code": "late", "message": f"{frames[0]}"}] if frames[0] else []
        result.receipt["provenance"]["distorted"]["seekable"] = fault != "not seekable"
        if frames == (8, 16) and fault == "damaged":
            result.receipt["warnings"].append({"code": "damaged", "message": ""})
        if frames == (8, 16) and fault == "lost frame":
            result._frames.pop()
        return result

    monkeypatch.setattr(Pair, "score", spoil)
    table = vmafx.batch(manifest, frames_per_task=8)
    assert_as_one_run(table, manifest.parent)
    ranges = [] if fault == "not seekable" else [(0, 8), (8, 16), (16, None)]
    assert scored == ranges + ([] if fault == "none" else [(0, None)])
    notes = vmafx.Result.load(table["result"].iloc[0]).notes
    assert notes == ([{"code": "late", "message": "8"}] if fault == "none" else [])
    assert len(os.listdir(manifest.parent / "list_scores/results")) == 1


def test_a_rerun_does_only_what_has_changed(manifest, tmp_path, scored):
    def tasks(**settings):
        scored.clear()
        table = vmafx.batch(manifest, **settings)
        assert_as_one_run(table, tmp_path, **settings)
        return len(scored)

    assert [tasks(), tasks(), tasks(threads=1), tasks(subsample=3), tasks()] == [2, 0, 0, 2, 0]
    make_clip("natural", 3, 96, 64, frames=24).write(tmp_path / "a_dis.y4m")
    assert tasks() == 1
    assert tasks(memory="1G", decoder="software", device=[0, 1], backend="cpu") == 0
    with open(vmafx.batch(manifest)["result"].iloc[0], "w") as damaged:
        damaged.write('{"format_version": 1, "fra')
    assert tasks() == 1


def test_an_interrupted_video_resumes(manifest, scored, monkeypatch):
    save = vmafx.Result.save

    def save_three(result, path):
        if len(os.listdir(os.path.dirname(path))) == 3:
            raise KeyboardInterrupt
        save(result, path)

    with monkeypatch.context() as patch:
        patch.setattr(vmafx.Result, "save", save_three)
        assert main(["batch", str(manifest), "--frames-per-task", "3"]) == 130
    scored.clear()
    assert_as_one_run(vmafx.batch(manifest, frames_per_task=3), manifest.parent)
    assert len(scored) == 7


def test_a_bad_file_fails_its_own_row(manifest, tmp_path, capsys):
    (tmp_path / "cut.y4m").write_bytes((tmp_path / "a_dis.y4m").read_bytes()[:100_000])
    with manifest.open("a") as file:
        file.write("a_ref.y4m;cut.y4m\na_ref.y4m;absent.y4m\n;a_dis.y4m\na_ref.y4m;list.csv\n")
    assert main(["batch", str(manifest), "-o", str(tmp_path / "out"), "--frames-per-task=3"]) == 2
    output = capsys.readouterr()
    assert "2 of 6 rows scored" in output.out
    assert "100%" in output.err and "line 6: cannot read" in output.err
    with open(tmp_path / "out/summary.csv") as file:
        rows = list(csv.DictReader(file))
    assert [row["note"] for row in rows[:2]] == ["'=1+1", "-3"]
    assert (
        float(rows[0]["vmaf"]) == vmafx.score(tmp_path / "a_ref.y4m", tmp_path / "a_dis.y4m").mean
    )
    for row, cause in zip(rows[2:], ["cut.y4m", "absent.y4m", "empty", "list.csv"], strict=True):
        assert cause in row["error"] and row["vmaf"] == ""


def test_bad_settings_stop_it_before_any_work(manifest, capsys):
    assert main(["batch", str(manifest), "--feature", "psrn"]) == 1
    assert "psnr" in capsys.readouterr().err
    with pytest.raises(vmafx.Error, match="overwrite"):
        vmafx.batch(manifest, features=f"cambi=heatmaps_path={manifest.parent}")
    assert not (manifest.parent / "list_scores").exists()


@pytest.fixture
def cluster():
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as running:
        yield running


def test_a_dask_worker_is_killed_mid_run(manifest, tmp_path, write_pair, cluster):
    write_pair("natural_96x64_150frames")
    results = tmp_path / "list_scores/results"
    killed = []

    def kill_a_busy_worker():
        deadline = time.monotonic() + 120
        while not killed and time.monotonic() < deadline:
            time.sleep(0.002)
            for nanny in cluster.workers.values():
                state = cluster.scheduler.workers[nanny.worker_address]
                if not killed and any(results.glob("*")) and len(state.processing) > 1:
                    killed.append(nanny.worker_address)
                    os.kill(nanny.pid, signal.SIGKILL)

    killer = threading.Thread(target=kill_a_busy_worker)
    killer.start()
    table = vmafx.batch(manifest, scheduler=cluster.scheduler_address, frames_per_task=2)
    killer.join()
    removals = [event for _, event in cluster.scheduler.get_events(killed[0])]
    assert any(event.get("processing-tasks") for event in removals)
    assert len(vmafx.Result.load(table["result"].iloc[0]).receipt["ranges"]) == 75
    assert_as_one_run(table, tmp_path)

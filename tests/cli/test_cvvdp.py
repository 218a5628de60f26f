"""ColorVideoVDP: what it needs to be told, and that no way of dividing the work moves a score."""

import math

import pytest
from support.clips import make_clip
from support.program import series_of

JOB = "-r ref.y4m -d dis.y4m -n --feature cvvdp"


@pytest.fixture(autouse=True)
def needs_data(need_models):
    need_models("cvvdp")


def joined(jods):
    """The manual's way from the scores of equal stretches to the score of them all."""
    root = math.sqrt(1e-5)
    distortions = [((10 - jod) / 0.0439569391310215) ** (1 / 0.9302042722702026) for jod in jods]
    mean = sum(q * (q + 2 * root) for q in distortions) / len(jods)
    return 10 - 0.0439569391310215 * (math.sqrt(mean + 1e-5) - root) ** 0.9302042722702026


def write_pair(desk, pattern, frames, *size):
    for side, name in enumerate(("ref.y4m", "dis.y4m")):
        make_clip(pattern, side, *size, frames=frames).write(desk / name)


@pytest.mark.parametrize(
    "flags", ["--frames 21:40", "--frames 0:1", "--subsample 3", "--subsample 20 --frames 3:45"]
)
def test_a_part_has_the_whole_runs_values_and_its_own_aggregate(desk, flags):
    write_pair(desk, "noise", 45, 48, 32)
    whole = desk.log(JOB)["frames"]
    part = desk.log(f"{JOB} {flags}")
    assert part["frames"] == [whole[frame["frameNum"]] for frame in part["frames"]]
    expected = joined(series_of(part)["cvvdp"])
    assert part["aggregate_metrics"]["cvvdp"] == pytest.approx(expected, abs=1e-12)


def test_threads_tiles_and_memory_change_no_bit(desk):
    write_pair(desk, "noise", 19, 400, 264)
    alone = desk.scores(f"{JOB} --threads 0")
    for flags in ("--threads 1", "--threads 5", "--threads 2 --memory 36M", "--memory 16M"):
        assert desk.scores(f"{JOB} {flags}") == alone, flags


def test_the_window_counts_against_the_memory_cap(desk):
    write_pair(desk, "flat", 2, 400, 264)
    desk.run(f"{JOB}=fps=8 --memory 16M")
    desk.refused(f"{JOB}=fps=240 --memory 16M", 255, "memory cap")


def test_spans_join(studio):
    make_clip("noise", 0, 32, 24, frames=600).write(studio / "long.y4m")
    for name, quality in (("master.mp4", 12), ("b.mp4", 35)):
        studio.ffmpeg(f"-i long.y4m -c:v libx264 -preset veryfast -g 12 -crf {quality} {name}")
    job = "-r master.mp4 -d b.mp4 -n --feature cvvdp=fps=12"
    assert studio.scores(f"{job} --threads 3") == studio.scores(f"{job} --threads 0")


def test_one_frame_is_an_image_but_one_of_many_is_video(desk):
    image = desk.scores(f"{JOB} --frame_cnt 1")
    video = desk.scores(f"{JOB} --frames 0:1")
    assert image["cvvdp"] == image["cvvdp.aggregate"]
    assert video["cvvdp"] == video["cvvdp.aggregate"] == desk.scores(JOB)["cvvdp"][:1]
    assert video["cvvdp"][0] < image["cvvdp"][0] < 10


def test_raw_video_needs_its_rate_and_a_raw_image_does_not(desk, clips):
    for clip, name in zip(clips, ("ref", "dis"), strict=True):
        clip.write(desk / f"{name}.yuv")
        clip[:1].write(desk / f"{name}_1.yuv")
    raw = "-w 96 -h 64 -p 420 -b 8 -n --feature cvvdp"
    desk.refused(f"-r ref.yuv -d dis.yuv {raw}", 255, "frame rate", "--rate")
    desk.refused(f"-r ref.yuv -d dis.yuv {raw} --frames 11:12", 255, "--rate")
    assert desk.scores(f"-r ref.yuv -d dis.yuv {raw} --rate 25") == desk.scores(JOB)
    assert desk.scores(f"-r ref.yuv -d dis.yuv {raw}=fps=25") == desk.scores(JOB)
    assert desk.scores(f"-r ref_1.yuv -d dis_1.yuv {raw}") == desk.scores(f"{JOB} --frame_cnt 1")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("display=standard_8k", ["is unknown", "standard_4k", "lg_oled_2026_hdr_pq"]),
        ("display=standard_hdr_linear", ["floating-point", "standard_hdr_pq"]),
        ("fps=1001", ["1000"]),
    ],
)
def test_a_bad_option_is_refused_with_what_would_do(desk, options, words):
    done = desk.program.run(*f"{JOB}={options}".split(), cwd=desk.folder)
    assert done.returncode != 0
    assert all(word in done.stderr for word in words), done.stderr


def test_the_display_follows_the_transfer_and_a_misfit_is_told(desk):
    def facts(flags):
        return desk.log(f"{JOB}{flags}")["provenance"]["light"]["cvvdp"]

    usual = facts("")
    assert (usual["display"], usual["frame_rate"]) == ("standard_4k", 25)
    assert usual["pixels_per_degree"] == pytest.approx(75.402449)
    assert usual["reference"]["color_matrix"] == "bt709"
    assert facts("=display=standard_hmd")["pixels_per_degree"] == pytest.approx(13.153263)
    assert facts(" --color_trc pq")["display"] == "standard_hdr_pq"
    assert "model_fit" not in desk.warnings(f"{JOB} --color_trc pq")
    warning = desk.warnings(f"{JOB}=display=standard_fhd --color_trc pq")["model_fit"]
    assert "display=standard_hdr_pq" in warning

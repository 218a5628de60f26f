"""The choice of decoders, on a mock card that runs kernels and decodes every picture to grey."""

import json
import os

import pytest
from support.program import BUILD, HAS_CUDA, series_of

CARD = BUILD / "tests/media/card"
X264 = "-c:v libx264 -preset veryfast -qp 1 -g 12 -sc_threshold 0"
GREY = "-vf lutyuv=y=128:u=128:v=128"
REQUESTS = "-n --feature psnr --feature motion --threads 2 --precision max"

pytestmark = [pytest.mark.posix, pytest.mark.skipif(not HAS_CUDA, reason="this build lacks CUDA")]


def on_card(studio, line, status=0, fault=""):
    variables = {"LD_LIBRARY_PATH": f"{CARD / 'computing'}:{CARD}", "CARD_FAULT": fault}
    done = studio.run(f"{line} --backend cuda -o gpu.json", status, env=os.environ | variables)
    return done.stderr if status else json.loads((studio / "gpu.json").read_text())


def make(studio, flags=""):
    studio.ffmpeg(f"-stream_loop 7 -i ref.y4m a.y4m {flags} {X264} b.mp4")
    return f"-r a.y4m -d b.mp4 {REQUESTS} --align off"


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", ""),
        ("-s 48x32", ""),
        ("-s 48x32", "--color match --color_range_dist full"),
        ("", "--color match --color_range_ref full --color_trc_ref linear"),
        ("", "--color match --color_trc_ref bt709 --color_trc_dist gamma28"),
    ],
)
def test_frames_from_the_card_score_as_software_s(studio, flags, options):
    line = make(studio, f"{GREY} {flags}") + f" {options}"
    log = on_card(studio, f"{line} --decoder hardware")
    assert log["provenance"]["distorted"]["decoder"] == "hardware"
    assert series_of(log) == studio.scores(f"{line} --backend cpu")


@pytest.mark.parametrize(
    ("flags", "fault", "cause"), [("", "", "differ"), (GREY, "late", "refuses")]
)
def test_a_faulty_card_never_gives_a_score(studio, flags, fault, cause):
    line = make(studio, flags)
    assert cause in on_card(studio, f"{line} --decoder hardware", 100, fault)


@pytest.mark.parametrize(
    ("flags", "fault", "cause"), [("", "", "differ"), (GREY, "late", "refuses")]
)
def test_auto_goes_on_in_software_with_a_note(studio, flags, fault, cause):
    studio.ffmpeg(f"-stream_loop 7 -i ref.y4m {flags} {X264} a.h264")
    line = f"-r a.h264 -d a.h264 {REQUESTS}"  # of unknown length, so it may repay the card
    log = on_card(studio, line, fault=fault)
    assert series_of(log) == studio.scores(f"{line} --backend cpu")
    assert any(note["code"] == "decoder" and cause in note["message"] for note in log["notes"])


def test_an_hdr_model_reads_frames_from_the_card(studio, need_models):
    need_models("hdr_vmaf_v1.1.8_3d0h")
    line = make(studio, f"{GREY} -s 48x32").replace("-n ", "-m hdr_vmaf_v1.1.8_3d0h --frame_cnt 1 ")
    line += " --color_matrix bt2020nc --color_trc pq --color_primaries bt2020"
    log = on_card(studio, f"{line} --decoder hardware")
    assert log["provenance"]["distorted"]["decoder"] == "hardware"
    assert series_of(log) == studio.scores(f"{line} --backend cpu")

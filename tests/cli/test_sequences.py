"""Numbered pictures score as the same pictures in one file."""

import resource
import shutil

import pytest


def make(studio, pattern="s/%04d.png", pixels="rgb24", first=7):
    (studio / "s").mkdir()
    studio.derive(f"-pix_fmt {pixels} -start_number {first}", pattern)
    studio.ffmpeg(f"-start_number {first} -i {pattern} -c:v rawvideo whole.nut")
    return f"-r ref.y4m -d {pattern}"


@pytest.mark.parametrize(
    ("pattern", "pixels"),
    [("s/%04d.png", "rgb24"), ("s/a%%_%d.dpx", "gbrp10le"), ("s/%02d.tif", "gray")],
)
def test_it_starts_at_the_lowest_number(studio, pattern, pixels):
    pair = make(studio, pattern, pixels)
    (studio / "s/00003.png").write_text("of another sequence")
    expected = studio.scores("-r ref.y4m -d whole.nut")
    assert len(expected["vmaf"]) == 12
    assert studio.scores(pair) == studio.scores(f"{pair} --threads 4") == expected


def test_ranges_and_stills_read_only_their_files(studio):
    pair = make(studio)
    expected = studio.scores("-r ref.y4m -d whole.nut --frames 8:11")
    studio.run(f"{pair} --report report.html")
    assert "data:image/png" in (studio / "report.html").read_text()
    (studio / "s/0009.png").write_text("no picture")
    assert studio.scores(f"{pair} --frames 8:11") == expected
    studio.refused(pair, 255, "s/0009.png")


def test_faults_are_named(studio):
    pair = make(studio)
    studio.ffmpeg("-i dis.y4m -frames:v 1 -s 64x64 s/0012.png")
    studio.refused(pair, 234, "s/0012.png", "64x64")
    (studio / "s/0012.png").unlink()
    studio.refused(pair, 255, "gap", "s/0012.png")
    studio.refused("-r ref.y4m -d s/%05d.png", 255, "No such file", "s/00001.png")
    shutil.copy(studio / "dis.y4m", studio / "s/1.y4m")
    studio.refused("-r ref.y4m -d s/%d.y4m", 234, "several frames")


@pytest.mark.posix
def test_many_files_need_few_descriptors(studio):
    studio.ffmpeg("-f lavfi -i testsrc=s=64x64 -frames:v 150 %03d.png")
    scores = studio.scores(
        "-r %03d.png -d %03d.png --threads 4",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)),
    )
    assert len(scores["vmaf"]) == 150

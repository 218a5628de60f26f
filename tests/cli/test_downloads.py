"""What a download must do with nothing else installed. VMAFX_PROGRAM names its program."""

import json

import pytest

PSNR = "-n --feature psnr"


def test_a_ladder_with_a_report_in_a_folder_of_any_name(studio):
    folder = "é映 😀"
    (studio / folder).mkdir()
    for crf in 20, 40:
        studio.derive(f"-c:v libx264 -crf {crf}", f"'{folder}/{crf}映.mp4'")
    rungs = f"'{folder}/20映.mp4' '{folder}/40映.mp4'"
    for _ in "new", "replaced":
        studio.run(f"-r ref.y4m -d {rungs} -o '{folder}/{{}}.json' --report '{folder}/é.html'")
    logs = [json.loads((studio / folder / f"{crf}映.json").read_bytes()) for crf in (20, 40)]
    assert logs[0]["pooled_metrics"]["vmaf"]["mean"] > logs[1]["pooled_metrics"]["vmaf"]["mean"]
    page = (studio / folder / "é.html").read_text(encoding="utf-8")
    assert "40映" in page and "data:image/png" in page
    assert len(list((studio / folder).iterdir())) == 5


@pytest.mark.parametrize(
    ("flags", "name"),
    [
        ("-c:v libx264 -qp 0", "b.mp4"),
        ("-c:v libaom-av1 -cpu-used 8 -aom-params lossless=1", "b.mkv"),
        ("-c:v libx264 -qp 0 -g 6 -hls_time 0.2 -hls_playlist_type vod", "b.m3u8"),
        ("-c:v libx264 -qp 0 -g 6 -seg_duration 0.2", "b.mpd"),
    ],
)
def test_files_playlists_and_urls(studio, store, flags, name):
    studio.derive(flags, name)
    expected = studio.scores(f"-r ref.y4m -d dis.y4m {PSNR}")
    assert studio.scores(f"-r ref.y4m -d {name} {PSNR}") == expected
    assert studio.scores(f"-r ref.y4m -d {store.url}/{name} {PSNR}") == expected


def test_a_png_and_a_filter(studio):
    studio.derive("-frames:v 1 -pix_fmt gray", "a.png")
    studio.ffmpeg("-i a.png -vf vflip b.png")
    assert studio.scores(f"-r a.png -d b.png {PSNR}")["psnr_y"] < [40]
    assert studio.scores(f"-r a.png -d b.png --ref_filter vflip {PSNR}")["psnr_y"] == [60]

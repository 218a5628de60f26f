"""Playlists, sequences and URLs through the program, Python and manifests."""

import json
import shlex
import shutil
import subprocess

import pytest
import vmafx
from support.server import Store
from vmafx._files import describe_files
from vmafx._sources import without_secrets

H264 = "-c:v libx264 -preset ultrafast -r 25"


@pytest.fixture
def folder(write_pair, tmp_path, need_module):
    need_module("ffmpeg")
    if not shutil.which("ffmpeg"):
        pytest.skip("ffmpeg is not installed")
    write_pair("natural_96x64_12frames")
    for line in (
        f"-i a_ref.y4m {H264} -crf 20 0.mp4 {H264} -crf 36 1.mp4 -pix_fmt gray f%03d.png",
        "-i 0.mp4 -i 1.mp4 -map 0 -map 1 -c copy -b:v:0 200k -b:v:1 50k -f hls -hls_list_size 0 "
        "-var_stream_map 'v:0 v:1' -master_pl_name all.m3u8 v%v.m3u8",
    ):
        subprocess.run(["ffmpeg", "-v", "error", *shlex.split(line)], cwd=tmp_path, check=True)
    return tmp_path


@pytest.fixture
def means(folder):
    results = vmafx.score(folder / "a_ref.y4m", [folder / "0.mp4", folder / "1.mp4"])
    return [result.mean for result in results]


def batch_of(folder, *rows):
    lines = ["reference,distorted,option.dist_stream", *(f"a_ref.y4m,{row}" for row in rows)]
    (folder / "m.csv").write_text("\n".join(lines))
    return vmafx.batch(folder / "m.csv", progress=False)


def test_each_rendition_is_an_input(vmaf, folder, means):
    line = "-r a_ref.y4m -d all.m3u8 -o {}.json --summary s.json --precision max"
    assert vmaf.run(*line.split(), cwd=folder).returncode == 0
    rows = json.loads((folder / "s.json").read_text())
    assert [(row["file"][:10], row["mean"]) for row in rows] == [
        (f"all.m3u8#{number}", mean) for number, mean in enumerate(means)
    ]
    assert len(list(folder.glob("all_[01]-*.json"))) == 2
    pair = folder / "a_ref.y4m", folder / "all.m3u8"
    assert [result.mean for result in vmafx.score(*pair)] == means
    assert vmafx.score(*pair, dist_stream=1).mean == means[1]
    table = batch_of(folder, "all.m3u8,1", "all.m3u8,")
    assert table["vmaf"].iloc[0] == means[1]
    assert "option.dist_stream from 0 to 1" in table["error"].iloc[1]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_changed_sequence_or_playlist_is_scored_again(folder):
    rows = "f%03d.png,", "v0.m3u8,"
    before = list(batch_of(folder, *rows)["vmaf"])
    shutil.copy(folder / "f001.png", folder / "f007.png")
    shutil.copy(folder / "v10.ts", folder / "v00.ts")
    after = list(batch_of(folder, *rows)["vmaf"])
    assert all(new < old for new, old in zip(after, before, strict=True))


def test_no_output_holds_the_secrets_of_a_url(vmaf, folder, means):
    with Store(folder) as store:
        url = store.url.replace("//", "//me:hush@") + "/{}?key=hush/x.y"
        inputs = ["-r", url.format("a_ref.y4m"), "-d", url.format("0.mp4"), url.format("all.m3u8")]
        outputs = "-o {}.json --summary s.csv --report r.html --min_score 101"
        done = vmaf.run(*inputs, *outputs.split(), cwd=folder)
        assert done.returncode == 4, done.stderr
        table = batch_of(folder, url.format("1.mp4") + ",", url.format("missing.mp4") + ",")
    assert table["vmaf"].iloc[0] == means[1]
    assert (folder / "0.json").exists()
    written = [path for path in folder.rglob("*") if path.is_file() and path.name != "m.csv"]
    assert [path for path in written if b"hush" in path.read_bytes() + bytes(path)] == []
    assert "hush" not in done.stdout + done.stderr + table.to_csv()


def test_plain_files_refuses_all_three(folder, monkeypatch):
    def describe_plain_files(*arguments):
        files = describe_files(*arguments)
        files.plain_files = True
        return files

    monkeypatch.setattr(vmafx._files, "describe_files", describe_plain_files)
    with Store(folder) as store:
        for name in (folder / "v0.m3u8", folder / "f%03d.png", f"{store.url}/0.mp4"):
            with pytest.raises(vmafx.Error, match="only plain files"):
                vmafx.score(name, folder / "0.mp4")
        assert not store.requests


def test_a_link_in_a_column_of_the_user_is_carried_whole(write_pair, tmp_path):
    write_pair("natural_96x64_12frames")
    link = "https://example.invalid/watch?v=abc"
    (tmp_path / "m.csv").write_text(f"reference,distorted,page\na_ref.y4m,a_dis.y4m,{link}\n")
    assert list(vmafx.batch(tmp_path / "m.csv", progress=False)["page"]) == [link]


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("https://me:hu/sh@host/a.mp4", "https://host/a.mp4"),
        ("https://me:hu?s#h@host:81/a.mp4?key=hush", "https://host:81/a.mp4"),
        ("ftp://me:hu@sh@host/a.mp4", "ftp://host/a.mp4"),
        ("https://host:81/a@2x.mp4", "https://host:81/a@2x.mp4"),
        ("https://[::1]/a@2x.mp4", "https://[::1]/a@2x.mp4"),
        ("me:you@home/a?.mp4", "me:you@home/a?.mp4"),
    ],
)
def test_a_password_is_hidden_whatever_it_holds(name, shown):
    assert without_secrets(name) == shown

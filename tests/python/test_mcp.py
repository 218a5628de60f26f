"""The server as a process, through the SDK's client."""

import base64
import io
import json
import os
import sys
import time

import numpy as np
import pytest
import vmafx
from support.clips import make_clip

pytestmark = pytest.mark.full

PAIR = {"reference": "ref.y4m", "distorted": "dis.y4m"}
BAD_FRAME = 7


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    outside = tmp_path_factory.mktemp("mcp")
    (inside := outside / "videos").mkdir()
    (outside / "videos2").mkdir()
    clips = [make_clip("natural", side, 96, 64, frames=12) for side in (0, 1, 20)]
    clips[1].frames[BAD_FRAME] = clips[2].frames[BAD_FRAME]
    for clip, name in zip(clips, ["ref", "dis", "low"], strict=True):
        clip.write(inside / f"{name}.y4m")
    clips[1].write(outside / "secret.y4m")
    clips[1].write(outside / "videos2/secret.y4m")
    links = {"out.y4m": "../secret.y4m", "up": "..", "in.y4m": "dis.y4m", "loop": "loop"}
    for name, target in links.items():
        (inside / name).symlink_to(target)
    os.mkfifo(inside / "pipe")
    (inside / "list.txt").write_text("ffconcat version 1.0\nfile out.y4m\n")
    (inside / "list.m3u8").write_text("#EXTM3U\n#EXTINF:1,\nout.y4m\n#EXT-X-ENDLIST\n")
    options = r'[{"heatmaps\u005fpath": "maps"}]'
    (inside / "writer.json").write_text(f'{{"model_dict": {{"feature_opts_dicts": {options}}}}}')
    return inside


class Session:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def call(self, tool, progress=None, **arguments):
        return self.portal.call(self.client.call_tool, tool, arguments, 120, progress)

    def facts(self, tool, **arguments):
        reply = self.call(tool, **arguments)
        assert not reply.is_error, reply.content
        assert json.loads(reply.content[0].text) == reply.structured_content
        assert len(reply.content[0].text) < 6000
        return reply.structured_content


@pytest.fixture(scope="module", params=["auto", "legacy"])
def server(folder, request):
    """With the current protocol, and with the handshake that older clients use."""
    from anyio.from_thread import start_blocking_portal
    from mcp import Client, StdioServerParameters

    arguments = ["-m", "vmafx", "mcp", str(folder)]
    command = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(command, mode=request.param)) as client,
    ):
        yield Session(portal, client)


def test_an_hdr_model(server, folder, need_models):
    need_models(model := "hdr_vmaf_v1.1.8_3d0h")
    colours = {"color_matrix": "bt2020nc", "color_trc": "pq", "color_primaries": "bt2020"}
    refusal = server.call("score", **PAIR, options={"model": model})
    assert refusal.is_error and '"color_trc_ref"' in refusal.content[0].text
    options = {"color_range": "tv", "frame_cnt": 1, **colours}
    facts = server.facts("score", **PAIR, options=options)
    expected = vmafx.score(folder / "ref.y4m", folder / "dis.y4m", **options)
    assert (facts["model_used"], facts["vmaf"]["mean"]) == (model, round(expected.mean, 6))


@pytest.mark.parametrize("feature", ["cvvdp", "butteraugli"])
def test_without_a_model_the_first_feature_ranks(server, folder, need_models, feature):
    need_models(feature)
    options = {"model": "none", "features": [feature]}
    names = ["low.y4m", "dis.y4m"]
    facts = server.facts("compare", reference="ref.y4m", encodes=names, options=options)
    assert [encode["file"] for encode in facts["encodes"]] == ["dis.y4m", "low.y4m"]
    alone = vmafx.score(folder / "ref.y4m", folder / "dis.y4m", model=None, features=feature)
    best = facts["encodes"][0]
    assert (best[alone.names[0]]["mean"], best["model_used"]) == (round(alone.mean, 6), None)
    worst = server.call("worst_frames", **PAIR, count=1, options=options).content[0].text
    assert 0 <= json.loads(worst)["frame"] - BAD_FRAME <= (4 if feature == "cvvdp" else 0)


def test_listings(server):
    tools = server.portal.call(server.client.list_tools).tools
    assert len(tools) == 8 and all(t.description and t.annotations.read_only_hint for t in tools)
    assert "vmaf_v0.6.1" in server.facts("list_models")["models"]
    assert "cambi" in server.facts("list_metrics")["metrics"]
    assert "psnr_y" in server.facts("list_metrics", name="psnr")["outputs"]
    assert server.call("list_metrics", name="psrn").is_error
    assert server.facts("probe_backends")["backends"][0]["usable"]


def test_advice_is_in_the_words_of_the_interface(server, folder):
    make_clip("natural", 0, 192, 108, frames=1).write(folder / "small.y4m")
    (note,) = server.facts("score", reference="small.y4m", distorted="small.y4m")["notes"]
    assert note["message"].endswith('use "display": "1080p"')
    (note,) = vmafx.score(folder / "small.y4m", folder / "small.y4m").notes
    assert note["message"].endswith('use display="1080p"')


def test_score_and_compare(server, folder):
    expected = vmafx.score(folder / "ref.y4m", folder / "dis.y4m", features="psnr")
    facts = server.facts("score", **PAIR, options={"features": ["psnr"]})
    assert (facts["frames"], facts["vmaf"]["mean"]) == (12, round(expected.mean, 6))
    assert facts["means"]["psnr_y"] == round(expected.pool("mean", "psnr_y"), 6)
    assert facts["warnings"] == expected.warnings == []
    speed = {"device": [0, 1], "memory": "1G", "decoder": "software", "backend": "cpu"}
    assert server.facts("score", **PAIR, options=speed)["vmaf"] == facts["vmaf"]
    ranked = server.facts(
        "compare", reference=str(folder / "ref.y4m"), encodes=["low.y4m", "in.y4m"]
    )
    assert [encode["file"] for encode in ranked["encodes"]] == ["in.y4m", "low.y4m"]
    assert ranked["encodes"][0]["vmaf"] == facts["vmaf"]


def test_a_changed_file_is_scored_again(server, folder):
    means = []
    for source in "dis.y4m", "low.y4m":
        (folder / "new.y4m").write_bytes((folder / source).read_bytes())
        means.append(
            server.facts("score", reference="ref.y4m", distorted="new.y4m")["vmaf"]["mean"]
        )
    assert means[0] > means[1]


@pytest.mark.parametrize("align", ["check", "auto"])
def test_worst_frames(server, folder, align):
    from matplotlib.image import imread

    server.facts("score", **PAIR, options={"align": align})
    content = server.call("worst_frames", **PAIR, options={"align": align}).content
    assert [block.type for block in content] == ["text", "image", "image"] * 2
    assert json.loads(content[0].text)["frame"] == BAD_FRAME
    for side, block in zip((0, 20), content[1:3], strict=True):
        luma = imread(io.BytesIO(base64.b64decode(block.data)))[..., :3] @ [0.299, 0.587, 0.114]
        original = make_clip("natural", side, 96, 64, frames=12).frames[BAD_FRAME][0]
        assert np.median(abs(luma * 219 + 16 - original)) < 1


def test_the_worst_frame_of_a_series_where_lower_is_better(folder, tmp_path):
    from vmafx._mcp import _worst

    result = vmafx.score(folder / "ref.y4m", folder / "dis.y4m")
    result._series["vmaf"] = result._series["vmaf"]._replace(lower_is_better=True)
    result.save(tmp_path / "result.json")
    assert _worst(vmafx.Result.load(tmp_path / "result.json"), 1)[0][0] == result["vmaf"].argmax()


def test_large_images_shrink(server, folder):
    for side in 0, 1:
        make_clip("noise", side, 960, 540, frames=1).write(folder / f"noise{side}.y4m")
    reply = server.call(
        "worst_frames", reference="noise0.y4m", distorted="noise1.y4m", max_side=1920
    )
    assert len(reply.content) == 3 and len(reply.model_dump_json()) < 1_000_000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"distorted": "../secret.y4m"}, "outside"),
        ({"distorted": "../absent.y4m"}, "outside"),
        ({"distorted": "../videos2/secret.y4m"}, "outside"),
        ({"reference": "out.y4m"}, "outside"),
        ({"distorted": "up/secret.y4m"}, "outside"),
        ({"distorted": "loop/../out.y4m"}, "outside"),
        ({"distorted": "pipe"}, "not a file"),
        ({"distorted": "-"}, "not a file"),
        ({"distorted": "list.txt"}, "list.txt"),
        ({"distorted": "list.m3u8"}, "only plain files"),
        ({"options": {"model": "../model.json"}}, "outside"),
        ({"options": {"model": "path=up/model.json:name=x"}}, "outside"),
        ({"options": {"model": "writer.json"}}, "writes no files"),
        ({"options": {"model": "vmaf_v0.6.1:cambi.heatmaps_path=maps"}}, "writes no files"),
        ({"options": {"features": ["cambi=heatmaps_path=maps"]}}, "writes no files"),
        ({"options": {"features": ["psrn"]}}, "psnr"),
        ({"options": {"subsmaple": 3}}, "subsmaple"),
        ({"options": {"subsample": 13, "first_frame": 1}}, "no frame"),
        ({"options": {"memory": "plenty"}}, "memory must be"),
        ({"options": {"device": "first"}}, "device must be"),
    ],
)
def test_refusals(server, folder, arguments, message):
    for tool in "score", "worst_frames":
        reply = server.call(tool, **PAIR | arguments)
        assert reply.is_error and message in reply.content[0].text
    assert not (folder / "maps").exists()


def test_progress_and_cancellation(server, folder):
    """The video would take many minutes, and the next call has to wait for its turn."""
    frames = 500_000
    with open(folder / "long.yuv", "wb") as sparse:
        sparse.truncate(frames * 640 * 360 * 3 // 2)
    reports = []

    async def note(done, total, _message):
        reports.append((done, total))

    long = {
        "reference": "long.yuv",
        "distorted": "long.yuv",
        "options": {"width": 640, "height": 360},
    }
    running = server.portal.start_task_soon(server.client.call_tool, "score", long, 120, note)
    while len(reports) < 3 and not running.done():
        time.sleep(0.01)
    running.cancel()
    assert server.facts("score", **PAIR)["frames"] == 12
    (folder / "long.yuv").unlink()
    assert 0 < reports[0][0] < reports[1][0] < reports[2][0] and reports[0][1] == frames


def test_files_are_listed_and_probed(server, folder):
    entries = server.facts("list_files", pattern="*.Y4M")["entries"]
    assert {"file": "ref.y4m", "bytes": (folder / "ref.y4m").stat().st_size} in entries
    assert {entry.get("file", "") for entry in entries} >= {"in.y4m", "low.y4m"}
    assert not {"out.y4m", "up", "loop", "pipe"} & {
        name for one in entries for name in one.values()
    }
    facts = server.facts("probe_file", path="in.y4m")
    assert [facts[key] for key in ("width", "height", "frames", "frame_rate")] == [96, 64, 12, 25]
    for tool, arguments in ("list_files", {"folder": "up"}), ("probe_file", {"path": "out.y4m"}):
        reply = server.call(tool, **arguments)
        assert reply.is_error and "outside" in reply.content[0].text


def test_any_number_of_encodes_get_hulls_gates_and_segments(server):
    options = {"group": r"^(\w)", "anchor": "d", "require": "min>=70", "segments": "0.2s"}
    encodes = ["dis.y4m", "ref.y4m"] + ["low.y4m"] * 33
    reply = server.call("compare", reference="ref.y4m", encodes=encodes, options=options)
    facts = reply.structured_content
    assert len(facts["encodes"]) == 35 and facts["groups"]["l"]["hull"] == ["low.y4m"]
    assert "fewer than two" in facts["groups"]["l"]["reason"]
    best, second = facts["encodes"][:2]
    assert (best["file"], best["pass"], second["pass"]) == ("ref.y4m", True, False)
    assert [one["first_frame"] for one in second["segments"]] == [0, 5, 10]
    assert second["segments"][1]["min"] == second["vmaf"]["min"]

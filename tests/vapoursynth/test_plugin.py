"""The plugin in the real VapourSynth, against the program's doubles."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from support.clips import make_pair
from support.program import BUILD, HAS_CUDA, MOCK_CUDA, ROOT, series_of

PYTHON = Path(
    os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "vmafx/vapoursynth/bin/python"
)
pytestmark = [
    pytest.mark.full,
    pytest.mark.skipif(not PYTHON.exists(), reason="VapourSynth is not installed"),
]
FRAMES = 40
PRELUDE = f"""
import json, random, vapoursynth as vs
from concurrent.futures import ThreadPoolExecutor
from vapoursynth import core
from y4m_clip import load

core.num_threads = 4
core.std.LoadPlugin({str(BUILD / "src/vapoursynth/vmafx_vapoursynth.so")!r})
said = []
core.add_log_handler(lambda level, text: said.append([vs.MessageType(level).name, text]))
ref, dis = load("ref.y4m", {FRAMES}), load("dis.y4m", {FRAMES})

def scores(frame):
    return {{key: value for key, value in frame.props.items() if isinstance(value, float)}}

def in_turn(clip):
    return [scores(frame) for frame in clip.frames()]

def refusal(work):
    try:
        work()
    except vs.Error as error:
        return str(error)
"""
ORDERS = """
def asked(order, threads):
    clip = make()
    with ThreadPoolExecutor(threads) as pool:
        found = dict(zip(order, pool.map(lambda n: scores(clip.get_frame(n)), order)))
    return [found[n] for n in sorted(found)]

frames = list(range(len(ref)))
shuffled = random.Random(1).sample(frames, len(frames))
result = [in_turn(make()), asked(frames, 1), asked(frames, 6), asked(frames[::-1], 1),
          asked(frames[::3] + frames, 3), asked(shuffled, 1), asked(shuffled, 6)]
"""
HDR_FLAGS = "--color_range tv --color_matrix bt2020nc --color_trc pq --color_primaries bt2020"
HDR_TAGS = "_Matrix=9, _Transfer=16, _Primaries=9, _Range=0"


class Host:
    def __init__(self, vmaf, folder):
        self.vmaf, self.folder = vmaf, folder

    def write(self, form):
        pair = make_pair(f"natural_{form}_{FRAMES}frames")
        for clip, name in zip(pair, ("ref.y4m", "dis.y4m"), strict=True):
            clip.write(self.folder / name)

    def run(self, script, **variables):
        """What the script leaves in `result`."""
        done = subprocess.run(
            [PYTHON, "-Bc", f"{PRELUDE}\n{script}\nprint(json.dumps(result))"],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(ROOT / "bench")} | variables,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])

    def expected(self, flags):
        files = ("-r", self.folder / "ref.y4m", "-d", self.folder / "dis.y4m")
        log = self.vmaf.log(*files, *flags.split(), "--precision", "max")
        names = [name for name in series_of(log) if name in log["frames"][0]["metrics"]]
        return [
            {re.sub(r"\W", "_", name): frame["metrics"][name] for name in names}
            for frame in log["frames"]
        ]


@pytest.fixture
def host(vmaf, need_models, tmp_path):
    need_models("vmaf_v0.6.1")
    host = Host(vmaf, tmp_path)
    host.write("96x64")
    return host


@pytest.mark.parametrize(
    "form, arguments, flags",
    [
        ("96x64", "", ""),
        ("96x64_444", "feature=['psnr', 'ssimulacra2']", "-n --feature psnr --feature ssimulacra2"),
        ("96x64_10bit_422", "feature='xpsnr'", "-n --feature xpsnr"),
        ("96x64", "feature='cvvdp'", "-n --feature cvvdp"),
        ("256x224", "model='vmaf_v1.0.16_hfr_3d0h'", "-m vmaf_v1.0.16_hfr_3d0h"),
        ("96x64", "model=['vmaf_v0.6.1', 'vmaf_v0.6.1neg']", "-m vmaf_v0.6.1 -m vmaf_v0.6.1neg"),
    ],
)
def test_any_order_of_requests_gives_the_programs_scores(host, need_models, form, arguments, flags):
    need_models(flags)
    host.write(form)
    results = host.run(f"make = lambda: core.vmafx.Score(ref, dis, {arguments})\n{ORDERS}")
    assert results == 7 * [host.expected(flags)]


@pytest.mark.skipif(not HAS_CUDA, reason="this build lacks CUDA")
def test_so_it_does_on_a_gpu(host):
    script = (
        f"make = lambda: core.vmafx.Score(ref, dis, feature='motion', backend='cuda')\n{ORDERS}"
    )
    assert host.run(script, **MOCK_CUDA) == 7 * [host.expected("-n --feature motion")]


def test_colours_come_from_the_frames(host):
    host.write("96x64_10bit")
    tagged, plain = host.run(f"""
tagged = [clip.std.SetFrameProps({HDR_TAGS}) for clip in (ref, dis)]
result = [in_turn(core.vmafx.Score(*pair, feature="ssimulacra2")) for pair in (tagged, (ref, dis))]
""")
    assert tagged == host.expected(f"-n --feature ssimulacra2 {HDR_FLAGS}")
    assert tagged != plain


def test_rgb_scores_alike_in_floats_and_in_integers(host):
    deep, floats, video = host.run("""
def score(*pair):
    return core.vmafx.Score(*pair, feature="ssimulacra2").get_frame(3).props["ssimulacra2"]
tags = dict(_Matrix=1, _Transfer=1, _Primaries=1, _Range=0, _ChromaLocation=0)
video = [clip.std.SetFrameProps(**tags) for clip in (ref, dis)]
deep = [clip.resize.Bicubic(format=vs.RGB48) for clip in video]
floats = [clip.resize.Point(format=vs.RGBS) for clip in deep]
result = [score(*deep), score(*floats), score(*video)]
""")
    assert deep == floats == pytest.approx(video, abs=0.05)


def test_the_clip_is_the_distorted_one_even_at_another_size(host):
    width, same, psnr = host.run("""
small = dis.resize.Bicubic(48, 32)
scored = core.vmafx.Score(ref, small, feature="psnr")
frame = scored.get_frame(5)
result = [scored.width, bytes(frame[0]) == bytes(small.get_frame(5)[0]), frame.props["psnr_y"]]
""")
    assert (width, same) == (48, True)
    assert 15 < psnr < host.expected("-n --feature psnr")[5]["psnr_y"]


def test_bad_arguments_raise_with_the_librarys_message(host):
    cases = {
        "ref, dis, model='vmaf_v0.6.2'": "vmaf_v0.6.1",
        "ref, dis, feature='psnr=enable_chrom=1'": "enable_chroma",
        "ref, dis, backend='cudda'": "cuda",
        "ref, dis, threads=-1": "threads cannot be -1",
        "ref, dis, device=-2": "device cannot be -2",
        "ref, dis[:7]": f"the reference has {FRAMES} frames and the distorted clip 7",
        "ref, dis.std.BlankClip(format=vs.YUV410P8)": "the distorted clip is YUV410P8",
        "ref, dis.std.BlankClip(varsize=True)": "no constant format",
    }
    calls = ", ".join(f"refusal(lambda: core.vmafx.Score({case}))" for case in cases)
    for message, words in zip(host.run(f"result = [{calls}]"), cases.values(), strict=True):
        assert message.startswith("Score: ") and words in message


def test_a_bad_frame_fails_alone(host):
    good, changed = host.run("""
mixed = dis[:10] + dis[10].std.SetFrameProps(_Matrix=6) + dis[11:]
clip = core.vmafx.Score(ref, mixed, feature="psnr")
result = [[scores(clip.get_frame(n)) for n in range(len(clip)) if n != 10],
          refusal(lambda: clip.get_frame(10))]
""")
    assert "frame 10 differs from frame 0 in its matrix" in changed
    expected = host.expected("-n --feature psnr")
    assert good == expected[:10] + expected[11:]


def test_a_sources_error_is_passed_on_and_the_filter_lives(host):
    broken, good = host.run("""
def fail(n, f):
    if n == 30:
        raise ValueError("a broken source")
    return f
clip = core.vmafx.Score(ref, dis.std.ModifyFrame(dis, fail))
result = [refusal(lambda: in_turn(clip)), [scores(clip.get_frame(n)) for n in (39, 5)]]
""")
    assert "a broken source" in broken
    expected = host.expected("")
    assert good == [expected[39], expected[5]]


def test_what_is_assumed_is_logged_once(host):
    said = host.run("""
clip = core.vmafx.Score(ref, dis, feature=["delta_e_itp", "motion"])
in_turn(clip.std.Reverse())
result = [entry for entry in said if entry[1].startswith("vmafx: ")]
""")
    assert "MESSAGE_TYPE_WARNING" in [level for level, _ in said]
    assert len({text for _, text in said}) == len(said)


def test_the_manuals_script_runs(host):
    script = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/vapoursynth.md").read_text(), re.DOTALL
    )[0]
    expected = [frame["vmaf"] for frame in host.expected("")]
    assert host.run(f"{script}\nresult = vmaf") == expected

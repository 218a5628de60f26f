"""Learned models against Python's onnxruntime."""

import json
import os
import re
import subprocess

import numpy as np
import pytest
from support.clips import make_clip, make_pair
from support.program import BUILD, ROOT, series_of

pytestmark = pytest.mark.full
onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")

FEATURES = [
    "integer_adm2",
    "VMAF_integer_feature_motion2_score",
    "integer_vif_scale1_egl_1.5",
    "integer_motion3_force_0_mmxv_18",
    "mse_cb",
]
ANY = "float[1, 1, H, W]"
MLP = "(float[N, 5] x) => (float[N, 1] y) { h = MatMul(x, w)  t = Tanh(h)  y = MatMul(t, v) }"
EDGES = "c = Conv({}, k)  r = Relu(c)  y = GlobalAveragePool(r)"
PAIRED = "=> (float[1, 1, 1, 1] y) { d = Sub(reference, distorted) " + EDGES.format("d") + "}"
WEIGHTS = {"w": (5, 4), "v": (4, 1), "k": (1, 1, 3, 3), "kk": (1, 2, 3, 3)}


def save(folder, graph, **sidecar):
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": 17]> net {graph}')
    random = np.random.default_rng(1)
    for name, shape in WEIGHTS.items():
        if re.search(rf"\b{name}\)", graph):
            weights = random.normal(size=shape).astype(np.float32)
            model.graph.initializer.append(onnx.numpy_helper.from_array(weights, name))
    onnx.save(model, folder / "net.onnx")
    (folder / "net.json").write_text(json.dumps({"name": "mine", **sidecar}))
    return folder / "net.onnx"


def infer(path, **inputs):
    feed = {name: np.asarray(value, np.float32) for name, value in inputs.items()}
    return onnxruntime.InferenceSession(path).run(None, feed)[0].item()


def test_a_model_on_features_gets_them_extracted(vmaf, pair, tmp_path):
    mean, std = [0.9, 5, 0.8, 0, 20], [0.1, 3, 0.2, 1, 30]
    path = save(tmp_path, MLP, feature_order=FEATURES, feature_mean=mean, feature_std=std)
    log = vmaf.log(*pair("natural_96x64_4frames"), "-n", "--tiny-model", path, "--precision", "max")
    series = series_of(log)
    rows = np.array([series[n.replace(FEATURES[1], "integer_motion2")] for n in FEATURES]).T
    expected = [infer(path, x=[(row - mean) / std]) for row in rows]
    assert len(set(expected)) == 4
    assert series["mine"] == pytest.approx(expected, rel=1e-5, abs=1e-6)
    assert log["provenance"]["models"][-1]["provider"] == "CPUExecutionProvider"


@pytest.mark.parametrize("depth", [8, 10])
@pytest.mark.parametrize(
    ("kind", "graph"),
    [
        ("fr", f"({ANY} reference, {ANY} distorted) {PAIRED}"),
        ("fr", f"({ANY} distorted, {ANY} reference) {PAIRED}"),
        ("fr", "(float[1, 2, 64, 96] both) => (float[1, 1, 1, 1] y) {c = Conv(both, kk) y = GlobalMaxPool(c)}"),  # noqa: E501
        ("nr", f"({ANY} distorted) => (float[1, 1, 1, 1] y) {{ {EDGES.format('distorted')} }}"),
    ],
)  # fmt: skip
def test_a_model_on_luma(vmaf, pair, tmp_path, kind, graph, depth):
    name = f"natural_96x64_{depth}bit"
    path = save(tmp_path, graph, kind=kind, norm_mean=0.4, norm_std=[0.25])
    log = vmaf.log(*pair(name), "--tiny-model", path, "--precision", "max", "--threads", 2)
    expected = []
    for frames in zip(*(clip.frames for clip in make_pair(name)), strict=True):
        ref, dis = ((frame[0] / (2**depth - 1) - 0.4) / 0.25 for frame in frames)
        offered = {"reference": [[ref]], "distorted": [[dis]], "both": [[ref, dis]]}
        expected.append(infer(path, **{n: v for n, v in offered.items() if n in graph}))
    assert series_of(log)["mine"] == pytest.approx(expected, rel=1e-5)
    assert list(log["pooled_metrics"])[-2:] == ["vmaf", "mine"]


def test_no_reference_is_needed_and_each_encode_gets_its_own_score(vmaf, tmp_path):
    graph = f"({ANY} x) => (float[1, 1, 1, 1] y) {{ {EDGES.format('x')} }}"
    path = save(tmp_path, graph, kind="nr")
    clips = [make_clip("natural", side, 96, 64, frames=1) for side in (1, 5)]
    inputs = [w for i, c in enumerate(clips) for w in ("-d", c.write(tmp_path / f"{i}.y4m"))]
    flags = ["--no-reference", "--tiny-model", path, "--precision", "max"]
    done = vmaf.run(*inputs, *flags, "-o", tmp_path / "log{}.json")
    assert done.returncode == 0, done.stderr
    for i, clip in enumerate(clips):
        series = series_of(json.loads((tmp_path / f"log{i}.json").read_text()))
        assert series == {"mine": [pytest.approx(infer(path, x=[[clip.frames[0][0] / 255]]))]}
    assert vmaf.run(*inputs[:2], *flags).stdout.startswith("mine: ")


def test_no_reference_refuses_a_model_that_reads_one(vmaf, pair, tmp_path):
    path = save(tmp_path, f"({ANY} reference, {ANY} distorted) {PAIRED}", kind="fr")
    done = vmaf.run(*pair("natural_96x64")[2:], "--no-reference", "--tiny-model", path)
    assert done.returncode != 0
    assert "reference" in done.stderr


SAME = "(float[1, 1, {0}] x) => (float[1, 1, {0}] y) {{ y = Relu(x) }}"


@pytest.mark.parametrize(
    ("graph", "sidecar", "cause"),
    [
        (MLP, {"feature_order": FEATURES[:4]}, "'x' has the shape [any, 5], but must take [1, 4]"),
        (MLP, {"feature_order": [*FEATURES[:4], "psnr_yy"]}, "'psnr_yy'; did you mean 'psnr_y'"),
        (MLP, {"feature_order": FEATURES, "feature_mean": [1]}, "feature_mean"),
        (MLP, {"feature_order": FEATURES, "feature_std": [1, 1, 0, 1, 1]}, "feature_std: entry 3"),
        (MLP, {"feature_order": FEATURES, "name": "vmaf"}, "'vmaf'"),
        (MLP, {"feature_order": FEATURES, "name": None}, "name"),
        (MLP, {"kind": "rr"}, "kind"),
        (MLP, {"kind": "nr"}, "'x' has the shape"),
        (SAME.format("8, 8"), {"kind": "nr"}, "output 'y' has the shape [1, 1, 8, 8]"),
        (SAME.format("H, W"), {"kind": "nr"}, "output 'y' has a shape of 6144 numbers"),
        (SAME.format("1, 1"), {"kind": "nr"}, "must take [1, 1, 64, 96]"),
        (SAME.format("1, 1").replace("float", "double"), {"kind": "nr"}, "float32"),
    ],
)
def test_a_wrong_model_is_refused_by_name(vmaf, pair, tmp_path, graph, sidecar, cause):
    path = save(tmp_path, graph, **sidecar)
    done = vmaf.run(*pair("natural_96x64"), "--tiny-model", path, "-o", tmp_path / "log.xml")
    assert done.returncode == 255
    assert cause in done.stderr
    assert not (tmp_path / "log.xml").exists()


@pytest.mark.parametrize("damaged", ["net.onnx", "net.json"])
@pytest.mark.parametrize("how", ["cut", "gone"])
def test_a_broken_file_is_refused_by_name(vmaf, pair, tmp_path, damaged, how):
    path = save(tmp_path, MLP, feature_order=FEATURES)
    victim = tmp_path / damaged
    victim.write_bytes(victim.read_bytes()[:40]) if how == "cut" else victim.unlink()
    done = vmaf.run(*pair("natural_96x64"), "--tiny-model", path)
    assert done.returncode == 255
    assert damaged in done.stderr


@pytest.mark.parametrize("device", ["cuda", "tensorrt", "openvino", "rocm"])
def test_a_provider_runs_or_is_refused(vmaf, pair, tmp_path, device):
    path = save(tmp_path, MLP, feature_order=FEATURES)
    flags = ["--tiny-model", path, "--tiny-device", device, "--json", "-o", "-"]
    done = vmaf.run(*pair("natural_96x64"), *flags)
    assert done.returncode in (0, 100)
    assert f"{device}executionprovider" in (done.stdout + done.stderr).lower()


def test_a_missing_run_time_is_named(vmaf, pair, tmp_path):
    path = save(tmp_path, MLP, feature_order=FEATURES)
    environment = {**os.environ, "VMAF_ONNX_RUNTIME": str(tmp_path / "absent.so")}
    done = vmaf.run(*pair("natural_96x64"), "--tiny-model", path, env=environment)
    assert done.returncode == 100
    assert "absent.so" in done.stderr


def test_the_manuals_example_runs(pair, tmp_path):
    page = (ROOT / "docs" / "learned-models.md").read_text()
    ref, dis = pair("natural_96x64")[1::2]
    (tmp_path / "ref.y4m").symlink_to(ref)
    (tmp_path / "dis.y4m").symlink_to(dis)
    (tmp_path / "make_model.py").write_text(re.search(r"```python\n(.*?)```", page, re.S)[1])
    path = os.pathsep.join([str(BUILD), os.path.dirname(os.sys.executable), os.environ["PATH"]])
    script = re.search(r"```sh\n(.*?)```", page, re.S)[1]
    done = subprocess.run(
        ["sh", "-ec", script], cwd=tmp_path, env={**os.environ, "PATH": path},
        capture_output=True, text=True, check=True,
    )  # fmt: skip
    clips = make_pair("natural_96x64")
    error = np.mean([abs(a[0] - b[0]) for a, b in zip(*(c.frames for c in clips), strict=True)])
    assert float(re.search(r"luma_error: (\S+)", done.stdout)[1]) == pytest.approx(
        error / 255, abs=1e-6
    )

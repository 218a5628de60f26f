import json

import numpy as np
import pytest
import vmafx
from support.clips import Clip, make_clip
from vmafx.__main__ import main

pytestmark = pytest.mark.full

DEFAULT_FEATURES = ["integer_adm2", "integer_motion2", *(f"integer_vif_scale{i}" for i in range(4))]


@pytest.fixture
def study(tmp_path):
    """Four contents at six levels of distortion, with scores that fall with the level."""
    lines = ["reference;distorted;MOS"]
    for level in range(7):
        clip = make_clip("natural", 3 * level, 96, 64, frames=12)
        for content in range(4):
            frames = clip.frames[3 * content : 3 * content + 3]
            Clip(frames).write(tmp_path / f"{content}_{level}.y4m")
            score = f"{5 - 0.6 * level + 0.03 * content:.2f}".replace(".", ",")
            lines += [f"{content}_0.y4m;{content}_{level}.y4m;{score}"] if level else []
    (tmp_path / "study.csv").write_text("\n".join(lines))
    return tmp_path / "study.csv"


def scores_of(study, row, **settings):
    reference = study.with_name(row.distorted[0] + "_0.y4m")
    return vmafx.score(reference, study.with_name(row.distorted), **settings)


def inputs_of(result, names=DEFAULT_FEATURES):
    return np.column_stack([result[name] for name in names])


def test_the_model_and_its_figures_are_scikit_learns(study, tmp_path):
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler
    from sklearn.svm import NuSVR

    found = vmafx.train(study, tmp_path / "model.json")
    table = found.predictions
    assert found.folds == 4 and (table.groupby("content")["fold"].nunique() == 1).all()
    results = [scores_of(study, row, model=tmp_path / "model.json") for row in table.itertuples()]
    means = np.array([inputs_of(result).mean(axis=0) for result in results])

    def fit(rows):
        svr = make_pipeline(MinMaxScaler(), NuSVR(C=4, gamma=0.04, nu=0.9))
        model = TransformedTargetRegressor(svr, transformer=MinMaxScaler())
        return model.fit(means[rows], table["score"][rows])

    whole = fit((table["fold"] >= 0).to_numpy())
    for result, row in zip(results, table.itertuples(), strict=True):
        assert result["vmaf"] == pytest.approx(whole.predict(inputs_of(result)), abs=1e-9)
        unseen = fit((table["content"] != row.content).to_numpy())
        assert row.predicted == pytest.approx(unseen.predict(inputs_of(result)).mean(), abs=1e-9)
    pairs = table[["score", "predicted"]]
    assert found.pearson == pytest.approx(pairs.corr().iloc[0, 1]) and found.pearson > 0.9
    assert found.spearman == pytest.approx(pairs.rank().corr().iloc[0, 1])
    assert found.rmse == pytest.approx(((table.score - table.predicted) ** 2).mean() ** 0.5)


def test_a_network_scores_as_in_onnxruntime(study, tmp_path):
    import onnxruntime

    names = ["integer_adm2", "psnr_y", "integer_vif_scale1"]
    found = vmafx.train(study, tmp_path / "net.onnx", onnx=True, features=names)
    assert found.pearson > 0.9
    sidecar = json.loads((tmp_path / "net.json").read_text())
    session = onnxruntime.InferenceSession(tmp_path / "net.onnx")
    for row in list(found.predictions.itertuples())[::5]:
        result = scores_of(study, row, model=None, tiny_model=tmp_path / "net.onnx")
        scaled = (inputs_of(result, names) - sidecar["feature_mean"]) / sidecar["feature_std"]
        outputs = [session.run(None, {"features": [x]})[0].item() for x in scaled.astype("f4")]
        assert result["net"].tolist() == outputs
        assert result.mean == pytest.approx(row.score, abs=0.3)


def test_a_changed_model_file_is_scored_again(study, tmp_path):
    means = []
    for gamma in 0.04, 1:
        vmafx.train(study, tmp_path / "model.json", gamma=gamma)
        means.append(vmafx.batch(study, model=tmp_path / "model.json")["vmaf"].iloc[0])
    assert means[0] != means[1]


@pytest.mark.parametrize(
    ("edit", "flags", "message"),
    [
        (("MOS", "opinion"), [], 'no column "score"'),
        (("4,40", "good"), [], 'line 2: the score "good"'),
        (("0_1.y4m", "absent.y4m"), [], "line 2: cannot read"),
        (("", ""), ["--feature=psnr"], "psnr_y"),
        (("", ""), ["--onnx"], "must end in .onnx"),
        (("", ""), ["--nu=2"], "at most 1"),
    ],
)
def test_refusals(study, tmp_path, capsys, edit, flags, message):
    study.write_text(study.read_text().replace(*edit))
    assert main(["train", str(study), "-o", str(tmp_path / "model.json"), *flags]) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "model.json").exists()


def test_a_sidecar_does_not_replace_a_model(study, tmp_path):
    vmafx.train(study, tmp_path / "model.json")
    with pytest.raises(vmafx.Error, match="would be lost"):
        vmafx.train(study, tmp_path / "model.onnx", onnx=True)


def test_a_content_column_joins_references(study, tmp_path):
    header, *rows = study.read_text().splitlines()
    labels = ["Café 1", "cafe\u0301\u00a01", "park", "PARK"]
    rows = [f"{row};{labels[int(row[0])]}" for row in rows]
    study.write_text("\n".join([f"{header};Content", *rows]), encoding="utf-8")
    assert vmafx.train(study, tmp_path / "model.json").folds == 2

"""The logs' layouts, numbers and merged requests."""

import csv
import fcntl
import json
import os
import re
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from support.program import series_of

# Identical frames give round figures, and an infinity from ciede.
JOB = ["-n", "--feature", "psnr=enable_chroma=false:enable_apsnr=true", "--feature", "ciede"]

XML = """<VMAF version="V">
  <params qualityWidth="32" qualityHeight="16" />
  <fyi fps="F" />
  <frames>
    <frame frameNum="0" psnr_y="60.000000" ciede2000="inf" />
  </frames>
  <pooled_metrics>
    <metric name="psnr_y" min="60.000000" max="60.000000" mean="60.000000" harmonic_mean="60.000000" />
    <metric name="ciede2000" min="inf" max="inf" mean="inf" harmonic_mean="inf" />
  </pooled_metrics>
  <aggregate_metrics apsnr_y="79.000000" />
  <receipt backend_used="cpu">
"""  # noqa: E501

JSON = """{
  "version": "V",
  "fps": F,
  "frames": [
    {
      "frameNum": 0,
      "metrics": {
        "psnr_y": 60.000000,
        "ciede2000": null      }
    }
  ],
  "pooled_metrics": {
    "psnr_y": {
      "min": 60.000000,
      "max": 60.000000,
      "mean": 60.000000,
      "harmonic_mean": 60.000000
    },
    "ciede2000": {
      "min": null,
      "max": null,
      "mean": null,
      "harmonic_mean": null
    }
  },
  "aggregate_metrics": {
    "apsnr_y": 79.000000
  },
  "backend_used": "cpu",
"""

LAYOUTS = {
    "xml": XML,
    "json": JSON,
    "csv": "Frame,psnr_y,ciede2000,\n0,60.000000,inf,\n",
    "sub": "{0}{1}frame: 0|psnr_y: 60.000000|ciede2000: inf|\n",
}


def text_of(vmaf, *arguments):
    done = vmaf.run(*arguments, "-o", "-")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_is_libvmafs(vmaf, pair, layout):
    text = text_of(vmaf, *pair("identical_32x16_1frames"), *JOB, f"--{layout}")
    text = re.sub(r"(version\W+)[\d.]+", r"\1V", re.sub(r"(fps\W+)[\d.]+", r"\1F", text))
    assert text.startswith(LAYOUTS[layout])


def test_a_tiny_fraction_gets_sixteen_decimals(vmaf, pair):
    job = [*pair("natural_32x16"), "-n", "--feature", "motion=motion_max_val=2e-7", "--csv"]
    assert text_of(vmaf, *job).splitlines()[2].startswith("1,0.0000002000000000,")


@pytest.mark.parametrize("layout", ["xml", "json", "csv", "sub", "ndjson"])
def test_bytes_do_not_depend_on_threads_or_instruction_set(vmaf, pair, layout):
    job = [*pair("natural_200x170_10bit_7frames"), "--precision", "max", f"--{layout}"]
    job += ["--feature", "psnr", "--subsample", 3]
    texts = {
        re.sub(r"(fps|instruction_set)\W+[\w.]+", "", text_of(vmaf, *job, *way))
        for way in (["--threads", 0], ["--threads", 4], ["--cpumask", 255], ["--cpumask", 48])
    }
    assert len(texts) == 1


def test_added_pooling_is_numpys(vmaf, pair):
    job = [*pair("natural_64x48_9frames"), "-n", "--feature", "psnr", "--precision", "max"]
    log = vmaf.log(*job, "--pool", "median,stddev,perc1,perc87.5")
    values, pooled = series_of(log)["psnr_y"], log["pooled_metrics"]["psnr_y"]
    assert pooled["median"] == np.median(values)
    assert pooled["perc1"] == np.percentile(values, 1)
    assert pooled["perc87.5"] == np.percentile(values, 87.5)
    assert pooled["stddev"] == pytest.approx(np.std(values), rel=1e-13)


def test_ndjson_holds_what_json_does(vmaf, pair):
    job = pair("natural_64x48_5frames")
    *frames, last = map(json.loads, text_of(vmaf, *job, "--ndjson").splitlines())
    log = vmaf.log(*job)
    assert frames == log.pop("frames")
    assert {**last, "fps": 0} == {**log, "fps": 0}


@pytest.mark.parametrize("name", ['=a<b>&"c",d', "4k é\t'|", "frameNum"])
def test_a_hostile_name_stays_text(vmaf, pair, name):
    job = [*pair("natural_64x48"), "-m", f"version=vmaf_v0.6.1:name={name}"]
    assert name in vmaf.log(*job)["pooled_metrics"]
    root = ElementTree.fromstring(text_of(vmaf, *job, "--xml"))
    assert root.find("pooled_metrics")[-1].get("name") == name
    header = next(csv.reader(text_of(vmaf, *job, "--csv").splitlines()))
    assert header[-2] == ("'" + name if name.startswith("=") else name)


def test_repeated_requests_merge(vmaf, pair):
    again = ["--feature", "vif=debug=true", "--feature", "psnr=min_sse=0.5"]
    log = vmaf.log(*pair("natural_64x48"), *again, "--feature", "psnr=enable_mse=true")
    assert {"integer_vif_num", "mse_y", "vmaf"} <= set(log["pooled_metrics"])
    assert "merged_request" not in [warning["code"] for warning in log["warnings"]]


def test_skip_aim_never_feeds_a_model(vmaf, pair):
    job = [*pair("natural_64x48"), "--precision", "max"]
    log = vmaf.log(*job, "--feature", "adm=adm_skip_aim=true")
    assert series_of(log) == series_of(vmaf.log(*job))
    assert "merged_request" in [warning["code"] for warning in log["warnings"]]


@pytest.mark.parametrize(
    ("requests", "cause"),
    [
        ("--feature psnr=min_sse=1 --feature psnr=min_sse=2", "min_sse=1 and with 2"),
        ("--feature cambi=full_ref=true --feature cambi=full_ref=true:topk=0.3", "cambi_source"),
        ("--feature psnr -m version=vmaf_v0.6.1:name=psnr_y", "psnr_y"),
    ],
)
def test_requests_for_one_series_are_refused(vmaf, pair, requests, cause):
    done = vmaf.run(*pair("natural_1frames"), *requests.split())
    assert done.returncode == 255
    assert cause in done.stderr


@pytest.mark.posix
def test_a_log_replaces_what_a_link_names_and_keeps_its_mode(vmaf, pair, tmp_path):
    target, link = tmp_path / "old.csv", tmp_path / "link.csv"
    target.write_text("old")
    target.chmod(0o640)
    link.symlink_to(target)
    assert vmaf.run(*pair("natural_64x48"), "-o", link).returncode == 0
    assert target.read_text().startswith("Frame,")
    assert target.stat().st_mode & 0o777 == 0o640
    assert sorted(tmp_path.iterdir()) == [link, target]


@pytest.mark.parametrize("layout", ["--json", "--ndjson"])
@pytest.mark.parametrize("threads", [0, 2])
def test_a_closed_pipe_is_an_error_and_raises_no_signal(vmaf, pair, layout, threads):
    reader, writer = os.pipe()
    os.close(reader)
    flags = [*pair("natural_64x48"), *JOB, "--threads", threads, layout, "-o", "-"]
    done = vmaf.run(*flags, capture_output=False, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.returncode == 255
    assert "Broken pipe" in done.stderr


def test_a_log_waits_for_a_pipe_that_does_not_block(vmaf, pair):
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    flags = [*pair("natural_64x48_200frames"), *JOB, "--json", "-o", "-"]
    with subprocess.Popen([*vmaf.command, *flags], stdout=writer) as process:
        os.close(writer)
        with open(reader, "rb", buffering=0) as pipe:
            text = b"".join(iter(lambda: pipe.read(16), b""))
    assert process.returncode == 0
    assert len(json.loads(text)["frames"]) == 200


@pytest.mark.posix
def test_a_log_creates_what_a_link_names(vmaf, pair, tmp_path):
    link = tmp_path / "link.csv"
    link.symlink_to("new.csv")
    assert vmaf.run(*pair("natural_64x48"), *JOB, "-o", link).returncode == 0
    assert link.is_symlink()
    assert (tmp_path / "new.csv").read_text().startswith("Frame,")

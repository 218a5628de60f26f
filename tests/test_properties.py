"""Any size, depth, set of requests, thread count and instruction set gives plain C's scores."""

import json
import os
import random

import pytest
from support.clips import PATTERNS
from support.program import HAS_CUDA, MOCK_CUDA, series_of

# Options that draw from a list, write files, or suit only some values of others.
FIXED = ("kernelscale", "heatmaps", "enc_", "src_", "view_dist", "display_height")


@pytest.fixture(scope="module")
def metrics(vmaf):
    return json.loads(vmaf.run("--list-features").stdout)["features"]


def draw_value(draw, option):
    if option["type"] == "bool":
        return draw.choice(["true", "false"])
    if option["type"] == "string":
        return draw.choice(option.get("choices", ["bt1886", "pq"]))
    low, high = option["min"], min(option["max"], 1e4)
    if option["type"] == "int":
        return draw.randint(low, high)
    return f"{draw.choice([low, high, draw.uniform(low, high), draw.uniform(low, high)]):g}"


def draw_request(draw, metric):
    free = [o for o in metric["options"] if not any(word in o["name"] for word in FIXED)]
    chosen = draw.sample(free, min(len(free), draw.randint(0, 3)))
    options = ":".join(f"{option['name']}={draw_value(draw, option)}" for option in chosen)
    return metric["name"] + (f"={options}" if options else "")


@pytest.mark.parametrize("flags", ["--subsample 7", "--subsample 4", "--subsample 5 --frames 3:16"])
def test_subsampling_changes_no_value(vmaf, pair, flags):
    job = [*pair("noise_96x80_23frames"), "-n", "--precision", "max"]
    for request in (
        "motion",
        "motion=motion_moving_average=true",
        "motion=motion_five_frame_window=true",
        "motion=motion_five_frame_window=true:motion_moving_average=true",
        "float_motion",
        "speed_temporal",
    ):
        whole = vmaf.log(*job, "--feature", request)["frames"]
        some = vmaf.log(*job, "--feature", request, *flags.split())["frames"]
        assert len(some) >= 3
        assert some == [whole[frame["frameNum"]] for frame in some], request


@pytest.mark.parametrize("seed", range(int(os.environ.get("VMAFX_PROPERTY_SEEDS", "44"))))
def test_every_path_gives_plain_cs_scores(vmaf, pair, metrics, need_models, seed):
    draw = random.Random(seed)
    metric = metrics[seed % len(metrics)]
    need_models(metric["name"])
    for reach in (20, 60, 260, 260, 260, 400, 400, 400):
        size = f"{draw.randint(1, reach)}x{draw.randint(1, reach)}"
        form = f"{draw.choice([8, 8, 9, 10, 10, 12, 14])}bit_{draw.choice([420, 422, 444])}"
        job = [*pair(f"{draw.choice(list(PATTERNS))}_{size}_{form}_{draw.randint(1, 4)}frames")]
        job += ["-n", "--precision", "max", "--subsample", draw.choice([1, 1, 3])]
        for each in (metric, metric, draw.choice(metrics))[: draw.randint(1, 3)]:
            job += ["--feature", draw_request(draw, each)]
        plain = vmaf.run(*job, "--cpumask", 255, "--threads", 0, "--json", "-o", "-")
        assert plain.returncode in (0, 234, 255), plain.stderr
        if plain.returncode or not json.loads(plain.stdout)["frames"]:
            continue

        ways = [["--cpumask", mask] for mask in (0, 32, 48)]
        if HAS_CUDA:
            ways.append(["--backend", "cuda"])
        for way in ways:
            flags = [*way, "--threads", draw.randint(0, 5), "--json", "-o", "-"]
            done = vmaf.run(*job, *flags, env=os.environ | MOCK_CUDA)
            assert done.returncode == 0, (job, flags, done.stderr)
            logs = [json.loads(run.stdout) for run in (done, plain)]
            assert series_of(logs[0]) == series_of(logs[1]), (job, flags)
        return
    job = [*pair("natural_330x322"), "-n", "--feature", metric["name"], "--precision", "max"]
    assert series_of(vmaf.log(*job)) == series_of(vmaf.log(*job, "--cpumask", 255))

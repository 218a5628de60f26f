"""Any split into spans, order of inputs, thread count and memory cap gives the same bits.

Each seed draws a ladder of MP4 files and a job. The engine cuts spans where all inputs have key
frames, so those lie at random.
"""

import json
import os
import random

import pytest

FRAMES = 500  # with fewer, some runs would have too few spans for a second lane
RUNGS = ["", "-s 48x32", "-pix_fmt yuv420p10le", "-frames:v 333", "-vf 'select=n-200' -vsync vfr"]
TEMPORAL = [
    "--feature motion=motion_five_frame_window=true:motion_moving_average=true",
    "-n --feature xpsnr --feature float_motion",
    "-n --feature cvvdp",
]
FLAGS = ["--subsample 3", "--align auto", "--segments 2s", ""]
MEGABYTES = [(9, 14), (14, 40), (40, 400)]  # for one encode at a time, one lane, and many lanes
SEEDS = range(int(os.environ.get("VMAFX_PROPERTY_SEEDS", "44")) // 14)  # each takes seconds


def make_ladder(studio, draw):
    shared = draw.sample(range(FRAMES), FRAMES // 12)

    def x264():
        keys = sorted({*shared, *draw.sample(range(FRAMES), 20)})
        return (
            f"-c:v libx264 -preset superfast -threads 1 -crf {draw.randint(15, 35)} "
            f"-bf {draw.randint(0, 3)} -x264-params open-gop={draw.randint(0, 1)} "
            f"-force_key_frames {','.join(str(key / 25) for key in keys)}"
        )

    rungs = dict(zip("abc", draw.sample(RUNGS, 3), strict=True))
    outputs = " ".join(f"{x264()} {flags} {name}.mp4" for name, flags in rungs.items())
    source = f"testsrc2=s=64x48:d={FRAMES / 25},scroll=h=0.013:v=0.007"
    studio.ffmpeg(f"-f lavfi -i {source} {x264()} master.mp4 {outputs}")
    return list(rungs)


def logs_of(studio, job, names):
    """By name, all of the logs that may not depend on how the work was shared."""
    inputs = " ".join(f"-d {name}.mp4" for name in names)
    studio.run(f"-r master.mp4 {inputs} {job} --precision max -q -o {{}}.json")
    logs = {name: json.loads((studio / f"{name}.json").read_text()) for name in names}
    for name, log in logs.items():
        (studio / f"{name}.json").unlink()
        del log["fps"]
        del log["provenance"]["reference"]["bit_rate"]  # measured only if it is read to its end
    return logs


@pytest.mark.parametrize("seed", SEEDS)
def test_however_the_work_is_shared_the_bits_are_the_same(studio, need_models, seed):
    draw = random.Random(seed)
    job = f"{TEMPORAL[seed % len(TEMPORAL)]} {FLAGS[seed % len(FLAGS)]}"
    job += " --feature psnr=enable_apsnr=true"
    need_models(job)
    names = make_ladder(studio, draw)
    alone = {name: logs_of(studio, f"{job} --threads 0", [name])[name] for name in names}
    assert all(len(log["frames"]) > 100 for log in alone.values())

    def shared(megabytes, flags=""):
        cap = draw.randint(*(1024 * bound for bound in megabytes))
        flags += f" --threads {draw.randint(2, 9)} --memory {cap}K"
        print(job, flags)
        return logs_of(studio, f"{job} {flags}", draw.sample(names, len(names)))

    for megabytes in MEGABYTES:
        assert shared(megabytes) == alone

    cut = draw.randint(1, 330)
    parts = [shared(draw.choice(MEGABYTES), f"--frames {part}") for part in (f":{cut}", f"{cut}:")]
    for name in names:
        assert parts[0][name]["frames"] + parts[1][name]["frames"] == alone[name]["frames"], name

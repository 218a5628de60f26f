"""One sample beyond its depth is found wherever it lies, whichever step checks it in passing."""

import pytest
from support.clips import make_clip

WIDTH, HEIGHT = 258, 227
HDR10 = "--color_range tv --color_matrix bt2020nc --color_trc pq --color_primaries bt2020"
JOBS = {
    "v0": ("-m vmaf_v0.6.1", 1),
    "v1": ("-m vmaf_v1.0.16_3d0h", 3),
    "shrunk cambi": ("-n --feature cambi=enc_width=220:enc_height=200 --feature motion", 1),
    "plain C": ("-n --feature vif --feature motion --cpumask 255", 1),
    "hdr": (f"-m hdr_vmaf_v1.1.8_3d0h {HDR10}", 3),
}


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("name", JOBS)
def test_one_sample_is_refused_and_named(vmaf, need_models, tmp_path, name, side):
    flags, planes = JOBS[name]
    need_models(flags)
    height = HEIGHT - (name == "hdr")
    clips = [make_clip("natural", i, WIDTH, height, depth=10, frames=1) for i in (0, 1)]
    paths = [clip.write(tmp_path / f"{i}.y4m") for i, clip in enumerate(clips)]
    for plane, (row, column), threads in [
        (0, (0, 0), 0),
        (0, (height - 1, WIDTH - 1), 0),
        (0, (height // 2, 100), 3),
        (planes - 1, (height // 2 - 1, WIDTH // 2 - 1), 3),
    ]:
        samples = clips[side].frames[0][plane]
        sound, samples[row, column] = samples[row, column], 1024
        clips[side].write(paths[side])
        samples[row, column] = sound
        done = vmaf.run("-r", paths[0], "-d", paths[1], *flags.split(), "--threads", threads)
        assert done.returncode == 234, done.stderr
        where = f"the {['Y', 'Cb', 'Cr'][plane]} sample at column {column}, row {row} is 1024"
        assert f"{paths[side]}: frame 0: {where}" in done.stderr

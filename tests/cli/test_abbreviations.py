"""An abbreviation that a release took keeps its meaning."""

import re

# Each release adds a line. The first is libvmaf's.
RELEASES = [
    "reference distorted width height pixel_format bitdepth model feature aom_ctc nflx_ctc "
    "no_prediction output xml json csv sub threads subsample frame_cnt frame_skip_ref "
    "frame_skip_dist cpumask gpumask quiet version",
    "help precision backend device no_cuda no_hip no_sycl hip_device sycl_device list_backends "
    "list_models list_features feature_impl pool frames ndjson summary report scale align strict "
    "min_score tiny_model tiny_device tiny_threads no_reference",
]


def released_meanings():
    meanings, known = {}, []
    for release in RELEASES:
        known += release.split()
        for name in release.split():
            for prefix in (name[:n] for n in range(1, len(name) + 1)):
                if prefix == name or sum(other.startswith(prefix) for other in known) == 1:
                    assert meanings.setdefault(prefix, name) == name
    return meanings


def meaning_of(vmaf, prefix, takes_value):
    """The program names the flag that lacks its value, or has one too many."""
    message = vmaf.run(f"--{prefix}" if takes_value else f"--{prefix}=1").stderr
    found = re.search(r"--(\S+) (needs a|takes no) value", message)
    return found[1].replace("-", "_") if found else message


def test_released_abbreviations_keep_their_meaning(vmaf):
    with_value = re.findall(r"^  (?:-\w, )?--(\S+) \S", vmaf.run("--help").stdout, re.MULTILINE)
    with_value = {name.replace("-", "_") for name in with_value}
    meanings = released_meanings()
    assert [meanings[prefix] for prefix in ("m", "de", "dev")] == ["model", "device", "device"]
    assert {p: meaning_of(vmaf, p, name in with_value) for p, name in meanings.items()} == meanings


def test_new_flags_take_the_abbreviations_that_were_free(vmaf):
    assert [meaning_of(vmaf, prefix, True) for prefix in ("me", "dec")] == ["memory", "decoder"]

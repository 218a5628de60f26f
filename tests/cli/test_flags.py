"""The command line itself: flags, presets, what is printed, and exit statuses."""

import json
import os
import pty
import re
import shutil
import subprocess

import pytest
from support.clips import make_pair
from support.program import ROOT

PAIR = "-r ref.y4m -d dis.y4m"


@pytest.mark.parametrize(
    "spelling",
    [
        "--reference=ref.y4m --distorted dis.y4m --frame_cnt 8",
        "-rref.y4m -qd dis.y4m --frame-cnt=010 stray -c anything",
        "--re ref.y4m --d dis.y4m --frame_c 0x8 --thr 1",
        f"-r other.y4m {PAIR} --frame_cnt 3 --frame_cnt 8 ",
        f"{PAIR} --frame_cnt 8 -m vmaf_v0.6.1 --cpumask -1",
        f"{PAIR} --frame_cnt 8 --decoder software --backend cpu --device all --device 0x0",
        *(f"{PAIR} --frame_cnt 8 --memory {size}" for size in ("2G", "512m", "1.5GiB", "1GB")),
        f"{PAIR} --frame_cnt 8 --memory 900000000",
    ],
)
def test_spellings_agree(desk, spelling):
    assert desk.scores(spelling) == desk.scores(f"{PAIR} --frame_cnt 8")


def test_two_dashes_end_the_flags(desk):
    assert desk.run(f"{PAIR} -- --nonsense").stdout == desk.run(PAIR).stdout


def test_files_that_follow_a_distorted_one_are_inputs_too(desk):
    for name in "abc":
        shutil.copy(desk / "dis.y4m", desk / f"{name}.y4m")
    (desk / "folder").mkdir()
    done = desk.run("-d a.y4m folder typo b.y4m -r ref.y4m dis.y4m -dc.y4m ref.y4m -- dis.y4m")
    names = [row.split()[0] for row in done.stdout.splitlines()[1:]]
    assert names == ["a.y4m", "b.y4m", "c.y4m", "ref.y4m"]
    assert re.findall(r'ignoring "(.*)"', done.stderr) == ["folder", "typo", "dis.y4m", "dis.y4m"]


def test_raw_grey_scores_as_the_luma_of_a_colour_video(desk, clips):
    for clip, name in zip(clips, "ab", strict=True):
        luma = b"".join(frame[0].astype("u1").tobytes() for frame in clip.frames)
        (desk / f"{name}.yuv").write_bytes(luma)
    assert desk.scores("-r a.yuv -d b.yuv -w 96 -h 64 -p 400 -b 8") == desk.scores(PAIR)


def test_options_for_an_extractor_that_the_model_lacks_are_a_note(desk):
    flags = f"{PAIR} --strict -m version=vmaf_v0.6.1:cambi.enc_width=96:cambi.enc_height=64"
    log = desk.log(flags)
    assert log["frames"] == desk.log(PAIR)["frames"]
    (note,) = [note for note in log["notes"] if note["code"] == "unused_option"]
    assert not log["warnings"]
    assert f"vmaf: note [unused_option]: {note['message']}\n" in desk.run(flags).stderr
    assert not desk.run(f"{flags} -q").stderr
    for output in ("--xml -o -", "--ndjson -o -", "--report -"):
        assert note["message"] in desk.run(f"{flags} -q {output}").stdout


@pytest.mark.parametrize("flag", ["--backend cpu", "--gpumask 1", "--cpumask 8", "--no_cuda"])
def test_a_hardware_decoder_that_is_ruled_out_fails(studio, flag):
    studio.derive("-c:v libx264 -preset ultrafast", "b.mp4")
    studio.refused(f"-r ref.y4m -d b.mp4 --decoder hardware {flag}", 100, "b.mp4")


def test_a_warning_about_the_requests_does_not_fail_strict(desk):
    done = desk.run(f"{PAIR} --strict --feature adm=adm_skip_aim=true")
    assert "warning [merged_request]" in done.stderr


def test_added_flags_spoil_no_abbreviation_of_libvmaf(desk, clips):
    clips[0].write(desk / "a.yuv")
    log = desk.log("-r a.yuv -d a.yuv --w 96 --he 64 --p 420 --b 8 --no --fe psnr")
    assert list(log["pooled_metrics"]) == ["psnr_y", "psnr_cb", "psnr_cr"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--subsmaple 2", "--subsample"),
        ("--feature psnr=enable_chorma=false", "enable_chroma"),
        ("--feature pnsr", "psnr"),
        ("-m version=vmaf_v0.61", "vmaf_v0.6.1"),
        ("--pool medain", "median"),
        ("--backend cdua", "cuda"),
        ("--frame 2", "could be"),
        ("-x", "-x"),
        ("--threads two", "two"),
        ("--subsample 2x", "2x"),
        ("--threads", "needs a value"),
        ("--quiet=1", "no value"),
        ("-w 96", "--height"),
        ("-w 96 -h 64 -p 411 -b 8", "420, 422 or 444"),
        ("-w 96 -h 64 -p 420 -b 9", "8, 10, 12 or 16"),
        ("-w 0 -h 64 -p 420 -b 8", "above 0"),
        ("-m name=x", "version=NAME"),
        ("-m version=vmaf_v0.6.1:", "item"),
        ("-m version=vmaf_v0.6.1:nmae=x", "nmae"),
        ("-m version=vmaf_v0.6.1 -m version=vmaf_v0.6.1", "name"),
        ("--feature psnr=", "option=value"),
        ("--feature psnr=enable_mse", "option=value"),
        ("--aom_ctc proposed", "v7.0"),
        ("--nflx_ctc v2.0", "v1.0"),
        ("--precision 18", "1 to 17"),
        ("--frames 5:5", "A:B"),
        ("--frames 5", "A:B"),
        ("--frames 0:99999999999", "A:B"),
        ("--scale or", "bicubic"),
        ("--min_score high", "number"),
        ("-n --min_score 3", "model"),
        ("--summary table.txt", ".csv"),
        ("--no_cuda --backend cuda", "--no_cuda"),
        ("--no-reference", "contradict"),
        ("-d dis.y4m", "{}"),
        ("-m vmaf_v0.6.1:disable_clip=ture", "true or false"),
        ("-m vmaf_v0.6.1:cmabi.enc_width=352", "did you mean 'cambi'"),
        ("-m vmaf_v0.6.1:cambi.enc_widht=352", "did you mean 'enc_width'"),
        ("-m vmaf_v0.6.1:vif.gain=1", "unknown option"),
        ("--decoder gpu", "auto, software or hardware"),
        *((f"--device '{devices}'", "0,1") for devices in ("0,", ",1", "0,x", "every", "")),
        *(
            (f"--memory '{size}'", "such as 2G")
            for size in ("", "G", "-1", "2X", "2Gi", "1e9", "0.5", "inf", "0x10", "99999999T")
        ),
    ],
)
def test_usage_errors_say_what_is_wrong(desk, flags, words):
    desk.refused(f"{PAIR} {flags}", 1, words)


def test_both_inputs_are_required(desk):
    desk.refused("-r ref.y4m", 1, "-d")
    desk.refused("-d ref.y4m", 1, "-r")


def test_version_goes_to_standard_error(desk):
    done = desk.run("-v --nonsense")
    assert re.fullmatch(r"\d+\.\d+\.\d+\n", done.stderr)
    assert not done.stdout


def test_help_and_the_manual_name_every_flag(desk):
    flags = re.findall(r'^    \{"([\w-]+)"', (ROOT / "cli/flags.c").read_text(), re.MULTILINE)
    assert len(flags) > 40
    for text in (desk.run("--help").stdout, (ROOT / "docs/command-line.md").read_text()):
        assert [flag for flag in flags if f"--{flag}" not in text] == []


def test_means_go_to_standard_output_only_without_a_log(desk):
    pooled = desk.log(f"{PAIR} --feature psnr")["pooled_metrics"]
    assert desk.run(PAIR).stdout == f"vmaf_v0.6.1: {pooled['vmaf']['mean']:f}\n"
    features = desk.run(f"{PAIR} -n --feature psnr=enable_chroma=false --precision max").stdout
    assert features == f"psnr_y: {pooled['psnr_y']['mean']:.17g}\n"
    done = desk.run(f"{PAIR} -o log")
    assert done.stdout == ""
    assert done.stderr == ""


def test_a_collection_prints_its_interval(desk, need_models):
    need_models("vmaf_b_v0.6.3")
    lines = desk.run(f"{PAIR} -m version=vmaf_b_v0.6.3").stdout.splitlines()
    form = r"vmaf_b_v0.6.3: (\S+), ci.p95: \[(\S+), (\S+)\], stddev: \S+"
    bagging, low, high = map(float, re.fullmatch(form, lines[1]).groups())
    assert low < bagging < high


@pytest.mark.parametrize(
    ("output", "start"),
    [
        ("a.JSON", "{\n"),
        ("a.csv", "Frame,"),
        ("a.sub", "{0}{1}"),
        ("a.ndjson", '{"'),
        ("a.log", "<VMAF"),
        ("a.json --xml", "<VMAF"),
    ],
)
def test_the_extension_chooses_the_format(desk, output, start):
    desk.run(f"{PAIR} -o {output}")
    assert (desk / output.split()[0]).read_text().startswith(start)


def test_presets_equal_their_expansions(desk, need_models):
    need_models("vmaf_v0.6.1neg vmaf_4k_v0.6.1 vmaf_4k_v0.6.1neg")
    for clip, name in zip(make_pair("natural_256x224_1frames"), ("ref", "dis"), strict=True):
        clip.write(desk / f"{name}.y4m")
    decibels = "enable_db=true:clip_db=true"
    aom = (
        "-m version=vmaf_v0.6.1 -m version=vmaf_v0.6.1neg:name=vmaf_neg "
        "--feature psnr=reduced_hbd_peak=true:enable_apsnr=true:min_sse=0.5 --feature ciede "
        f"--feature float_ssim=SCALE{decibels} --feature float_ms_ssim={decibels} "
        "--feature psnr_hvs"
    )
    expansions = {
        "--aom_ctc v2.0": aom.replace("SCALE", ""),
        "--aom_ctc v3.0": aom.replace("SCALE", "") + " --feature cambi",
        "--aom_ctc v7.0": aom.replace("SCALE", "scale=1:") + " --feature cambi",
        "--nflx_ctc v1.0": "-m version=vmaf_4k_v0.6.1 -m version=vmaf_4k_v0.6.1neg:name=vmaf_neg "
        f"--feature psnr=enable_apsnr=true --feature float_ssim={decibels} --feature cambi",
    }
    for preset, flags in expansions.items():
        assert desk.scores(f"{PAIR} {preset}") == desk.scores(f"{PAIR} {flags}")


def test_model_items(desk, need_models):
    need_models("vmaf_v0.6.1neg")
    limits = "vif.vif_enhn_gain_limit=1.0:adm.adm_enhn_gain_limit=1.0"
    scores = desk.scores(
        f"{PAIR} -m vmaf_v0.6.1 -m vmaf_v0.6.1neg -m 'version=vmaf_v0.6.1:name=a\\:b=c:{limits}' "
        "-m vmaf_v0.6.1:name=phone:enable_transform -m vmaf_v0.6.1:name=tv:enable_transform=no "
        "-m vmaf_v0.6.1:name=one:enable_transform=1"
    )
    assert scores["a:b=c"] == scores["vmaf_v0.6.1neg"] != scores["vmaf"]
    assert scores["tv"] == scores["vmaf"] != scores["phone"] == scores["one"]


def test_ranges_join_into_the_whole_run(desk):
    whole = desk.log(f"{PAIR} --feature psnr")["frames"]
    parts = [desk.log(f"{PAIR} --feature psnr --frames {r}") for r in (":1", "1:7", "7:11", "11:")]
    assert [frame for part in parts for frame in part["frames"]] == whole
    assert not any(part["warnings"] for part in parts)
    desk.refused(f"{PAIR} --frames 12:20", 234, "12 frames")
    desk.refused(f"{PAIR} --frames 1:4 --subsample 5", 234, "selects no frame")


def test_skipped_frames_are_not_seen(desk, clips):
    clips[0][3:8].write(desk / "a.y4m")
    clips[1][3:8].write(desk / "b.y4m")
    clips[1][2:].write(desk / "late.y4m")
    skipping = "-r ref.y4m -d late.y4m --frame_skip_ref 3 --frame_skip_dist 1 --frame_cnt 5"
    assert desk.scores(skipping) == desk.scores("-r a.y4m -d b.y4m")


def test_strict_and_min_score_set_the_status_and_keep_the_log(desk, clips):
    mean = desk.log(PAIR)["pooled_metrics"]["vmaf"]["mean"]
    desk.run(f"{PAIR} --strict --min_score {mean!r}")
    desk.run(f"{PAIR} --min_score {mean + 0.001} -o low.json", 4)
    clips[1][:5].write(desk / "short.y4m")
    desk.run("-r ref.y4m -d short.y4m --strict -o short.json", 3)
    assert len(json.loads((desk / "low.json").read_text())["frames"]) == 12
    assert len(json.loads((desk / "short.json").read_text())["frames"]) == 5


def test_without_a_reference_each_input_keeps_its_own_size(desk):
    make_pair("bands_256x224_2frames")[1].write(desk / "a.y4m")
    make_pair("bands_288x240_2frames")[1].write(desk / "b.y4m")
    desk.run("--no-reference -d a.y4m -d b.y4m --feature cambi --precision max -o {}.json")
    for name in "ab":
        alone = desk.log(f"-r {name}.y4m -d {name}.y4m -n --feature cambi")["frames"]
        assert json.loads((desk / f"{name}.json").read_text())["frames"] == alone
    desk.run("--no-reference -d a.y4m -d b.y4m --feature cambi -o {}.xml")
    assert 'qualityWidth="256"' in (desk / "a.xml").read_text()
    desk.refused("--no-reference -d dis.y4m --feature psnr", 1, "reference")


def on_terminal(desk, line):
    ours, theirs = pty.openpty()
    process = subprocess.Popen(desk.command(line), cwd=desk.folder, stdout=theirs, stderr=theirs)
    os.close(theirs)
    text = b""
    with pytest.raises(OSError):  # the end of a terminal's output
        while True:
            text += os.read(ours, 65536)
    os.close(ours)
    assert process.wait() == 0
    return text.decode()


@pytest.mark.posix
def test_a_terminal_gets_progress_and_readable_lists(desk):
    shown = on_terminal(desk, f"{PAIR} -o log.xml")
    assert shown.startswith("VMAF version ")
    assert re.search(r"12/12 frames +[\d.]+ FPS +0:00 left\r\nvmaf_v0.6.1: \d", shown)
    assert on_terminal(desk, f"{PAIR} -o log.xml -q") == ""
    assert re.search(r"vmaf_v0.6.1 .*\(default\)", on_terminal(desk, "--list-models"))
    assert "enable_chroma=true" in on_terminal(desk, "--list-features")


@pytest.mark.posix
@pytest.mark.parametrize("flag", ["-o", "--summary", "--report"])
def test_output_trouble_is_refused_and_harms_no_input(desk, flag):
    shutil.copy(desk / "dis.y4m", desk / "input.json")
    os.link(desk / "input.json", desk / "link.json")
    (desk / "full.json").symlink_to("/dev/full")
    (desk / "folder.json").mkdir()
    for name in ("input.json", "./link.json", "full.json", "missing/a.json", "folder.json"):
        desk.refused(f"-r ref.y4m -d input.json {flag} {name}", 255, name)
    assert (desk / "input.json").read_bytes() == (desk / "dis.y4m").read_bytes()


def test_outputs_do_not_overwrite_one_another(desk):
    desk.refused(f"{PAIR} --summary ./refused.json", 1, "two outputs")
    desk.refused(f"{PAIR} -d ./dis.y4m -o {{}}.json", 1, "two outputs")


def test_a_full_standard_output_is_an_error(desk):
    with open("/dev/full", "w") as full:
        desk.run(PAIR, 255, capture_output=False, stdout=full, stderr=subprocess.PIPE)


def test_no_file_stands_in_for_a_closed_stream(desk):
    desk.refused("-r ref.y4m -d -", 255, 'cannot read "-"', preexec_fn=lambda: os.close(0))
    desk.run(PAIR, 255, preexec_fn=lambda: os.close(1))


@pytest.mark.parametrize("flag", ["--gpumask 1", "--no_hip"])
@pytest.mark.parametrize("variable", ["VMAF_BACKEND", "VMAF_FORCE_BACKEND"])
def test_a_flag_rules_out_the_environment_s_back_end(desk, flag, variable):
    assert desk.log(f"{PAIR} {flag}", env={**os.environ, variable: "hip"})["backend_used"] == "cpu"

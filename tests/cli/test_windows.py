"""What only Windows' program must do. `packaging/check windows` runs these under Wine."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.windows
PSNR = "-n --feature psnr"


def native(path):
    return str(path) if os.name == "nt" else "Z:" + str(path).replace("/", "\\")


def test_the_program_expands_patterns_itself(desk):
    (desk / "rungs").mkdir()
    for name in "b.y4m", "A映.Y4M", "c.y4m.part":
        shutil.copy(desk / "dis.y4m", desk / "rungs" / name)
    desk.run(rf"-r ref.y4m -d 'rungs\*.y4m' {PSNR} --summary table.json")
    files = [row["file"] for row in json.loads((desk / "table.json").read_bytes())]
    assert list(dict.fromkeys(files)) == [r"rungs\A映.Y4M", r"rungs\b.y4m"]
    assert "*.mp4" in desk.run(rf"-r ref.y4m -d 'rungs\*.mp4' {PSNR}", 255).stderr


def test_paths_beyond_260_characters(studio):
    folder = "/".join(4 * ["é" + "x" * 80])
    (studio / folder).mkdir(parents=True)
    studio.derive("-c:v libx264 -qp 0", f"{folder}/b.mp4")
    studio.run(f"-r ref.y4m -d {folder}/b.mp4 {PSNR} -o '{native(studio / folder)}\\a.csv'")
    studio.run(f"-r ref.y4m -d dis.y4m {PSNR} -o a.csv")
    assert (studio / folder / "a.csv").read_bytes() == (studio / "a.csv").read_bytes()


@pytest.mark.parametrize("form", ["{}", "path={}", "path={}:name=vmaf"])
def test_a_drive_s_colon_stays_in_a_model_s_path(desk, form):
    if "VMAF_MODEL_DIR" not in os.environ:
        pytest.skip("VMAF_MODEL_DIR is not set")
    shutil.copy(Path(os.environ["VMAF_MODEL_DIR"], "vmaf_v0.6.1.json"), desk / "x.json")
    model = form.format(native(desk / "x.json"))
    pair = "-r ref.y4m -d dis.y4m"
    assert desk.scores(f"{pair} -m '{model}'") == desk.scores(pair)


def test_pipes_are_binary(desk):
    video = (desk / "dis.y4m").read_bytes()[:-4] + b"\x1a\r\n\x1a"
    (desk / "b.y4m").write_bytes(video)
    run = f"-r ref.y4m {PSNR} --csv -o -"
    piped = desk.run(f"{run} -d -", input=video, text=False).stdout
    assert piped == desk.run(f"{run} -d b.y4m", text=False).stdout
    assert piped.count(b"\n") == 13 and b"\r" not in piped


def test_no_dll_comes_from_the_working_folder_or_the_path(desk):
    clean = desk.run("--list-backends").stdout
    for name in "nvcuda", "OpenCL", "vmafx_hip", "vmafx_sycl":
        (desk / f"{name}.dll").write_text("loading this would fail in another way")
    variables = os.environ | {"WINEPATH": native(desk.folder)}
    variables["PATH"] = f"{desk.folder}{os.pathsep}{variables['PATH']}"
    assert desk.run("--list-backends", env=variables).stdout == clean


@pytest.mark.skipif(os.name == "nt", reason="only Wine turns a signal into Ctrl-C")
def test_ctrl_c_keeps_the_frames_done(desk):
    header, frames = (desk / "ref.y4m").read_bytes().split(b"\n", 1)
    (desk / "long.y4m").write_bytes(header + b"\n" + frames * 500)
    command = desk.command("-r long.y4m -d long.y4m --align off --threads 0 --ndjson -o -")
    with subprocess.Popen(command, cwd=desk.folder, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        *scored, last = map(json.loads, process.stdout.read().splitlines())
    assert process.returncode == 130
    assert last["incomplete"] and len(scored) < 5999


def test_a_pipe_between_windows_programs(desk):
    *host, program = desk.program.command
    line = f"type dis.y4m | {native(program)} -r ref.y4m -d - {PSNR} -o piped.csv"
    subprocess.run([*host, "cmd", "/c", line], cwd=desk.folder, check=True, timeout=60)
    desk.run(f"-r ref.y4m -d dis.y4m {PSNR} -o file.csv")
    assert (desk / "piped.csv").read_bytes() == (desk / "file.csv").read_bytes()

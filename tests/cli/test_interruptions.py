"""After a signal, each output is marked incomplete or left alone, and no draft remains."""

import contextlib
import csv
import fcntl
import json
import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.clips import make_clip

pytestmark = pytest.mark.posix

SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)


def status_after(number):
    return 130 if number == signal.SIGINT else -number


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def catches(process, number):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"SigCgt:\s*(\w+)", status)[1], 16) >> (number - 1) & 1


def has_begun_a_file(folder):
    """The draft that only tests the folder stays empty."""
    with contextlib.suppress(FileNotFoundError):
        return any(path.suffix != ".y4m" and path.stat().st_size for path in folder.iterdir())


def write_repeated(path, frames):
    header, frame = make_clip("natural", 0, 64, 48, frames=1).y4m().split(b"\n", 1)
    path.write_bytes(header + b"\n" + frame * frames)


@contextlib.contextmanager
def stall(desk, flags, **options):
    """A run that has scored frames of a pipe, as its terminal shows, and waits for more."""
    write_repeated(desk / "long.y4m", 100)
    write_repeated(desk / "start.y4m", 60)
    ours, theirs = pty.openpty()
    command = desk.command(f"-r long.y4m -d - --threads 0 --align off {flags}")
    streams = PIPES | {"stderr": theirs}
    with subprocess.Popen(command, cwd=desk.folder, bufsize=0, **streams, **options) as process:
        os.close(theirs)
        process.stdin.write((desk / "start.y4m").read_bytes())
        shown = b""
        while not re.search(rb"\b[3-6]\d(/\d+)? frames", shown):
            shown += os.read(ours, 4096)
        try:
            yield process
        finally:
            process.kill()
    os.close(ours)


def interrupt(desk, flags, number=signal.SIGINT):
    with stall(desk, flags) as process:
        process.send_signal(number)
        assert process.wait(30) == status_after(number)
        assert not list(desk.folder.glob(".*"))
        return process.stdout.read().decode()


def page_data(text):
    return json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', text, re.S)[1])


def all_rows_marked(text):
    return {row["incomplete"] for row in csv.DictReader(text.splitlines())} == {"1"}


MARKS = {
    "-o out.json": lambda text: json.loads(text)["incomplete"],
    "-o out.ndjson": lambda text: json.loads(text.splitlines()[-1])["incomplete"],
    "-o out.xml": lambda text: ElementTree.fromstring(text).find("receipt").get("incomplete"),
    "-o out.csv": all_rows_marked,
    "-o out.sub": lambda text: text.count("|incomplete: 1|\n") == text.count("\n") > 0,
    "--summary out.csv": all_rows_marked,
    "--summary out.json": lambda text: json.loads(text)[0]["incomplete"],
    "--report out.html": lambda text: page_data(text)["inputs"][0]["receipt"]["incomplete"],
}


@pytest.mark.parametrize("flags", MARKS)
def test_each_output_is_marked_only_after_an_interruption(desk, flags):
    path = desk / flags.split()[1]
    interrupt(desk, flags)
    assert MARKS[flags](path.read_text())
    desk.run(f"-r ref.y4m -d dis.y4m {flags}")
    text = path.read_text()
    assert "incomplete" not in (str(page_data(text)) if "html" in flags else text)


@pytest.mark.parametrize("number", SIGNALS)
def test_standard_output_is_marked(desk, number):
    assert re.fullmatch(r"vmaf_v0.6.1: [\d.]+ \(incomplete\)\n", interrupt(desk, "", number))
    rows = interrupt(desk, "-d long.y4m", number).splitlines()[1:]
    assert [row.split()[-1] for row in rows] == ["(incomplete)"] * 2


@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_after_the_last_frame_costs_only_the_pictures(desk, number):
    write_repeated(desk / "a.y4m", 400)
    command = desk.command("-r a.y4m -d a.y4m --json -o - --report a.html")
    with subprocess.Popen(command, cwd=desk.folder, bufsize=0, **PIPES) as process:
        first = process.stdout.read(1)  # the log is longer than the pipe, so the report waits
        process.send_signal(number)
        log = json.loads(first + process.stdout.read())
        assert process.wait(30) == status_after(number)
    assert (len(log["frames"]), log.get("incomplete")) == (400, None)
    data = page_data((desk / "a.html").read_text())
    assert data["incomplete"]
    assert not any(still["images"] for still in data["stills"])


@pytest.mark.parametrize("number", SIGNALS)
def test_before_the_first_frame_an_older_file_stays(desk, number):
    (desk / "out.ndjson").write_text("older")
    command = desk.command("-r ref.y4m -d - -o out.ndjson --report out.html")
    with subprocess.Popen(command, cwd=desk.folder, **PIPES) as process:
        wait_until(lambda: catches(process, number))
        process.send_signal(number)
        assert process.wait(30) == status_after(number)
    assert (desk / "out.ndjson").read_text() == "older"
    assert sorted(p.name for p in desk.folder.iterdir()) == ["dis.y4m", "out.ndjson", "ref.y4m"]


def test_a_hang_up_that_nohup_ignores_stays_ignored(desk):
    def ignore():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    with stall(desk, "", preexec_fn=ignore) as process:
        process.send_signal(signal.SIGHUP)
        assert b"incomplete" not in process.communicate(timeout=30)[0]
    assert process.returncode == 0


@pytest.mark.parametrize("number", SIGNALS)
def test_signals_while_a_draft_is_written_leave_none(desk, number):
    write_repeated(desk / "a.y4m", 3000)
    flags = "-r a.y4m -d a.y4m -n --feature psnr --align off -o a.json --report a.html"
    with subprocess.Popen(desk.command(flags), cwd=desk.folder, **PIPES) as process:
        wait_until(lambda: has_begun_a_file(desk.folder))
        while process.poll() is None:
            process.send_signal(number)
    assert not list(desk.folder.glob(".*"))
    assert len(json.loads((desk / "a.json").read_text())["frames"]) == 3000
    assert not (desk / "a.html").exists() or (desk / "a.html").read_text().endswith("</html>\n")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_reader_that_stopped_cannot_keep_the_program_alive(desk, number):
    with stall(desk, "--json -o -") as process:
        fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, 4096)
        process.send_signal(number)
        process.stdout.read(1)
        process.send_signal(number)
        assert process.wait(30) == -number

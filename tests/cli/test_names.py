"""Names stay text, in every output and on a terminal."""

import os
import shutil
import unicodedata

import pytest

# An escape sequence, a bell, DEL, an 8-bit CSI as a character and as a byte, and a reversal.
STEERING = os.fsdecode(b"a\x1b[2J\x07\x7f\xc2\x9b\x9b\xe2\x80\xae\xff\xc3\xa9z")
SHOWN = "a?[2J??????éz"


def printed(desk, *arguments):
    done = desk.program.run(*arguments, cwd=desk.folder, text=False)
    text = (done.stdout + done.stderr).decode()  # fails unless it is UTF-8
    assert {c for c in text if unicodedata.category(c) in ("Cc", "Cf")} == {"\n"}
    return text


@pytest.mark.posix
@pytest.mark.parametrize(
    "flags",
    [
        "-d NAME.missing",
        "-d dis.y4m NAME",
        "-d dis.y4m --NAME",
        "-d dis.y4m -o NAME/log",
        "-d NAME.y4m",
        "-d NAME.y4m -d dis.y4m",
        "-d NAME.y4m --min_score 101",
        "-d dis.y4m -m NAME",
        "-d dis.y4m --feature psnr=NAME=1",
        "-d dis.y4m -d ref.y4m -m vmaf_v0.6.1 -m vmaf_v0.6.1:name=NAME",
    ],
)
def test_no_name_steers_the_terminal(desk, clips, flags):
    clips[1][:5].write(desk / f"{STEERING}\n\r.y4m")
    words = [word.replace("NAME", f"{STEERING}\n\r") for word in flags.split(" ")]
    assert f"{SHOWN}??" in printed(desk, "-r", "ref.y4m", *words)


@pytest.mark.parametrize(
    "flags",
    [
        *(f"--{form} -o -" for form in ("csv", "sub", "json", "ndjson", "xml")),
        "--summary -",
    ],
)
def test_no_name_steers_the_terminal_from_a_log(desk, flags):
    shutil.copy(desk / "dis.y4m", desk / STEERING)
    model = f"vmaf_v0.6.1:name={STEERING}"
    assert "éz" in printed(desk, "-r", "ref.y4m", "-d", STEERING, "-m", model, *flags.split())


def test_a_tag_does_not_steer_the_terminal(desk):
    (desk / "a.y4m").write_bytes(b"YUV4MPEG2 W96 H64 F25:1 C\x1b[2J\nFRAME\n")
    assert "a.y4m" in printed(desk, "-r", "ref.y4m", "-d", "a.y4m")


def test_a_name_cannot_style_or_split_a_subtitle(desk):
    done = desk.run("-r ref.y4m -d dis.y4m -m 'vmaf_v0.6.1:name={y\\:i}|a' --sub -o -")
    assert "|_y:i__a: " in done.stdout

"""The installed copy and the packages, used from outside the checkout."""

import json
import re
import shutil
import subprocess

import pytest
from support.clips import make_pair
from support.program import BUILD, ROOT, Program


@pytest.fixture(scope="module")
def scored(vmaf, pair):
    """A pair's arguments, and its mean as the program in the build folder prints it."""
    arguments = pair("natural_176x144")
    return arguments, f"{vmaf.log(*arguments)['pooled_metrics']['vmaf']['mean']:f}"


def compile_client(installed, source, *package):
    options = json.loads((BUILD / "meson-info" / "intro-buildoptions.json").read_text())
    sanitizers = next(option["value"] for option in options if option["name"] == "b_sanitize")
    flags = installed.run("pkg-config", "--cflags", "--libs", *package).split()
    if "--static" in package:
        flags[flags.index("-lvmaf")] = "-l:libvmaf.a"
    if sanitizers not in ("none", []):
        flags.append(
            f"-fsanitize={sanitizers if isinstance(sanitizers, str) else ','.join(sanitizers)}"
        )
    client = installed.prefix / "client"
    installed.run("cc", "-Wall", "-Wextra", "-Werror", source, *flags, "-o", client)
    return client


def test_the_program_scores_and_finds_its_modules(installed, scored, vmaf):
    arguments, mean = scored
    assert mean in installed.run(installed.prefix / "bin/vmaf", *arguments)
    built = {module.name for module in BUILD.glob("src/**/vmafx_*.so")}
    assert {module.name for module in installed.prefix.glob("lib*/**/vmafx_*.so")} == built
    listing = Program(str(installed.prefix / "bin/vmaf")).run("--list-backends").stdout
    compiled = re.compile(r'"compiled": \w+')
    assert compiled.findall(listing) == compiled.findall(vmaf.run("--list-backends").stdout)


def test_the_example_builds_and_scores(installed, scored):
    (_, reference, _, distorted), mean = scored
    example = installed.prefix / "share/doc/vmafx/examples/score.c"
    assert (
        installed.run(compile_client(installed, example, "vmafx"), reference, distorted)
        == f"{mean}\n"
    )


def test_the_example_on_frames_prints_the_program_s_scores(installed, vmaf, need_models, tmp_path):
    need_models("vmaf_v0.6.1")
    paths = [tmp_path / "ref.yuv", tmp_path / "dis.yuv"]
    for clip, path in zip(make_pair("natural_64x48"), paths, strict=True):
        clip.write(path)
    raw = ["-w", 64, "-h", 48, "-p", 420, "-b", 8]
    log = vmaf.log("-r", paths[0], "-d", paths[1], *raw, "--feature", "psnr")
    expected = [
        f"{frame['frameNum']} {frame['metrics']['vmaf']:f} {frame['metrics']['psnr_y']:f}"
        for frame in log["frames"]
    ]
    example = installed.prefix / "share/doc/vmafx/examples/frames.c"
    client = compile_client(installed, example, "vmafx")
    assert installed.run(client, "64", "48", *paths).splitlines() == expected


@pytest.mark.parametrize("linking", [[], ["--static"]])
def test_a_libvmaf_client_links(installed, linking, tmp_path):
    source = tmp_path / "client.c"
    source.write_text(
        "#include <libvmaf.h>\n#include <libvmaf/libvmaf_cuda.h>\n"
        "int vx_alloc = 0; /* a name that the library uses inside */\n"
        "int main(void) { VmafContext *c; VmafConfiguration config = {0};\n"
        "return vx_alloc || vmaf_init(&c, config) || vmaf_close(c); }\n"
    )
    client = compile_client(installed, source, "libvmaf >= 3.2.0", *linking)
    installed.run(client)
    assert ("libvmaf.so.3" in installed.run("ldd", client)) == (not linking)


def test_the_manual_has_every_flag_and_the_licences_are_there(installed, vmaf):
    manual = (installed.prefix / "share/man/man1/vmaf.1").read_text().replace("\\-", "-")
    flags = re.findall(r"--[a-z][\w-]+", vmaf.run("--help").stdout)
    assert len(flags) > 40
    assert [flag for flag in flags if flag not in manual] == []
    documents = installed.prefix / "share/doc/vmafx"
    assert (documents / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()
    assert "Netflix" in (documents / "LICENSE.models").read_text()


@pytest.mark.parametrize(
    ("previous", "word", "expected"),
    [
        ("vmaf", "--subs", ["--subsample"]),
        ("--align", "", ["check", "auto", "off"]),
        ("-p", "42", ["420", "422"]),
        ("-m", "vmaf_4", ["vmaf_4k_v0.6.1", "vmaf_4k_v0.6.1neg"]),
        ("--feature", "ad", ["adm"]),
        ("--summary", "", []),
        ("--decoder", "", ["auto", "software", "hardware"]),
        ("--device", "", ["all"]),
        ("--precision", "", ["legacy", "max", "full"]),
        ("-q", "", []),
        ("vmaf", "--ba", ["--backend"]),
    ],
)
def test_completion(installed, previous, word, expected):
    script = (
        '. share/bash-completion/completions/vmaf; _vmaf bin/vmaf "$1" "$2"; echo "${COMPREPLY[@]}"'
    )
    assert installed.run("bash", "-c", script, "bash", word, previous).split() == expected


@pytest.mark.full
def test_the_packages_score(scored, tmp_path):
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("making a .deb needs dpkg-dev")
    subprocess.run([ROOT / "packaging/make-package", BUILD, tmp_path], check=True)
    (deb,), (tarball,) = tmp_path.glob("*.deb"), tmp_path.glob("*.tar.gz")
    subprocess.run(["dpkg-deb", "--extract", deb, tmp_path], check=True)
    subprocess.run(["tar", "-xf", tarball, "-C", tmp_path], check=True)
    assert b"libjansson" in subprocess.check_output(["dpkg-deb", "--field", deb, "Depends"])
    programs = list(tmp_path.glob("*/bin/vmaf"))
    assert len(programs) == 2
    arguments, mean = scored
    for program in programs:
        assert mean in Program(str(program)).run(*arguments, cwd=tmp_path).stdout

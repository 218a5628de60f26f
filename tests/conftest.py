import functools
import json
import os
import signal

import pytest
from support.program import BUILD, Program, builds, pair_arguments

# A user's own settings must not change what the tests run.
for variable in list(os.environ):
    if variable.startswith("VMAF_") and variable != "VMAF_MODEL_DIR":
        del os.environ[variable]

# Under nohup or in the background, the programs that tests interrupt would ignore it too.
for number in (signal.SIGINT, getattr(signal, "SIGHUP", signal.SIGINT)):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


def pytest_collection_modifyitems(items):
    on_windows = os.name == "nt" or os.environ.get("VMAFX_PROGRAM", "").endswith(".exe")
    foreign = "posix" if on_windows else "windows"
    items[:] = [item for item in items if not item.get_closest_marker(foreign)]


def pytest_terminal_summary(terminalreporter):
    """A test that runs other tests records those that skipped, and CI sees them as its own."""
    for report in terminalreporter.getreports("passed"):
        for name, value in report.user_properties:
            if name == "skipped":
                terminalreporter.write_line(f"SKIPPED {value}")


@pytest.fixture(scope="session")
def vmaf():
    """Our program. VMAFX_PROGRAM may give another command, such as one under an emulator."""
    return Program(os.environ.get("VMAFX_PROGRAM", str(BUILD / "vmaf")))


@pytest.fixture(scope="session")
def pair(tmp_path_factory):
    """pair("natural_64x48_10bit") gives ["-r", path, "-d", path]; see clips.make_pair."""
    return functools.partial(pair_arguments, tmp_path_factory.mktemp("pairs"))


@pytest.fixture(scope="session")
def need_module(vmaf, pair, tmp_path_factory):
    """need_module("ffmpeg" or "filters") skips the test if the program was built without that
    module. If it was built and does not load, the test fails."""
    junk = tmp_path_factory.mktemp("probe") / "nothing"
    junk.write_text("no video")

    @functools.cache
    def complaint(name):
        filtered = [*pair("flat_32x32_1frames"), "--ref_filter", "null"]
        job = filtered if name == "filters" else ["-r", junk, "-d", junk]
        said = vmaf.run(*job, "-n", "--feature", "psnr").stderr
        built = "VMAFX_PROGRAM" not in os.environ and builds(f"vmafx_{name}")
        return (said if "needs FFmpeg's lib" in said else ""), built

    def need(name):
        said, built = complaint(name)
        if "is not built" in said and not built:
            pytest.skip(f"this build lacks the module {name}")
        assert not said

    return need


@pytest.fixture(scope="session")
def need_models(vmaf):
    """need_models(text) skips the test if the text names a model that no source supplied."""
    models = json.loads(vmaf.run("--list-models").stdout)["models"]
    missing = [model["name"] for model in models if not model["available"]]
    data = BUILD / "src/model/embedded_cvvdp.c"  # a download has no build folder, and lacks nothing
    if data.exists() and "NULL;" in data.read_text():
        missing.append("cvvdp")

    def need(text):
        for name in missing:
            if name in text:
                pytest.skip(f"this build lacks the model {name}")

    return need

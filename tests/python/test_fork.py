"""Each case is a process of its own, whose children end by SIGALRM if they hang."""

import subprocess
import sys

import pytest

PROLOGUE = """
import gc, multiprocessing, os, signal, sys, threading, numpy as np, pytest, vmafx
paths = sys.argv[1:3]
frames = np.random.default_rng(0).integers(16, 235, (2, 64, 96), dtype="u1")
def means(_=None):
    return vmafx.score(*paths, threads=2).mean, vmafx.score(*frames, threads=2).mean
expected = means()
scorer = vmafx.Scorer(threads=2)
scorer.submit(*frames)
def is_child():
    if pid := os.fork():
        assert os.waitpid(pid, 0)[1] == 0
    else:
        signal.alarm(30)
    return not pid
"""

CASES = {
    "exits": "if is_child(): sys.exit()",
    "drops the scorer": "if is_child(): del scorer; gc.collect(); sys.exit()",
    "leaves a with block": "with vmafx.Scorer() as other:\n other.submit(*frames)\n"
    " if is_child(): sys.exit()",
    "scores anew": "if is_child(): sys.exit(means() != expected)",
    "is of a pool": """
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map_async(means, range(3)).get(60) == [expected] * 3""",
    "touches the scorer": """
with scorer._lock:  # as if another thread were in a call
    if is_child():
        for call in lambda: scorer.submit(*frames), scorer.wait, scorer.finish:
            pytest.raises(vmafx.Error, call).match("parent process")
        sys.exit()""",
    "takes an unused scorer": """
unused = vmafx.Scorer(threads=2)
if is_child():
    unused.submit(*frames)
    sys.exit(unused.finish().mean != expected[1])""",
    "comes from a progress call": """
class Enough(Exception): pass
def progress(*_):
    if not is_child(): raise Enough
try:
    vmafx.score(paths[0], sys.argv[3], progress=progress)
except vmafx.Error as failure:
    sys.exit("parent process" not in str(failure) or means() != expected)
except Enough:
    pass""",
}


@pytest.mark.parametrize("case", CASES)
def test_a_child_that(case, write_pair, tmp_path):
    subprocess.run(["mkfifo", pipe := tmp_path / "silent"], check=True)
    code = f"{PROLOGUE}{CASES[case]}\nassert scorer.finish().mean == expected[1]"
    command = [sys.executable, "-c", code, *write_pair("natural_96x64"), pipe]
    subprocess.run(command, check=True, timeout=120)

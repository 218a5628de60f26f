"""The targets that a native build takes from what nvidia-smi says of the machine's cards."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "src/gpu/cuda/images.py"


@pytest.mark.posix
@pytest.mark.parametrize(
    ("cards", "targets"),
    [("", "75 80 90"), ("89 86 120", "80 90"), ("[N/A]", "75 80 90"), ("86 unknown", "75 80 90")],
)
def test_a_card_that_is_not_known_gets_every_target(tmp_path, cards, targets):
    nvcc = tmp_path / "nvcc"
    nvcc.write_text("#!/bin/sh\necho sm_75 sm_80 sm_86 sm_90\n")
    nvcc.chmod(0o755)
    command = [sys.executable, SCRIPT, "targets", nvcc, *cards.split()]
    assert subprocess.check_output(command, text=True).strip() == targets

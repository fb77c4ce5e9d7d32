"""Constants and subprocess helpers for the packaging tests."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE_DIRECTORY = Path(__file__).resolve().parents[2]
BUILD_DIRECTORY = Path(os.environ.get("MSTOOL", "build/mstool")).resolve().parent
SAMPLE_GRAPH = SOURCE_DIRECTORY / "datasets/sample.gr"
SAMPLE_WEIGHT = 705815

PACKAGING_MARKS = [
    pytest.mark.any_device,
    pytest.mark.skipif(
        os.environ.get("MSTOOL_SANITIZED") == "1", reason="a sanitized build is not installable"
    ),
]


def run_command(*command, **options):
    """Returns the standard output. Skips the test if `command` names a tool that is not on PATH."""
    if "/" not in str(command[0]) and not shutil.which(command[0]):
        pytest.skip(f"requires {command[0]}")
    process = subprocess.run(command, capture_output=True, text=True, **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def get_head_commit():
    if not (SOURCE_DIRECTORY / ".git").exists():
        pytest.skip("requires a git checkout")
    return run_command("git", "-C", SOURCE_DIRECTORY, "rev-parse", "HEAD").strip()

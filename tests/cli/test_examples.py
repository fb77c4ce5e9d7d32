"""Runs the code blocks of each section of docs/examples.md."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from pictures import require_cairo

PAGE = (Path(__file__).parents[2] / "docs" / "examples.md").read_text(encoding="utf-8")
SECTIONS = dict(section.split("\n", 1) for section in PAGE.split("\n## ")[1:])


@pytest.mark.parametrize("title", SECTIONS)
def test_an_example_prints_what_the_page_shows(mstool, title):
    blocks = re.findall(r"^```(sh|console)\n(.*?)^```", SECTIONS[title], re.MULTILINE | re.DOTALL)
    assert "console" in dict(blocks)
    for language, text in blocks:
        if ".pdf" in text:
            require_cairo(mstool)
        script = text if language == "sh" else "".join(re.findall(r"(?m)^\$ (.*\n)", text))
        prelude = f'mstool() {{ "$MSTOOL" --device {mstool.device} "$@"; }}\n'
        output = subprocess.check_output(
            ["sh", "-ec", prelude + script], env=os.environ | {"MSTOOL": mstool.binary}, timeout=60
        )
        if language == "console":
            assert output.decode() == re.sub(r"(?m)^\$ .*\n", "", text)

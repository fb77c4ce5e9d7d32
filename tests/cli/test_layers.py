"""scripts/check_layers.py, on small source trees."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/check_layers.py"


@pytest.mark.any_device
@pytest.mark.parametrize(
    ("includes", "expected"),
    [
        ({"mst/new/a.c": "core/b.h", "core/b.h": "stdio.h"}, ""),
        ({"core/a.c": "mst/b.h", "mst/b.h": "stdio.h"}, "core/a.c: core/ may not include mst/b.h"),
        ({"tools/x/a.c": "../../core/b.h", "core/b.h": "stdio.h"}, "tools/x/a.c: tools/ may not"),
        ({"new/a.c": "stdio.h"}, "new/a.c: its directory is missing"),
        (
            {"mst/a.c": "mst/b.h", "mst/b.c": "a.h", "mst/a.h": "math.h", "mst/b.h": "math.h"},
            "include cycle: mst/",
        ),
    ],
)
def test_violations_are_reported(tmp_path, includes, expected):
    for name, header in includes.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f'#include "{header}"\n')
    command = [sys.executable, SCRIPT, *includes]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.stderr.startswith(expected)
    assert result.returncode == bool(expected)

"""The generated tables of docs/performance.md.

A suite's tables are between `<!-- begin SUITE -->` and `<!-- end SUITE -->`. There is one for each
machine, which starts with `<!-- machine NAME -->`.
"""

import re
from pathlib import Path

from process import BenchmarkError


def find_section(document: Path, suite: str) -> re.Match[str]:
    pattern = f"<!-- begin {suite} -->\n(.*?)<!-- end {suite} -->"
    section = re.search(pattern, document.read_text(), re.DOTALL)
    if not section:
        raise BenchmarkError(f"{document} has no markers for the suite {suite}")
    return section


def read_tables(document: Path, suite: str) -> dict[str, str]:
    """Returns the Markdown of each machine's table."""
    parts = re.split("<!-- machine (.*) -->\n", find_section(document, suite)[1])
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def write_table(document: Path, suite: str, machine: str, markdown: str) -> None:
    """Replaces the table of `machine`, or appends it to the section."""
    tables = read_tables(document, suite) | {machine: f"\n{markdown}\n\n"}
    body = "".join(f"<!-- machine {name} -->\n{text}" for name, text in tables.items())
    section = find_section(document, suite)
    document.write_text(
        section.string[: section.start(1)] + body + section.string[section.end(1) :]
    )

"""An SVG bar chart of the speedups in the document's solve tables."""

from collections.abc import Iterator
from html import escape
from pathlib import Path

from document import read_tables
from runner import LARGE_GRAPHS
from tables import parse_rows

WIDTH = 720
BAR_LEFT = 170
MAX_BAR_LENGTH = 480
ROW_HEIGHT = 22
COLORS = {"gpu": "#3b8a3f", "cpu": "#3b6ea5"}


def draw_panel(document: Path, device: str) -> Iterator[str]:
    """Yields rows of SVG, each at y = 0, for the first machine whose table has speedups."""
    for machine, table in read_tables(document, f"{device}-solve").items():
        speedups = {
            row[0]: float(row[-1][:-1].replace(",", ""))
            for row in parse_rows(table)
            if row[0] in LARGE_GRAPHS and row[-1].endswith("x")
        }
        if not speedups:
            continue
        unit = MAX_BAR_LENGTH / max(1, *speedups.values())
        title = f"{device.upper()} solve on {machine}: speedup over the fastest baseline (line: 1x)"
        yield f'<text x="12" font-weight="bold">{escape(title)}</text>'
        for name, speedup in speedups.items():
            yield (
                f'<text x="{BAR_LEFT - 8}" text-anchor="end">{name}</text>'
                f'<rect x="{BAR_LEFT}" y="-13" width="{speedup * unit:.1f}" height="16" '
                f'fill="{COLORS[device]}"/>'
                f'<path d="M{BAR_LEFT + unit:.1f} -16v{ROW_HEIGHT}" stroke="#222"/>'
                f'<text x="{BAR_LEFT + max(speedup, 1) * unit + 6:.1f}">{speedup:.1f}x</text>'
            )
        yield ""
        return


def write_chart(document: Path) -> None:
    """Writes speed.svg in the directory of `document`."""
    rows = [row for device in COLORS for row in draw_panel(document, device)]
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" '
        f'height="{len(rows) * ROW_HEIGHT}" font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        *(
            f'<g transform="translate(0 {index * ROW_HEIGHT})">{row}</g>'
            for index, row in enumerate(rows, 1)
            if row
        ),
        "</svg>\n",
    ]
    document.with_name("speed.svg").write_text("\n".join(lines))

"""Markdown tables, and the formats of their numbers."""


def format_row(*cells: str) -> str:
    return "| " + " | ".join(cells) + " |"


def parse_rows(markdown: str) -> list[list[str]]:
    """Returns the cells of the header and of each data row."""
    lines = [line for line in markdown.splitlines() if line.startswith("| ")]
    return [[cell.strip() for cell in line[1:-1].split("|")] for line in lines]


class Table:
    """Also prints each row when it is added, to show progress."""

    def __init__(self, caption: str, *columns: str) -> None:
        self.caption = caption
        self.lines = [format_row(*columns), "|---|" + "--:|" * (len(columns) - 1)]
        print(f"\n{caption}\n", *self.lines, sep="\n", flush=True)

    def add_row(self, *cells: str | float | None) -> None:
        texts = (cell if isinstance(cell, str) else format_number(cell) for cell in cells)
        self.lines.append(format_row(*texts))
        print(self.lines[-1], flush=True)


def format_number(value: float | None) -> str:
    """Returns about three significant digits, or a dash for None."""
    if value is None:
        return "-"
    decimals = 0 if value >= 100 else 1 if value >= 10 else 2 if value >= 0.1 else 3
    return f"{value:,.{decimals}f}"


def format_ratio(numerator: float | None, denominator: float = 1) -> str:
    return f"{format_number(numerator / denominator)}x" if numerator and denominator else "-"


def format_count(value: float, unit: str = "") -> str:
    for factor, prefix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if value >= 0.9995 * factor:  # the next smaller prefix would round to 1,000
            return format_number(value / factor) + prefix + unit
    return f"{value:.0f}{unit}"

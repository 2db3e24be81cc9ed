"""Draws the GEMM suite from the JSON of `tilewright-bench` as an SVG chart.

There is one panel for each mode. A bar is a speed as a multiple of cuBLAS's, or on a CPU, of
OpenBLAS's.
"""

from __future__ import annotations

import argparse
import json
import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

MEAN = "geometric mean"
# The libraries that get bars, by their names in the JSON.
LIBRARIES = {"tilewright": "Tilewright", "CLBlast": "CLBlast, untuned"}
# A bar that would pass this speed is cut short; its label still gives the figure.
LONGEST = 2.0

MARGIN, LABELS, PANEL, GAP, FIGURE = 20, 150, 106, 18, 28
TOP, ROW, BAR = 100, 26, 10

# The chart has its own background, so it is legible even where a page's theme is not the system's.
STYLE = """
text { font: 12px -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
.title { font-size: 16px } .title, .strong { font-weight: 600 }
.figure { font-size: 10px } .note { fill: #59636e }
.page { fill: #ffffff } .band { fill: #f3f5f7 } .parity { fill: #59636e }
.tilewright { fill: #2474d2 } .CLBlast { fill: #e08a1e }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 } .note, .parity { fill: #9198a1 }
  .page { fill: #0d1117 } .band { fill: #171d26 } .tilewright { fill: #4d9bf5 }
}
"""


@dataclass
class Panel:
    mode: str
    # By library, then by row.
    speeds: dict[str, dict[str, float]]


def read_panels(report: dict[str, Any], baseline: str, group: str) -> list[Panel]:
    panels: dict[str, Panel] = {}
    for row in report["comparisons"]:
        times = row["microseconds"]
        if row["routine"] != "gemm" or row.get("group", "suite") != group or baseline not in times:
            continue
        panel = panels.setdefault(row["mode"], Panel(row["mode"], {}))
        shape = row["problem"].removeprefix("gemm ").replace("x", "\N{MULTIPLICATION SIGN}")
        for library in filter(times.__contains__, LIBRARIES):
            panel.speeds.setdefault(library, {})[shape] = times[baseline] / times[library]
    for panel in panels.values():
        for speeds in panel.speeds.values():
            speeds[MEAN] = statistics.geometric_mean(speeds.values())
    return list(panels.values())


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" class="{style}">{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, style: str) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
    return f'<rect {place} class="{style}"/>'


def draw_panel(panel: Panel, rows: list[str], left: float) -> Iterator[str]:
    """The figures stand in a column before the bars, clear of the line at the baseline's speed."""
    origin, unit = left + FIGURE, (PANEL - FIGURE) / LONGEST
    yield text(left, TOP - 10, panel.mode, "strong")
    for at, row in enumerate(rows):
        y = TOP + at * ROW + (ROW - BAR * len(panel.speeds)) / 2
        for library, speeds in panel.speeds.items():
            if row in speeds:
                style = "figure strong" if row == MEAN else "figure"
                yield text(left, y + BAR - 2, f"{speeds[row]:.2f}", style)
                yield box(origin, y, unit * min(speeds[row], LONGEST), BAR - 1, library)
            y += BAR
    yield box(origin + unit - 0.5, TOP, 1, len(rows) * ROW, "parity")


def draw_legend(panels: list[Panel], baseline: str) -> Iterator[str]:
    x, y = MARGIN, 58
    for library, name in LIBRARIES.items():
        if any(library in panel.speeds for panel in panels):
            yield box(x, y - BAR, 18, BAR, library)
            yield text(x + 24, y, name)
            x += 40 + 7 * len(name)
    yield box(x, y - 12, 1, 14, "parity")
    yield text(x + 8, y, f"{baseline} = 1")


def draw(panels: list[Panel], baseline: str, device: str) -> str:
    shapes = (row for panel in panels for row in panel.speeds["tilewright"] if row != MEAN)
    rows = [*dict.fromkeys(shapes), MEAN]
    width = max(2 * MARGIN + LABELS + len(panels) * (PANEL + GAP) - GAP, 640)
    bottom = TOP + len(rows) * ROW
    height = bottom + 40
    title = f"GEMM speed relative to {baseline}, on {device}"
    note = f"Column-major shapes. Longer is faster; bars stop at {LONGEST:g}."
    if any(panel.mode == "tf32x3" for panel in panels):
        note += f" tf32x3 is held against {baseline}'s float32."

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img">',
        f"<title>{escape(title)}</title>",
        f"<style>{STYLE}</style>",
        box(0, 0, width, height, "page"),
        text(MARGIN, 32, title, "title"),
        *draw_legend(panels, baseline),
    ]
    for at, row in enumerate(rows):
        if (len(rows) - at) % 2:
            parts.append(box(MARGIN / 2, TOP + at * ROW, width - MARGIN, ROW, "band"))
        parts.append(text(MARGIN, TOP + (at + 0.5) * ROW + 4, row, "strong" if row == MEAN else ""))
    for at, panel in enumerate(panels):
        parts += draw_panel(panel, rows, MARGIN + LABELS + at * (PANEL + GAP))
    parts += [text(MARGIN, bottom + 24, note, "note"), "</svg>\n"]
    return "\n".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, help="what `tilewright-bench gemm --json` wrote")
    parser.add_argument("svg", type=Path, help="the chart to write")
    parser.add_argument(
        "--group", choices=["suite", "layers", "attention"], default="suite", help="the rows"
    )
    options = parser.parse_args()
    try:
        report = json.loads(options.json.read_text(encoding="utf-8"))
        baseline = "cuBLAS" if report["suite"] == "gpu" else "OpenBLAS"
        panels = read_panels(report, baseline, options.group)
        if not panels:
            sys.exit(f"{options.json} has no product that {baseline} ran")
        options.svg.write_text(draw(panels, baseline, report["device"]), encoding="utf-8")
    except OSError as error:
        sys.exit(str(error))
    except (ValueError, KeyError, TypeError) as error:
        sys.exit(f"{options.json} is not a report of tilewright-bench: {error!r}")


if __name__ == "__main__":
    main()

"""Draws a comparison as SVG: a row for each kernel, and a mark for each contender on a logarithmic axis."""

import math
from html import escape

from results import TITLES, Results, Times, figure, means, ratios

WIDTH, LEFT, RIGHT, TOP, ROW = 860, 160, 770, 96, 22
GREY, BLUE = "#57606a", "#0b62d6"
MEAN = "mean of "
CIRCLE = "M-{r} 0a{r} {r} 0 1 0 {d} 0a{r} {r} 0 1 0 -{d} 0"
MARKS = {
    "warplift": f'd="{CIRCLE.format(r=6, d=12)}" fill="{BLUE}" stroke="white"',
    "interpreter": f'd="{CIRCLE.format(r=4.5, d=9)}" fill="white" stroke="{BLUE}" stroke-width="1.5"',
    "intel": 'd="M-5 -5h10v10h-10z" fill="#e69f00"',
    "pocl": 'd="M0 -7l7 7l-7 7l-7 -7z" fill="#cc79a7"',
    "native": 'd="M0 -6l6.5 11h-13z" fill="#009e73"',
    "oclgrind": f'd="M-4 -4l8 8m0 -8l-8 8" stroke="{GREY}" stroke-width="2"',
}


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y + 4:.0f}" text-anchor="{anchor}" {style}>{escape(words)}</text>'


def mark(name: str, x: float, y: float) -> str:
    return f'<path transform="translate({x:.1f} {y})" {MARKS[name]}/>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<path d="M{x1:.1f} {y1}L{x2:.1f} {y2}" stroke="{colour}"/>'


def legend(names: list[str]) -> list[str]:
    parts, x = [], 22.0
    for name in names:
        parts += [mark(name, x, 64), text(x + 12, 64, TITLES[name])]
        x += 38 + 6.5 * len(TITLES[name])
    return parts


def draw(results: Results) -> str:
    rows: dict[str, Times] = {}
    for title, cases in results.sets.items():
        rows |= {case: ratios(times) for case, times in cases.items()} | {MEAN + title: means(cases)}
    powers = [math.log10(ratio) for row in rows.values() for ratio in row.values()]
    low, high, bottom = min(powers) - 0.15, max(powers) + 0.15, TOP + ROW * (len(rows) - 1) + ROW // 2

    def place(ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log10(ratio) - low) / (high - low)

    parts = [
        f'<rect width="{WIDTH}" height="{bottom + 32}" rx="6" fill="white"/>',
        text(16, 20, "Kernel time, as a multiple of the faster OpenCL compiler's", style='font-size="16"'),
        text(16, 40, f"Further left is faster. {results.method()}", style=f'fill="{GREY}"'),
        *legend(results.contenders()),
        text(WIDTH - 16, TOP - 20, "Warplift", "end", f'fill="{BLUE}"'),
    ]
    for ratio in (10.0**power for power in range(math.ceil(low), math.floor(high) + 1)):
        parts.append(line(place(ratio), TOP - ROW // 2, place(ratio), bottom, GREY if ratio == 1 else "#d0d7de"))
        parts.append(text(place(ratio), bottom + 14, f"{ratio:,g}×", "middle", f'fill="{GREY}"'))
    for index, (case, row) in enumerate(rows.items()):
        y, weight = TOP + ROW * index, 'font-weight="bold"' if case.startswith(MEAN) else ""
        parts += [text(LEFT - 8, y, case, "end", weight), line(LEFT, y, RIGHT, y, "#eaeef2")]
        parts += [mark(name, place(row[name]), y) for name in reversed(TITLES) if name in row]
        parts.append(text(WIDTH - 16, y, f"{figure(row['warplift'])}×", "end", f'fill="{BLUE}" {weight}'))
    frame = f'viewBox="0 0 {WIDTH} {bottom + 32}" width="{WIDTH}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame} fill="#1f2328">', *parts, "</svg>"])

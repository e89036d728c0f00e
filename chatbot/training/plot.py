"""A line chart as SVG."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np

WIDTH, HEIGHT, MARGIN = 640, 400, 60
COLOURS = ("#1f6feb", "#d1242f", "#1a7f37")


def line_chart(lines: Mapping[str, Sequence[tuple[float, float]]], x_label: str, y_label: str) -> str:
    points = np.array([point for line in lines.values() for point in line] or [(0, 0)], float)
    low, span = points.min(axis=0), np.maximum(np.ptp(points, axis=0), 1e-9)
    origin, extent = np.array([MARGIN, HEIGHT - MARGIN]), np.array([WIDTH - 2 * MARGIN, 2 * MARGIN - HEIGHT])

    def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "black") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'

    parts = [text(WIDTH / 2, HEIGHT - 15, x_label), text(MARGIN, MARGIN - 20, y_label)]
    for share in np.linspace(0, 1, 5):
        (x, y), (x_value, y_value) = origin + share * extent, low + share * span
        parts.append(f'<path d="M{MARGIN} {y:.0f}H{WIDTH - MARGIN}" stroke="#ddd"/>')
        parts += [text(x, HEIGHT - MARGIN + 20, f"{x_value:.3g}"), text(MARGIN - 8, y + 4, f"{y_value:.3g}", "end")]
    for number, (name, line) in enumerate((name, line) for name, line in lines.items() if line):
        colour = COLOURS[number % len(COLOURS)]
        # The first point is repeated, so that a line of one point shows as a dot.
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in origin + (np.array([line[0], *line]) - low) / span * extent)
        style = f'fill="none" stroke="{colour}" stroke-width="{2 if len(line) > 1 else 8}" stroke-linecap="round"'
        parts += [f'<polyline points="{path}" {style}/>', text(WIDTH - MARGIN, 22 + 18 * number, name, "end", colour)]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" '
        f'font-size="13"><rect width="100%" height="100%" fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )

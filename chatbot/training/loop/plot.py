"""A line chart as SVG."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np

WIDTH, HEIGHT, MARGIN = 640, 400, 60
COLOURS = ("#1f6feb", "#d1242f", "#1a7f37")
TICKS = 5


def _text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "black") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'


def _curve(pixels: np.ndarray, colour: str) -> str:
    # The first point is repeated, so that a line of one point shows as a dot.
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in [pixels[0], *pixels])
    thickness = 2 if len(pixels) > 1 else 8
    style = f'fill="none" stroke="{colour}" stroke-width="{thickness}" stroke-linecap="round"'
    return f'<polyline points="{path}" {style}/>'


def line_chart(lines: Mapping[str, Sequence[tuple[float, float]]], x_label: str, y_label: str) -> str:
    points = np.array([point for line in lines.values() for point in line] or [(0, 0)], float)
    low = points.min(axis=0)
    span = np.maximum(np.ptp(points, axis=0), 1e-9)
    origin = np.array([MARGIN, HEIGHT - MARGIN])
    extent = np.array([WIDTH - 2 * MARGIN, 2 * MARGIN - HEIGHT])  # In SVG, y runs downwards.

    parts = [_text(WIDTH / 2, HEIGHT - 15, x_label), _text(MARGIN, MARGIN - 20, y_label)]
    for share in np.linspace(0, 1, TICKS):
        x, y = origin + share * extent
        x_value, y_value = low + share * span
        parts.append(f'<path d="M{MARGIN} {y:.0f}H{WIDTH - MARGIN}" stroke="#ddd"/>')
        parts.append(_text(x, HEIGHT - MARGIN + 20, f"{x_value:.3g}"))
        parts.append(_text(MARGIN - 8, y + 4, f"{y_value:.3g}", "end"))
    drawn = [name for name, line in lines.items() if line]
    for number, name in enumerate(drawn):
        colour = COLOURS[number % len(COLOURS)]
        parts.append(_curve(origin + (np.array(lines[name]) - low) / span * extent, colour))
        parts.append(_text(WIDTH - MARGIN, 22 + 18 * number, name, "end", colour))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" '
        f'font-size="13"><rect width="100%" height="100%" fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )

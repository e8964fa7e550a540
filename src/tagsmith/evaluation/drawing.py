"""Charts as data, and as SVG that takes its text colour from the page around it."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

# Each stands out from both white and near-black.
COLOURS = ("#2f7fd6", "#e0701a", "#1f9e74", "#d6455d", "#9668d8", "#a88a00", "#1ba3b8", "#858585")
SHAPES = ("M-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", "M-3-3h6v6h-6z", "M0-4l4 7h-8z", "M0-4l4 4-4 4-4-4z")
STEPS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
MOST_STEPS = 7


class Line(NamedTuple):
    label: str
    points: list[tuple[float, float]]
    style: int  # the same for one method in every chart
    is_dashed: bool = False

    @property
    def colour(self) -> str:
        return COLOURS[self.style % len(COLOURS)]

    @property
    def shape(self) -> str:
        return SHAPES[(self.style + self.style // len(COLOURS)) % len(SHAPES)]


@dataclass
class Chart:
    title: str
    x_label: str
    x_ticks: list[float]
    y_ticks: list[float]
    lines: list[Line]

    def svg(self) -> str:
        return render("chart.svg", chart=self)


class Bar(NamedTuple):
    label: str
    parts: list[tuple[Line, float]]  # laid end to end, each in the colour of a line of the legend
    interval: tuple[float, float] | None = None


@dataclass
class BarChart:
    title: str
    ticks: list[float]
    bars: list[Bar]

    def svg(self) -> str:
        return render("bars.svg", chart=self)


@dataclass
class Figure:
    title: str
    note: str
    charts: list[Chart] | list[BarChart]
    legend: list[Line]

    def html(self) -> str:
        """Its charts and legend, with their styles, for any page."""
        return render("figure.html", figure=self)


def ticks_to(highest: float) -> list[float]:
    """Round numbers from 0 to `highest` or just past it. No metric passes 1."""
    step = next(step for step in STEPS if highest <= MOST_STEPS * step)
    steps = max(1, math.ceil(round(highest / step, 6)))
    return [round(step * i, 3) for i in range(steps + 1)]


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


@cache
def _templates() -> Environment:
    return Environment(
        loader=PackageLoader("tagsmith.evaluation"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )

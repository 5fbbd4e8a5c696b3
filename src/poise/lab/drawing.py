"""What static/lab.js is to draw. This bypasses the widgets, which are too slow for films."""

import base64
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from nicegui import ui
from numpy.typing import ArrayLike

from poise.analysis import PowerLawFit
from poise.plots import style
from poise.plots.distributions import Ranked, fitted_curve, log_binned

Spec = dict[str, Any]


def draw(views: Spec, client: Any = None) -> Any:
    """Paint canvases and set texts, by name. Awaiting the result waits until they are on screen."""
    return (client or ui.context.client).run_javascript(
        f"poise.draw({json.dumps(views)})", timeout=5
    )


def line(x: ArrayLike, y: ArrayLike, colour: str, label: str = "", dots: bool = False) -> Spec:
    values = {"x": np.asarray(x).tolist(), "y": np.asarray(y).tolist()}
    return {**values, "colour": colour, "label": label, "dots": dots}


def plot(lines: Sequence[Spec], xlabel: str, **options: Any) -> Spec:
    """Options: `log` for both axes, `logx`, `rule` for a dashed level, `free` to leave out zero,
    `top` for the least height, and `marks` for pairs of a place and its label."""
    return {"type": "plot", "lines": lines, "xlabel": xlabel, **options}


def cells(*layers: tuple[ArrayLike, str], **options: Any) -> Spec:
    """Boolean images of one shape, each in its colour. Options: `grid` outlines the cells,
    `square` keeps them so, `indent` aligns them with a plot, and `ring` marks a (row, column)."""
    height, width = np.shape(layers[0][0])
    packed = [
        {
            "bits": base64.b64encode(np.packbits(np.asarray(bits)).tobytes()).decode(),
            "colour": colour,
        }
        for bits, colour in layers
    ]
    return {"type": "cells", "width": width, "height": height, "layers": packed, **options}


def shades(values: Any, levels: Sequence[float], colours: Sequence[str]) -> list[tuple[Any, str]]:
    """Layers for `cells`. Each colour takes the positive values from a quantile of theirs on."""
    positive = values[values > 0]
    limits = np.quantile(positive, levels) if positive.size else [1] * len(levels)
    return [(values >= limit, colour) for limit, colour in zip(limits, colours, strict=True)]


def histogram(values: Any, fit: PowerLawFit | str, xlabel: str) -> Spec | str:
    """With its fit, or the reason why it has none."""
    if not (sample := Ranked.of(values)).values.size:
        return "No avalanche yet."
    dots = line(*log_binned(sample, True), style.BLUE, f"{len(values):,} avalanches", True)
    if isinstance(fit, str):
        return plot([dots, line([], [], style.GREY, fit)], xlabel, log=True)
    curve = line(*fitted_curve(sample, fit, "density"), style.RED, f"exponent {fit.exponent:.2f}")
    return plot([dots, curve], xlabel, log=True)

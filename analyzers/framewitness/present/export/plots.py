"""Charts as the data that the report's template draws."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from framewitness.present.charts import Chart, Curve
from framewitness.series import stretches

MOST_POINTS = 800


def _runs(curve: Curve) -> list[list[list[float]]]:
    """Unbroken runs of points. A long curve keeps the lowest and highest of each bucket, so no peak is lost."""
    x, y = curve.x, curve.y.astype(float)
    if len(x) > MOST_POINTS:
        starts = np.linspace(0, len(x), MOST_POINTS // 2, endpoint=False).astype(int)
        x, y = (
            np.repeat(x[starts], 2),
            np.column_stack([np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts)]).ravel(),
        )
    points = np.column_stack([x, y]).round(5)
    return [points[first : last + 1].tolist() for first, last in stretches(np.isfinite(y))]


def _ticks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    unit = 10 ** np.floor(np.log10((high - low) / most))
    step = next(unit * factor for factor in (1, 2, 5, 10) if (high - low) / (unit * factor) <= most)
    values = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0
    return [(float(value), f"{value:.6g}".replace("-", "−")) for value in values]


def plot_data(
    chart: Chart, bands: Sequence[tuple[float, float, str]] = (), at_least: Sequence[float] = ()
) -> dict[str, Any]:
    """`bands` shade ranges of x; the y axis reaches the values in `at_least`."""
    xs = np.concatenate([curve.x for curve in chart.curves])
    ys = np.concatenate([*(curve.y[np.isfinite(curve.y)] for curve in chart.curves), at_least])
    low, high = (float(ys.min()), float(ys.max())) if len(ys) else (0.0, 1.0)
    margin = max(0.06 * (high - low), 1e-4)
    x, y = (float(xs.min()), max(float(xs.max()), float(xs.min()) + 0.04)), (low - margin, high + margin)
    return {
        "title": chart.title,
        "x_label": chart.x_label,
        "x": x,
        "y": y,
        "x_ticks": _ticks(*x, 8),
        "y_ticks": _ticks(*y, 5),
        "bands": [{"start": start, "end": min(end, x[1]), "colour": colour} for start, end, colour in bands],
        "curves": [
            {
                "name": curve.name,
                "colour": curve.colour,
                "dash": "dashed" if curve.dashed else None,
                "runs": _runs(curve),
            }
            for curve in chart.curves
        ],
    }

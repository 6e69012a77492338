"""Draw charts for the report, as SVG."""

import io
from functools import cache

from matplotlib import font_manager, rc_context
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from framewitness.present.charts import Chart
from framewitness.present.export.typeset import FONT_FOLDER

TEXT_WIDTH_MM = 170
"""An A4 page less the margins of `report.typ`. Charts are drawn at their printed size, so that their text matches."""
_MM_PER_INCH = 25.4
_STYLE = {
    "font.family": ["Noto Sans", "DejaVu Sans"],  # The second comes with Matplotlib, and has a minus sign.
    "font.size": 7,
    "svg.fonttype": "none",  # Text stays text, which Typst sets in the report's fonts.
    "text.parse_math": False,  # A dollar sign in a model's name is no formula.
    "axes.edgecolor": "0.6",
    "axes.linewidth": 0.4,
    "axes.xmargin": 0,
    "axes.formatter.useoffset": False,
    "grid.color": "0.87",
    "grid.linewidth": 0.3,
    "lines.linewidth": 0.9,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
}


@cache
def _register_font() -> None:
    font_manager.fontManager.addfont(FONT_FOLDER / "NotoSans-Regular.ttf")


def chart_svg(chart: Chart, width_mm: float, height_mm: float) -> str:
    """The axes and curves. The template sets the title and the legend, which may be in any script."""
    _register_font()
    with rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure((width_mm / _MM_PER_INCH, height_mm / _MM_PER_INCH), layout="constrained")
        axes = figure.add_subplot(xlabel=chart.x_label)
        for curve in chart.curves:
            axes.plot(curve.x, curve.y, color=curve.colour, linestyle="--" if curve.dashed else "-")
        # The axis spans the whole file, also where a person is absent.
        first, last = min(curve.x[0] for curve in chart.curves), max(curve.x[-1] for curve in chart.curves)
        axes.update_datalim([(first, 0), (last, 0)], updatey=False)
        axes.update_datalim([(first, y) for y in chart.y_reaches], updatex=False)
        axes.autoscale_view()
        axes.set_autoscale_on(False)
        for colour in dict.fromkeys(band.colour for band in chart.bands):
            ranges = [(band.start, band.end - band.start) for band in chart.bands if band.colour == colour]
            # The outline keeps a band of one frame visible.
            axes.broken_barh(ranges, (0, 1), transform=axes.get_xaxis_transform(), color=colour, alpha=0.3, lw=0.6)
        axes.grid(axis="y")
        axes.locator_params(axis="y", nbins=4)
        svg = io.StringIO()
        FigureCanvasSVG(figure).print_figure(svg, format="svg")
    return svg.getvalue()

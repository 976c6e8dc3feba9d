"""A run's losses, as a table and as a picture."""

from pathlib import Path

import numpy as np
from reportlab.graphics import renderSVG
from reportlab.graphics.charts.axes import LogYValueAxis
from reportlab.graphics.charts.lineplots import LinePlot
from reportlab.graphics.shapes import Drawing, String
from reportlab.lib.colors import HexColor

from zeta_ros.interface.pose import Array
from zeta_ros.learning.files import replacing

# The last two only in co-training.
COLUMNS = ("training", "validation", "auxiliary", "auxiliary validation")
_COLOURS = ("#1f5fa8", "#c8551b", "#2e8b57", "#8e44ad")
_POINTS = 200


def write_curves(folder: Path, losses: Array) -> None:
    """`losses` has a row of `COLUMNS` for each step so far, with NaN where none was measured."""
    header = ",".join(["step", *COLUMNS[: losses.shape[1]]]).replace(" ", "_")
    rows = [
        ",".join([str(step), *(f"{value:.6g}" for value in row)]).replace("nan", "")
        for step, row in enumerate(losses.tolist(), 1)
    ]
    with replacing(folder / "losses.csv") as draft:
        draft.write_text("\n".join([header, *rows, ""]))
    if len(losses) > 1:
        with replacing(folder / "losses.svg") as draft:
            draft.write_text(renderSVG.drawToString(_drawing(losses)))


def _drawing(losses: Array) -> Drawing:
    losses, lines = np.maximum(losses, 1e-9), {}
    for name, colour, column in zip(COLUMNS, _COLOURS, losses.T, strict=False):
        points = np.column_stack((np.arange(1, len(losses) + 1), column))[np.isfinite(column)]
        if len(points):
            parts = np.array_split(points, min(len(points), _POINTS))
            lines[name, colour] = [part.mean(0).tolist() for part in parts]
    plot, drawing = LinePlot(), Drawing(640, 360)
    plot.x, plot.y, plot.width, plot.height = 60, 45, 550, 280
    plot.data = list(lines.values())
    plot.xValueAxis.valueMin, plot.yValueAxis = 0, LogYValueAxis()
    low, high = np.log10([np.nanmin(losses), np.nanmax(losses)])
    decades = (10.0 ** np.arange(np.floor(low), np.floor(high) + 2)).tolist()
    axis = plot.yValueAxis
    axis.valueSteps, axis.valueMin, axis.valueMax = decades, decades[0], decades[-1]
    axis.labelTextFormat = "%g"
    for index, (name, colour) in enumerate(lines):
        plot.lines[index].strokeColor = ink = HexColor(colour)
        drawing.add(String(60 + 110 * index, 338, f"{name} loss", fillColor=ink, fontSize=12))
    drawing.add(String(335, 12, "step", fontSize=12))
    drawing.add(plot)
    return drawing

"""The replay's report: one HTML file that loads nothing and runs no script."""

from base64 import b64encode
from collections.abc import Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sense_ros import __version__
from sense_ros.replay.outcome import Outcome
from sense_ros.replay.summary import Series
from sense_ros.settings import Settings

MOST_CHARTS = 60
VARIANT_COLORS = (
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9",
    "#7b3294", "#8c510a", "#6b8e23", "#e7298a", "#777777", "#01665e",
)  # fmt: skip


def render_report(outcome: Outcome) -> str:
    best, passes = outcome.best, outcome.passes
    names = sorted(best.summary.coverage, key=lambda name: -best.summary.coverage[name].mean)
    seconds = max(done.summary.seconds for done in passes)
    environment = Environment(
        loader=PackageLoader("sense_ros.replay", ""), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters["base64"] = lambda data: b64encode(data).decode()
    environment.filters["figure"] = lambda value, digits=1: "–" if value is None else f"{value:,.{digits}f}"
    return environment.get_template("report.html").render(
        outcome=outcome,
        job=outcome.job,
        best=best,
        passes=passes,
        colors=VARIANT_COLORS,
        names=names,
        seconds=seconds,
        ious=[done.scorer.scores.ious if done.scorer else {} for done in passes],
        coverage={
            name: _chart([done.summary.coverage.get(name) for done in passes], seconds) for name in names[:MOST_CHARTS]
        },
        latency=_chart([done.summary.latency for done in passes], seconds),
        unpaired=best.shots.unpaired,
        settings=Settings.of(best.given).model_dump(),
        version=__version__,
    )


def _chart(variants: Sequence[Series | None], seconds: float) -> dict[str, Any]:
    """Each variant's SVG path in a box of 1000 by 100, and the value at the top of the box."""
    stretches = [series.stretches if series else [] for series in variants]
    top = max([1.0, *(value for variant in stretches for stretch in variant for _, value in stretch)])

    def path(stretch: list[tuple[float, float]]) -> str:
        points = (f"{1000 * second / (seconds or 1):.1f},{100 - 100 * value / top:.1f}" for second, value in stretch)
        return f"M{' '.join(points)}h0"  # the last step draws a lone point as a dot

    return {"top": top, "paths": ["".join(map(path, variant)) for variant in stretches]}

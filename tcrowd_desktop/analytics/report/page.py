"""The parts of a report, and its HTML."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.resources import files

import jinja2

from tcrowd_desktop.analytics.charts.chart import Chart
from tcrowd_desktop.domain.arrays import Ints
from tcrowd_desktop.domain.columns import TableColumn


@dataclass(frozen=True)
class Headline:
    caption: str
    value: str
    detail: str


@dataclass(frozen=True, eq=False)
class ReportTable:
    title: str
    columns: Sequence[TableColumn]
    rows: Ints
    why_empty: str
    caption: str = ""

    @property
    def filled_columns(self) -> list[TableColumn]:
        return [column for column in self.columns if any(column.text_of(row) for row in self.rows)]


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    headlines: Sequence[Headline]
    charts: Sequence[Chart]
    listings: Sequence[ReportTable] = ()


def render(template: str, **values: object) -> str:
    """A template of resources/, with all values escaped."""
    loader = jinja2.FunctionLoader(lambda name: files("tcrowd_desktop.resources").joinpath(name).read_text("utf-8"))
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    return environment.get_template(template).render(now=datetime.now().astimezone(), **values)

"""What the dashboard shows. Its thousands of bars are SVG, and too many for a template's loop."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from django import forms
from django.db.models import Q
from django.http import HttpRequest
from django.utils.formats import date_format
from django.utils.html import format_html_join
from django.utils.translation import gettext as _

from agentkit_site.console.dashboard import tally
from agentkit_site.console.dashboard.figures import Figures, grouped
from agentkit_site.console.runs import states
from chat.models import Run

PERIODS = (7, 30, tally.LONGEST_PERIOD)
USUAL_PERIOD = 30
CELL = '<td>{}<svg aria-hidden="true"><rect width="{}%" height="4" rx="2"/></svg></td>'
COLUMN = (
    '<g transform="matrix(1 0 0 -1 {} 100)"><title>{}: {}</title>'
    '<rect class="{}" x="0.12" width="0.76" height="100"/>'
    '<rect x="0.12" width="0.76" height="{}"/></g>'
)


class Choice(forms.Form):
    days = forms.TypedChoiceField(choices=[(n, n) for n in PERIODS], coerce=int, required=False)
    user = forms.CharField(required=False)
    model = forms.CharField(required=False)


class Bar(NamedTuple):
    """`size` is a percentage of the largest. `unknown`: the true size is greater."""

    text: str
    size: str
    unknown: bool


@dataclass(frozen=True)
class Measure:
    key: str
    name: str
    value: Callable[[Figures], float]
    text: Callable[[Figures], str]

    def bars(self, rows: list[Figures]) -> list[Bar]:
        top = max(map(self.value, rows), default=0) or 1
        return [
            Bar(
                self.text(row),
                f"{100 * self.value(row) / top:.1f}",
                self.key == "cost" and row.unpriced_tokens > 0,
            )
            for row in rows
        ]


def time_text(seconds: float) -> str:
    """Two digits are all that the histogram knows."""
    return _("%(seconds)g s") % {"seconds": float(f"{seconds:.2g}")} if seconds else "-"


def measures() -> list[Measure]:
    return [
        Measure("runs", _("Runs"), lambda f: f.runs, lambda f: f"{f.runs:,}"),
        Measure("tokens", _("Tokens"), lambda f: f.tokens, lambda f: f"{f.tokens:,}"),
        Measure("cost", _("Cost"), lambda f: float(f.cost), lambda f: f.cost_text),
        Measure("failures", _("Failures"), lambda f: f.failures, lambda f: f"{f.failures:,}"),
        Measure("median", _("Median latency"), lambda f: f.median, lambda f: time_text(f.median)),
        Measure("p95", _("95th percentile"), lambda f: f.p95, lambda f: time_text(f.p95)),
    ]


def table(rows: Mapping[object, Figures]) -> list[tuple[object, str]]:
    columns = [measure.bars(list(rows.values())) for measure in measures()]
    return [
        (name, format_html_join("", CELL, ((bar.text, bar.size) for bar in bars)))
        for name, *bars in zip(rows, *columns, strict=True)
    ]


def ranked(rows: Mapping[object, Figures]) -> dict[object, Figures]:
    return dict(sorted(rows.items(), key=lambda row: (-row[1].tokens, -row[1].runs)))


def chart(measure: Measure, days: Mapping[object, Figures], total: Figures) -> dict[str, object]:
    rows = list(days.values())
    bars = measure.bars(rows)
    columns = (
        (place, day, bar.text, "unknown" if bar.unknown else "slot", bar.size)
        for place, (day, bar) in enumerate(zip(days, bars, strict=True))
    )
    return {
        "measure": measure,
        "total": measure.text(total),
        "peak": measure.text(peak) if measure.value(peak := max(rows, key=measure.value)) else "",
        "bars": format_html_join("", COLUMN, columns),
        "has_unknown": any(bar.unknown for bar in bars),
    }


def contents(request: HttpRequest) -> dict[str, object]:
    if not request.user.has_perm("chat.view_run"):
        return {"title": _("Dashboard")}
    choice = Choice(request.GET)
    choice.is_valid()
    user, model = choice.cleaned_data.get("user"), choice.cleaned_data.get("model")
    days = tally.last_days(choice.cleaned_data.get("days") or USUAL_PERIOD)
    tally.refresh(days)
    wanted = Q(day__gte=days[0])
    wanted &= Q(user__username=user) if user else Q()
    wanted &= Q(model=model) if model else Q()
    found, by_user, by_model = grouped(wanted)
    by_day: dict[object, Figures] = {date_format(d, "MONTH_DAY_FORMAT"): found[d] for d in days}
    total = sum(by_day.values(), Figures())
    return {
        "title": _("Dashboard"),
        "periods": PERIODS,
        "days": days,
        "chosen": {"user": user, "model": model},
        "now": [
            (key, name, Run.objects.filter(states.condition(key)).count())
            for key, name in states.UNFINISHED.items()
        ],
        "measures": measures(),
        "charts": [chart(measure, by_day, total) for measure in measures()],
        "by_day": table(by_day)[::-1],
        "by_user": table(ranked(by_user)),
        "by_model": table(ranked(by_model)),
    }

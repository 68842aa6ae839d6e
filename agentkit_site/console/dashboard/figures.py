"""Runs from the daily tally, joined with tokens and cost from the ledger."""

from collections import defaultdict
from dataclasses import dataclass, fields
from decimal import Decimal
from functools import cached_property

from django.db.models import F, Q, Sum

from agentkit_site.console.dashboard import histogram
from agentkit_site.console.models import Activity
from chat.budgets.models import Spend
from chat.budgets.wording import cost_text


@dataclass
class Figures:
    runs: int = 0
    failures: int = 0
    # A histogram.
    latencies: int = 0
    tokens: int = 0
    # Only the part that is known.
    cost: Decimal = Decimal()
    unpriced_tokens: int = 0

    def __add__(self, other: "Figures") -> "Figures":
        return Figures(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))

    @cached_property
    def median(self) -> float:
        return histogram.percentile(self.latencies, 50)

    @cached_property
    def p95(self) -> float:
        return histogram.percentile(self.latencies, 95)

    @property
    def cost_text(self) -> str:
        return cost_text(self.cost, self.unpriced_tokens)


def grouped(wanted: Q) -> list[dict[object, Figures]]:
    """By day, by user and by model."""
    keys = "day", "user__username", "model"
    groupings: list[dict[object, Figures]] = [defaultdict(Figures) for _ in keys]
    tallies = Activity.objects.filter(wanted).values_list(*keys, "runs", "failures", "latencies")
    for *groups, runs, failures, packed in tallies:
        latencies = histogram.unpack(packed)
        for grouping, group in zip(groupings, groups, strict=True):
            figures = grouping[group]
            figures.runs += runs
            figures.failures += failures
            figures.latencies += latencies
    used = Sum(F("prompt_tokens") + F("completion_tokens"))
    for grouping, key in zip(groupings, keys, strict=True):
        spent = Spend.objects.filter(wanted).order_by().values_list(key)
        for group, *sums in spent.annotate(Sum("cost"), Sum("unpriced_tokens"), used=used):
            figures = grouping[group]
            figures.cost, figures.unpriced_tokens, figures.tokens = sums
    return groupings

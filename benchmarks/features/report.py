"""The tables. Times are in milliseconds, and a pair is the usual size and the larger."""

import itertools
import re
import statistics
from typing import NamedTuple

from benchmarks.features.site import Action
from benchmarks.rig import table

TARGET = 100


class Figures(NamedTuple):
    first: float
    wall: float
    cpu: float
    queries: float

    @classmethod
    def of(cls, samples):
        """Background chores can only add queries, so the fewest are the action's own."""
        walls, cpus, queries = zip(*samples[1:], strict=True)
        return cls(samples[0].wall, statistics.median(walls), statistics.median(cpus), min(queries))


class Row(NamedTuple):
    action: Action
    usual: Figures
    large: Figures

    def worst(self, figure="wall"):
        return max(getattr(self.usual, figure), getattr(self.large, figure))

    def pair(self, figure):
        return " / ".join(f"{getattr(each, figure):.0f}" for each in (self.usual, self.large))

    @property
    def flags(self):
        if self.action.bulk:
            return "bulk"
        # A run's commits are shared with whatever else is waiting, so its count varies a little.
        flags = {
            "SLOW": self.worst() > TARGET,
            "COLD": self.worst() <= TARGET < self.worst("first"),
            "QUERIES GROW": self.large.queries > 1.2 * self.usual.queries + 2,
        }
        return ", ".join(flag for flag, raised in flags.items() if raised)


def left_out(schema, routes):
    def shape(route):
        return re.sub(r"\{\w+\}", "{}", route)

    operations = [f"{m.upper()} {path}" for path, each in schema["paths"].items() for m in each]
    timed = set(map(shape, routes))
    return len(operations), [each for each in operations if shape(each) not in timed]


def report(usual, large):
    rows = [
        Row(action, Figures.of(samples), Figures.of(large.samples[action]))
        for action, samples in usual.samples.items()
    ]
    print(f"Each pair is the usual size / {large.scale} times that. Times are in ms.\n")
    table(
        ["feature", "action", "median", "server CPU", "first call", "queries", ""],
        [
            (*row.action[:2], *map(row.pair, ("wall", "cpu", "first", "queries")), row.flags)
            for row in rows
        ],
    )
    ordinary = [row for row in rows if not row.action.bulk]
    table(
        ["feature", "actions", "the slowest", "median", "queries", "slowest first call"],
        [
            summary(feature, list(group))
            for feature, group in itertools.groupby(ordinary, lambda row: row.action.feature)
        ],
    )
    print(f"Of {len(ordinary)} ordinary actions, beside {len(rows) - len(ordinary)} in bulk:")
    for flag in ("SLOW", "COLD", "QUERIES GROW"):
        print(f"  {flag}: {sum(flag in row.flags for row in rows)}")


def summary(feature, rows):
    slowest, coldest = max(rows, key=Row.worst), max(row.worst("first") for row in rows)
    figures = (slowest.pair("wall"), slowest.pair("queries"), f"{coldest:.0f}")
    return feature, len(rows), slowest.action.name, *figures

"""Adds up each day's runs once, so that the dashboard never reads a month of model calls."""

from collections import Counter, defaultdict
from contextlib import closing
from datetime import date, datetime, time, timedelta

from django.db import connection, transaction
from django.db.models import Count, Q
from django.utils import timezone

from agentkit_site.console.dashboard import histogram
from agentkit_site.console.models import Activity, TalliedDay
from chat.models import Run

LONGEST_PERIOD = 90


def last_days(count: int) -> list[date]:
    today = timezone.localdate()
    return [today - timedelta(days=back) for back in reversed(range(count))]


def midnight(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time()))


def first_id(day: date) -> str:
    """Ids begin with their time, so a day's runs are found without another index."""
    return f"{int(midnight(day).timestamp()) * 10**6:013x}"


def count(day: date) -> list[Activity]:
    following = day + timedelta(days=1)
    ids = first_id(day), first_id(following)
    # An imported run has a new id and its old date. The second is for one begun at midnight.
    times = midnight(day) - timedelta(seconds=1), midnight(following) + timedelta(seconds=1)
    begun = Run.objects.filter(pk__range=ids, created_at__range=times)
    runs = begun.filter(aside=False).values_list("owner", "model")
    # The range is given for both tables, or PostgreSQL would read all of one.
    answered = begun.filter(model_calls__run__id__range=ids, model_calls__status="ok")
    calls = answered.values_list("owner", "model_calls__model", "model_calls__seconds")
    sums: dict[tuple[int, str], dict[str, int | bytes]] = defaultdict(dict)
    failed = Count("pk", filter=Q(status="failed"))
    for user, model, total, failures in runs.annotate(Count("pk"), failures=failed):
        sums[user, model] |= {"runs": total, "failures": failures}
    latencies: Counter[tuple[int, str]] = Counter()
    for user, model, seconds in calls:
        latencies[user, model] += histogram.of(seconds or 0)
    for key, counted in latencies.items():
        sums[key]["latencies"] = histogram.pack(counted)
    return [Activity(day=day, user_id=user, model=name, **sums[user, name]) for user, name in sums]


def refresh(days: list[date]) -> None:
    """A day that is over is added up again only when another of its runs has ended."""
    begun = Run.objects.filter(finished_at=None, aside=False).values_list("created_at", flat=True)
    unfinished = Counter(map(timezone.localdate, begun))
    tallied = dict(TalliedDay.objects.filter(day__gte=days[0]).values_list("day", "unfinished"))
    for day in days:
        is_over = day < timezone.localdate()
        if tallied.get(day) == unfinished[day]:
            continue
        rows = count(day)
        with transaction.atomic():
            # Its lock makes two tallies of one day take turns.
            TalliedDay.objects.update_or_create(
                day=day, defaults={"unfinished": unfinished[day] if is_over else None}
            )
            Activity.objects.filter(day=day).delete()
            Activity.objects.bulk_create(rows)


def catch_up() -> None:
    with closing(connection):
        refresh(last_days(LONGEST_PERIOD)[:-1])

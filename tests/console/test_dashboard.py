import math
import random
import re
import secrets
from collections import Counter
from datetime import timedelta
from decimal import Decimal
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from agentkit_site.console.dashboard import histogram
from agentkit_site.console.runs import names
from chat.budgets.models import Spend
from chat.models import ModelCall, Run, Step
from chat.runs.modes import MODES, PLAIN_MODES
from tests.console.rows import make, url

COUNTS = "runs", "failures"


def run_at(moment, owner, status="succeeded", **more):
    run_id = f"{int(moment.timestamp() * 1e6):013x}{secrets.token_hex(6)}"
    given = {"model": "m", "created_at": moment, "finished_at": moment, **more}
    return Run.objects.create(id=run_id, owner=owner, status=status, **given)


def shown(client, table, *wanted, **query):
    page = client.get("/admin/", {"days": 7, **query}).context
    keys = [measure.key for measure in page["measures"]]
    rows = {name: re.findall("<td>(.*?)<svg", cells) for name, cells in page[table]}
    return {name: [unescape(row[keys.index(key)]) for key in wanted] for name, row in rows.items()}


@pytest.mark.parametrize("zone", ["UTC", "Asia/Shanghai"])
def test_runs_are_counted_by_local_day_user_and_model(admin_client, admin_user, settings, zone):
    settings.TIME_ZONE = zone
    chance, users = random.Random(1), [admin_user, make(type(admin_user))]
    runs = [
        run_at(
            timezone.now() - timedelta(days=chance.uniform(0, 9)),
            chance.choice(users),
            chance.choice(["succeeded", "failed", "cancelled"]),
            model=chance.choice("ab"),
        )
        for _ in range(120)
    ]
    first = timezone.localdate() - timedelta(days=6)
    week = [run for run in runs if timezone.localdate(run.created_at) >= first]
    for table, key in {
        "by_user": lambda run: run.owner.username,
        "by_model": lambda run: run.model,
        "by_day": lambda run: f"{timezone.localdate(run.created_at):%B %-d}",
    }.items():
        totals = Counter(map(key, week))
        failures = Counter(key(run) for run in week if run.status == "failed")
        found = {
            name: row for name, row in shown(admin_client, table, *COUNTS).items() if row[0] != "0"
        }
        assert found == {name: [str(totals[name]), str(failures[name])] for name in totals}
    mine = sum(run.owner == admin_user and run.model == "a" for run in week)
    assert shown(admin_client, "by_model", "runs", user="admin")["a"] == [str(mine)]


def test_latency_is_of_answered_calls_and_imports_are_left_out(admin_client, admin_user):
    run = run_at(timezone.now(), admin_user)
    imported = run_at(timezone.now(), admin_user, created_at=timezone.now() - timedelta(days=3))
    answered = [(run, "ok", seconds) for seconds in (0.5, 2.1, 30)]
    for of, status, seconds in [*answered, (run, "x", 90), (imported, "ok", 90)]:
        make(ModelCall, run=of, model="m", status=status, seconds=seconds)
    assert shown(admin_client, "by_model", "runs", "median", "p95")["m"] == ["1", "2.1 s", "30 s"]


@pytest.mark.parametrize("count", [1, 2, 20, 1001])
def test_percentiles_are_within_five_percent(count):
    chance = random.Random(count)
    times = sorted(0.01 + chance.lognormvariate(0, 2) for _ in range(count))
    total = histogram.unpack(histogram.pack(sum(map(histogram.of, times))))
    for percent in (50, 95):
        exact = times[math.ceil(count * percent / 100) - 1]
        assert histogram.percentile(total, percent) == pytest.approx(exact, rel=0.05)


def test_an_unknown_price_is_never_zero(admin_client, admin_user):
    for model, cost, unpriced in [("priced", "1.2", 0), ("unpriced", "0", 2), ("free", "0", 0)]:
        make(Spend, user=admin_user, model=model, cost=Decimal(cost), unpriced_tokens=unpriced)
    costs = {name: cost for name, (cost,) in shown(admin_client, "by_model", "cost").items()}
    assert costs == {"priced": "$1.20", "unpriced": "Unknown", "free": "$0.00"}
    assert shown(admin_client, "by_user", "tokens", "cost")["admin"] == ["6", "$1.20 + unknown"]


def test_a_past_day_is_read_again_only_when_one_of_its_runs_ends(admin_client, admin_user):
    run = run_at(timezone.now() - timedelta(days=2), admin_user, "waiting", finished_at=None)
    assert shown(admin_client, "by_user", *COUNTS)["admin"] == ["1", "0"]
    with CaptureQueriesContext(connection) as queries:
        shown(admin_client, "by_user")
    assert sum('JOIN "chat_modelcall"' in query["sql"] for query in queries) == 1
    Run.objects.filter(pk=run.pk).update(status="failed", finished_at=timezone.now())
    assert shown(admin_client, "by_user", *COUNTS)["admin"] == ["1", "1"]
    run.delete()
    assert shown(admin_client, "by_user", *COUNTS)["admin"] == ["1", "1"]


@pytest.mark.parametrize("query", ["days=-1", "days=x", "user=%00", "model=<b>"])
def test_a_bad_choice_is_harmless(admin_client, query):
    response = admin_client.get(f"/admin/?{query}")
    assert (len(response.context["days"]), "<b> ×" in response.text) == (30, False)


def test_a_run_is_stuck_when_nobody_runs_it_or_nothing_comes_of_it(admin_client, admin_user):
    now = timezone.now()

    def moving(age, lease):
        ends = {"finished_at": None, "lease_until": now + timedelta(minutes=lease)}
        return run_at(now - timedelta(minutes=age), admin_user, "running", **ends)

    abandoned, silent, young, busy = moving(5, -2), moving(20, 1), moving(1, 1), moving(20, 1)
    make(Step, run=busy, started=now.timestamp() - 1100, seconds=1000)
    waiting = run_at(now - timedelta(days=1), admin_user, "waiting", finished_at=None)
    for state, runs in {
        "stuck": {abandoned, silent},
        "active": {abandoned, silent, young, busy},
        "waiting": {waiting},
    }.items():
        page = admin_client.get(url(Run, "changelist"), {"state": state})
        assert set(page.context["cl"].result_list) == runs


def test_every_mode_has_a_name_and_only_a_success_is_done(admin_client, admin_user):
    assert {*MODES, *PLAIN_MODES} <= names.MODES.keys()
    for outcome in ("success", "budget", "unverified"):
        run_at(timezone.now(), admin_user, outcome=outcome)
    pills = re.findall(r'class="pill \w+">(\w+)', admin_client.get(url(Run, "changelist")).text)
    assert sorted(pills) == ["Done", "Incomplete", "Unverified"]

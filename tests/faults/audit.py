"""Compares what customers read, the provider served and the jobs left behind with what is stored.

A model call is *finished* when its reply is committed to the journal. Each reply is unique, so the
stored one names the request that gave it; any request with the same messages after that one
was completed counts as paid twice.
A call that the provider completed, but whose runner died before the commit, is counted apart.
"""

import contextlib
import json
import sys
import time
from collections import Counter, defaultdict
from datetime import datetime

from tests.api.caller import Run
from tests.faults.runs import ends_once, numbered_in_order, spoken
from tests.faults.storm import STUCK_SECONDS
from tests.support.processes import until

# Calls that no limit waits for are booked once a second.
BOOKING_SECONDS = 1.5
STRUCK = "runs struck by a fault"
BROKEN_PROMISES = (
    "lost runs",
    "stuck runs",
    "runs started twice",
    "repeated side effects",
    "missing side effects",
    "finished model calls paid twice",
    "runs without exactly one run_finished",
    "readers that missed or doubled a character",
    "webhook messages missing or made twice",
    "model calls booked twice",
    "model calls under a limit not booked",
)
UNAVOIDABLE = (
    "model calls completed but not committed",
    "model calls sent late by a former runner",
    "model calls without a limit not booked",
)


class Audit:
    """`counts` are by kind of job. What breaks a promise is also described on stderr."""

    def __init__(self, site, users):
        self.site, self.users = site, users
        self.counts, self.served = defaultdict(Counter), {}

    @property
    def totals(self):
        return sum(self.counts.values(), Counter())

    @property
    def broken(self):
        found = ((kind, name) for kind in self.counts for name in BROKEN_PROMISES)
        return {
            (kind, name): self.counts[kind][name] for kind, name in found if self.counts[kind][name]
        }

    def note(self, customer, counts):
        self.counts[customer.kind].update(counts)
        if broken := {name: counts[name] for name in BROKEN_PROMISES if counts.get(name)}:
            last = [(event["type"], event["data"]) for event in customer.events[-1:]]
            print(f"{customer.kind} {customer.run_id}: {broken}, read to {last}", file=sys.stderr)

    def add(self, wave):
        calls = self.site.model.calls()
        self.site.model.reset()
        for customer in wave.customers:
            own = self.served[customer] = [c for c in calls if c["track"] == customer.job.name]
            with contextlib.closing(customer.user.api):
                counts = self.of_job(customer, wave, own) if customer.ended else {"stuck runs": 1}
            self.note(customer, {"runs": 1, STRUCK: 1, **counts})

    def of_job(self, customer, wave, calls):
        api, job = customer.user.api, customer.job
        state = api.read(f"/api/runs/{customer.run_id}")
        run = Run(api, customer.run_id, state["conversation_id"])
        steps = self.site.query(
            "SELECT r.id, path, s.result FROM chat_step s JOIN chat_run r ON r.id = run_id"
            f" WHERE owner_id = {customer.user.id}"
        )
        replies = replies_in({path: result for of, path, result in steps if of == run.id})
        times = (state["created_at"], state["finished_at"])
        began, ended = (datetime.fromisoformat(each).timestamp() for each in times)
        succeeded = (state["status"], state["outcome"]) == ("succeeded", "success")
        expected = Counter(job.expected)
        found = Counter(job.effects(run)) if succeeded else expected
        if found != expected:
            more, less = list(found - expected)[:5], list(expected - found)[:5]
            print(f"{customer.kind} {run.id} has {more} and lacks {less}", file=sys.stderr)
        return {
            STRUCK: int(began < wave.repaired and wave.began < ended),
            "lost runs": int(not (succeeded and job.is_answer(state, replies.values()))),
            "runs started twice": len(customer.runs()) - 1,
            "side effects": expected.total(),
            "repeated side effects": (found - expected).total(),
            "missing side effects": (expected - found).total(),
            **of_log(run.events(), customer, replies, calls),
            **of_calls(calls, str(steps)),
        }

    def close(self):
        """Webhooks and the budget ledger follow a run's end, so they are looked at last."""
        time.sleep(BOOKING_SECONDS)
        pending = "SELECT 1 FROM webhooks_delivery WHERE due IS NOT NULL"
        with contextlib.suppress(AssertionError):  # what is still due counts as missing
            until(lambda: not self.site.query(pending), STUCK_SECONDS)
        for customer, calls in self.served.items():
            if customer.ended:
                self.note(customer, self.of_webhook(customer.user) | self.of_books(customer, calls))

    def of_webhook(self, user):
        runs = self.site.query(f"SELECT id FROM chat_run WHERE owner_id = {user.id} AND NOT aside")
        due, told = Counter(run_id for (run_id,) in runs), Counter(self.users.told(user))
        return {
            "webhook messages": told.total(),
            "webhook messages missing or made twice": ((due - told) + (told - due)).total(),
        }

    def of_books(self, customer, served):
        """A dead runner's reservation will be booked in full, so it counts as a booking."""
        user = customer.user
        chats = f"user_id = {user.id} AND model = 'scripted'"
        ((booked, held, answered),) = self.site.query(
            f"SELECT (SELECT COALESCE(SUM(calls), 0) FROM budgets_spend WHERE {chats}),"
            f" (SELECT COUNT(*) FROM budgets_hold WHERE {chats}),"
            " (SELECT COUNT(*) FROM chat_modelcall c JOIN chat_run r ON r.id = run_id"
            f" WHERE owner_id = {user.id} AND c.model = 'scripted' AND c.status = 'ok')"
        )
        missing = f"model calls {'under' if user.limited else 'without'} a limit not booked"
        return {
            "model calls booked twice": max(booked - len(served), 0),
            missing: max(answered - booked - held, 0),
        }


def replies_in(steps):
    calls = (path for path in steps if path.rpartition("/")[2].startswith("model-"))
    return {path: text for path in calls if (text := json.loads(steps[path]).get("text"))}


def of_log(log, customer, replies, calls):
    read = {path: text for path, text in spoken(customer.events).items() if text}
    whole = {*replies.values()} <= {call["text"] for call in calls if call["completed"]}
    exact = customer.events == log and numbered_in_order(log) and read == replies and whole
    return {
        "runs without exactly one run_finished": int(not ends_once(log)),
        "readers that missed or doubled a character": int(not exact),
        "runs taken over": int(any(event["data"].get("code") == "recovered" for event in log)),
        "outcome_unknown questions": sum(
            event["type"] == "approval_requested" and event["data"]["reason"] == "outcome_unknown"
            for event in log
        ),
        "reader connections": customer.connections,
    }


def of_calls(calls, journal):
    finished = {c["digest"]: c for c in calls if c["mark"] and c["mark"] in journal}
    counts = Counter({"model calls": len(calls)})
    for call in calls:
        kept = finished.get(call["digest"])
        if kept and kept["completed"] and call["started"] > kept["completed"]:
            counts["finished model calls paid twice"] += 1
        elif kept and call["started"] > kept["started"]:
            counts["model calls sent late by a former runner"] += 1
        elif call is not kept and call["completed"]:
            counts["model calls completed but not committed"] += 1
        elif call is not kept:
            counts["model calls broken off"] += 1
    return counts

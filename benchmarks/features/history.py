"""Writes a team's people and past chats straight into the database, with the server's settings."""

import json
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from datetime import timedelta
from decimal import Decimal

from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import Group
from django.db import connection, transaction
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from agentkit_site.accounts.models import ApiToken, User
from agentkit_site.console.dashboard import tally
from benchmarks.features.texts import COLUMNS, Author
from bitable.ingestion.models import Source
from chat.audit.models import Action, Entry
from chat.budgets.models import Limit, Spend, Total
from chat.models import Conversation, Event, Feedback, Message, ModelCall, Run, Step
from chat.protocol import FinalAnswer, RunFinished, RunStarted, Token
from chat.runs import sql
from chat.search import index

# At the usual size. The user who is timed has a third of the conversations.
USERS, CONVERSATIONS, LONG_CHAT_TURNS, AUDIT_ENTRIES, SOURCE_ROWS = 10, 1000, 50, 2000, 500
DAYS, MODELS = 90, ["scripted", "small", "large"]
PASSWORD = "a long and unusual password"
CALL = {"prompt_tokens": 900, "completion_tokens": 100, "cached_tokens": 0, "cost": Decimal("1e-3")}


class History:
    def __init__(self):
        self.author, self.now = Author(1), timezone.now()
        self.rows, self.calls = defaultdict(list), Counter()

    def add(self, model, at=None, /, **fields):
        if at:  # ids sort by time
            fields["id"] = f"{round(at.timestamp() * 10**6):013x}{self.author.randbytes(6).hex()}"
            fields["created_at"] = at
        self.rows[model].append(row := model(**fields))
        return row

    @transaction.atomic
    def save(self):
        for model, rows in self.rows.items():
            if rows[0].pk:
                sql.create(*rows)
            else:
                model.objects.bulk_create(rows)
        self.rows.clear()

    def moment(self, fraction):
        return self.now - timedelta(DAYS * (1 - fraction), hours=12)

    def conversation(self, owner, at, turns):
        chinese = self.author.random() < 1 / 3
        title = self.author.text(4, chinese)
        conversation = self.add(Conversation, at, owner=owner, title=title)
        for number in range(turns):
            conversation.updated_at = at + timedelta(seconds=5 * number)
            self.turn(conversation, self.author.text(20, chinese), self.author.text(120, chinese))
        return conversation

    def turn(self, conversation, question, answer):
        at, model = conversation.updated_at, self.author.choice(MODELS)
        ended = at + timedelta(seconds=self.author.uniform(1, 4))
        run = self.add(
            Run,
            at,
            owner_id=conversation.owner_id,
            conversation=conversation,
            mode="react",
            model=model,
            content=question,
            answer=answer,
            status="succeeded",
            outcome="success",
            finished_at=ended,
        )
        for role, content, when in (("user", question, at), ("assistant", answer, ended)):
            place = {"conversation": conversation, "parent": conversation.head, "run": run}
            conversation.head = self.add(Message, when, role=role, content=content, **place).pk
        events = [
            ("", RunStarted(mode="react")),
            ("model-1", Token(text=answer, attempt=1)),
            ("", FinalAnswer(text=answer, outcome="success")),
            ("", RunFinished(status="succeeded", outcome="success")),
        ]
        for seq, (path, event) in enumerate(events, 1):
            data = event.model_dump_json()
            self.add(Event, run=run, seq=seq, type=event.type, path=path, data=data)
        for number in range(self.author.choice([1, 1, 1, 2, 5])):
            step = {"run": run, "path": f"model-{number}", "started": at.timestamp(), "seconds": 1}
            self.add(Step, result=json.dumps({"text": "" if number else answer}), **step)
            self.add(ModelCall, number=1, model=model, status="ok", estimated=False, **step, **CALL)
            self.calls[at.date(), run.owner_id, model] += 1
        if self.author.random() < 0.05:
            self.add(Feedback, run=run, rating=self.author.choice([1, -1]), created_at=at)

    def ledger(self):
        def figures(calls):
            return {"calls": calls, "unpriced_tokens": 0} | {k: v * calls for k, v in CALL.items()}

        totals = Counter()
        for (day, user_id, model), calls in self.calls.items():
            self.add(Spend, day=day, user_id=user_id, model=model, **figures(calls))
            totals.update({(day, "site"): calls, (day, f"user:{user_id}"): calls})
        for (day, account), calls in totals.items():
            self.add(Total, day=day, account=account, **figures(calls))
        for who in ("everyone", "site"):
            self.add(Limit, who=who, period="month", tokens=10**12)

    def audit_log(self, users, count):
        for number in range(count):
            actor, action = self.author.choice(users).username, self.author.choice(Action.values)
            self.rows[Entry].append(
                Entry(at=self.moment(number / count), actor=actor, action=action, name=actor)
            )


def outside_database(author, count):
    with closing(sqlite3.connect(path := settings.DATA_DIR.parent / "shop.db")) as shop, shop:
        shop.execute(f"CREATE TABLE orders {tuple(COLUMNS)}")
        rows = (list(author.order(number).values()) for number in range(count))
        shop.executemany("INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
    Source.objects.create(name="shop", url=f"sqlite:///{path}", for_everyone=True)


def session(user):
    (client := Client()).force_login(user)
    return client.session.session_key


def console_lists():
    """The address of each, and whether it can be searched."""
    for model, page in admin.site._registry.items():
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist"
        yield reverse(name), bool(page.search_fields)


def fill(scale):
    """Prints what the journeys need to know."""
    history = History()
    boss = User.objects.create_superuser("boss")
    ada = User.objects.create_user("ada", password=PASSWORD)
    users = User.objects.bulk_create(User(username=f"user{n}") for n in range(USERS * scale))
    for number in range(2 * scale):
        Group.objects.create(name=f"Group {number}").user_set.add(*users[number::scale])
    for number in range(count := CONVERSATIONS * scale):
        owner = history.author.choice(users) if number % 3 else ada
        turns = history.author.choice([1, 1, 1, 2, 5])
        history.conversation(owner, history.moment(number / count), turns)
        if number % 1000 == 0:
            history.save()
    long_chat = history.conversation(ada, history.moment(1), LONG_CHAT_TURNS * scale)
    history.ledger()
    history.audit_log(users, AUDIT_ENTRIES * scale)
    history.save()
    outside_database(history.author, SOURCE_ROWS * scale)
    # A server that had been up all along would have done these by now.
    while any(index.backlog()):
        index.index_batch(size=100)
    tally.catch_up()
    if connection.vendor == "postgresql":
        sql.execute("ANALYZE", [])
    known = {"token": ApiToken.issue(ada), "password": PASSWORD, "long_chat": long_chat.pk}
    known |= {"session": session(ada), "admin_session": session(boss), "colleague": users[0].pk}
    print(json.dumps(known | {"lists": dict(console_lists())}))

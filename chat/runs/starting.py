"""Admits a message and starts its run."""

import hashlib
from dataclasses import dataclass
from typing import Protocol

from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from chat import catalog, files
from chat.api.schemas import NewRun
from chat.engine.routing import mentioned, route, without_mention
from chat.errors import Refusal
from chat.llm.model import Model
from chat.models import Conversation, Message, Run
from chat.models.base import new_id
from chat.protocol import RunStarted
from chat.rights.offers import model_for, require_autonomous
from chat.runs import leases, log, sql
from chat.runs.dispatch import enqueue
from chat.runs.host import host
from chat.runs.leases import Claim
from chat.runs.log import Row
from chat.runs.modes import CHECKS, MODES, RunOptions

TITLE_LENGTH = 60


class Owner(Protocol):
    pk: int
    is_staff: bool


@dataclass(frozen=True)
class Started:
    """`events` is the whole log so far, or empty where the run had been started before."""

    run_id: str
    conversation_id: str | None
    events: list[Row]


@transaction.atomic
def start_run(
    owner: Owner,
    asked: NewRun,
    *,
    idempotency_key: str = "",
    unattended: bool = False,
    run_id: str = "",
    new_conversation_id: str = "",
) -> Started:
    lock_owner(owner)
    run = Run(
        id=run_id or new_id(),
        owner_id=owner.pk,
        autonomy=asked.autonomy,
        unattended=unattended,
        max_steps=asked.max_steps,
        max_tokens=asked.max_tokens,
        options=asked.options,
    )
    if idempotency_key:
        run.idempotency_key = digest(idempotency_key)
        run.request_digest = digest(asked.model_dump_json())
        if earlier := started_before(run):
            return earlier

    if asked.conversation_id:
        conversation = idle_conversation(owner, asked.conversation_id)
    else:
        conversation = Conversation(id=new_conversation_id or new_id(), owner_id=owner.pk)
    question, original = pose(owner, conversation, asked)
    if not (question.content.strip() or question.attachments):
        raise Refusal("invalid_request", _("The message is empty."))
    run.conversation, run.follows = conversation, question.parent
    run.content, run.attachments = question.content, question.attachments
    for limit in (
        {"autonomy", "max_steps", "max_tokens"} - asked.model_fields_set if original else ()
    ):
        setattr(run, limit, getattr(original, limit))
    if original and "mode" not in asked.model_fields_set:
        run.mode, run.options = original.mode, asked.options or original.options
    else:
        run.mode = choose_mode(owner, asked.mode, question)
    model = vet(owner, run, asked.model)

    answer = Message(conversation=conversation, parent=question.pk, role="assistant", run=run)
    conversation.head, conversation.updated_at = answer.pk, timezone.now()
    conversation.title = conversation.title or first_words(question, run.mode)
    if asked.conversation_id:
        conversation.save(update_fields=["head", "updated_at", "title"])
    else:
        sql.create(conversation)
    started = launch(run, model)
    question.run_id = question.run_id or run.pk
    sql.create(*([answer] if asked.regenerate else [question, answer]))
    return started


@transaction.atomic
def start_titling(owner: Owner, conversation: Conversation) -> Started:
    first = conversation.messages.filter(parent="").select_related("run").order_by("id").first()
    if first is None:
        raise Refusal("invalid_request", _("The conversation is empty."))
    try:
        model = model_for(owner, first.run.model if first.run else None)
    except Refusal:  # the first answer's model is gone, or is no longer theirs
        model = model_for(owner, None)
    run = Run(owner_id=owner.pk, conversation=conversation, aside=True, mode="title")
    run.content, run.options = first.content[:1000], {"title": conversation.title}
    return launch(run, model)


def vet(owner: Owner, run: Run, model_id: str | None) -> Model:
    """Refuses a run that cannot work, and gives its model."""
    for check in (MODES[run.mode].check, *CHECKS):
        check(run)
    if run.autonomy == "autonomous":
        require_autonomous(owner.pk)
    if "models" in run.options:
        for name in set(RunOptions.model_validate(run.options).models.values()):
            model_for(owner, name)
    return model_for(owner, run.model or model_id)


def launch(run: Run, model: Model | None) -> Started:
    if is_busy(run.owner_id):
        raise Refusal("busy")
    run.language = get_language() or settings.LANGUAGE_CODE
    if model:
        run.model, run.from_environment = model.id, model == catalog.from_environment(model.id)
    if host.loop:
        leases.own(run)
        host.start_on_commit(Claim(run, model=model))
    else:
        enqueue(run)
    sql.create(run)
    log.append(events := [Row.of(run.pk, 1, "", RunStarted(mode=run.mode))])
    return Started(run.pk, run.conversation_id, events)


def is_busy(owner_id: int) -> bool:
    """Where workers execute the runs, each keeps its own limit, and it is the queue that fills."""
    pending = "TRUE" if host.loop else "status = 'queued'"
    counts = sql.select(
        lambda total, own: total >= settings.MAX_ACTIVE_RUNS or own >= settings.MAX_RUNS_PER_USER,
        "total, own",
        f"FROM (SELECT COUNT(*) FILTER (WHERE {pending}) AS total, "
        "COUNT(*) FILTER (WHERE owner_id = %s) AS own "
        "FROM chat_run WHERE lease_until IS NOT NULL) counts",
        [owner_id],
    )
    return bool(counts[0])


def lock_owner(owner: Owner) -> None:
    """One user's requests take turns, so that limits and keys hold across processes."""
    if connection.vendor == "postgresql":  # SQLite has but one writer anyway
        sql.execute("SELECT pg_advisory_xact_lock(%s)", [owner.pk])


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def started_before(run: Run) -> Started | None:
    same_key = Run.objects.filter(owner_id=run.owner_id, idempotency_key=run.idempotency_key)
    if (earlier := same_key.first()) is None:
        return None
    if earlier.request_digest != run.request_digest:
        raise Refusal("idempotency_conflict")
    return Started(earlier.pk, earlier.conversation_id, [])


def idle_conversation(owner: Owner, conversation_id: str) -> Conversation:
    """Locked until the transaction ends."""
    found = Conversation.objects.select_for_update(no_key=True).filter(
        pk=conversation_id, owner_id=owner.pk
    )
    if (conversation := found.first()) is None:
        raise Refusal("not_found")
    if conversation.runs.filter(finished_at=None, aside=False).exists():
        raise Refusal("conversation_busy")
    return conversation


def pose(owner: Owner, conversation: Conversation, asked: NewRun) -> tuple[Message, Run | None]:
    """The user's message that the run answers, and the run that it regenerates."""
    if asked.edit and asked.regenerate:
        raise Refusal("invalid_request", _("Give either edit or regenerate, not both."))
    question = Message(
        conversation=conversation, parent=conversation.head, role="user", content=asked.content
    )
    if replaced_id := asked.edit or asked.regenerate:
        mine = Message.objects.filter(conversation_id=conversation.pk)
        replaced = mine.filter(pk=replaced_id, role="user" if asked.edit else "assistant").first()
        if replaced is None:
            raise Refusal("not_found")
        if asked.regenerate:
            return mine.get(pk=replaced.parent), replaced.run
        question.parent, question.attachments = replaced.parent, replaced.attachments
    if asked.attachments is not None:
        named = files.name_attachments(owner.pk, conversation.pk, asked.attachments)
        question.attachments = [file.model_dump() for file in named]
    return question, None


def choose_mode(owner: Owner, name: str, question: Message) -> str:
    if name == "auto":
        mentionable = [key for key, mode in MODES.items() if mode.mentionable]
        routed = route(question.content, mentionable, bool(question.attachments))
        if (called := mentioned(question.content)) and called not in mentionable:
            aliased = (key for key, mode in MODES.items() if called in mode.aliases(owner.pk))
            return next(aliased, routed)
        return routed
    if name not in MODES or not MODES[name].public:
        raise Refusal("unknown_mode")
    return name


def first_words(question: Message, mode: str = "") -> str:
    typed = without_mention(question.content, mode).strip() or question.content.strip()
    text = typed or str(question.attachments[0]["name"])
    words = " ".join(text[: TITLE_LENGTH * 20].split())
    return words if len(words) <= TITLE_LENGTH else f"{words[: TITLE_LENGTH - 1]}…"

"""A conversation as it stands. Events after each run's `last_seq` bring it up to date."""

from collections.abc import Mapping, Sequence

from pydantic import JsonValue
from pydantic_core import from_json

from chat import branches
from chat.api.schemas import ConversationDetail
from chat.models import Conversation, Message, Run
from chat.runs import log
from chat.runs.log import Row
from chat.runs.modes import STATES

RUN_FIELDS = ("id", "mode", "model", "status", "autonomy", "options", "feedback__rating")


def snapshot(conversation: Conversation, last: str, limit: int) -> tuple[ConversationDetail, str]:
    """Up to `limit` messages that end with `last`, and the id of the one before them."""
    # In this order, a run that ends meanwhile is still shown as one to subscribe to.
    active = conversation.runs.filter(finished_at=None, aside=False).values_list("pk", "status")
    active_run_id, active_status = next(iter(active), (None, None))
    path = branches.path_to(last, count=limit)
    run_ids = [each.run_id for each in path if each.role == "assistant" and each.run_id]
    runs = {run["id"]: run for run in Run.objects.filter(pk__in=run_ids).values(*RUN_FIELDS)}
    logs = log.snapshots(run_ids)
    siblings = branches.siblings(conversation.pk, path)

    def shown(message: Message) -> dict[str, object]:
        fields = {**vars(message), "siblings": siblings[message.parent], "run": None}
        if message.role == "assistant" and (run := runs.get(message.run_id or "")):
            rows, last_seq = logs.get(run["id"], ([], 0))
            fields["run"] = {
                **run,
                "rating": run["feedback__rating"],
                "last_seq": last_seq,
                "events": [from_json(row.envelope(conversation.pk)) for row in rows],
            }
        return fields

    newest = runs.get(run_ids[-1]) if run_ids else None
    detail = ConversationDetail.model_validate(
        {
            **vars(conversation),
            **conversation.marks,
            "active_run_id": active_run_id,
            "active_status": active_status,
            "messages": [shown(message) for message in path],
            "earlier": None,
            "model": newest["model"] if newest else None,
            "autonomy": newest["autonomy"] if newest else "assisted",
            **chosen(newest["options"] if newest else {}),
            **states([logs[key][0] for key in reversed(run_ids) if key in logs]),
        }
    )
    return detail, path[0].parent if path else ""


def chosen(options: Mapping[str, JsonValue]) -> Mapping[str, JsonValue]:
    """A run keeps whatever options it was sent, so these may be of any type."""
    ids, assistant = options.get("collections"), options.get("assistant")
    return {
        "collections": [str(each) for each in ids] if isinstance(ids, list) else [],
        "assistant": assistant if isinstance(assistant, str) else "",
    }


def states(newest_first: Sequence[Sequence[Row]]) -> Mapping[str, JsonValue]:
    return {
        name: next(filter(None, map(read, newest_first)), None) for name, read in STATES.items()
    }

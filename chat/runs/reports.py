"""A run as its owner is shown it: its state, its usage and its trace."""

from collections.abc import Sequence
from datetime import UTC, datetime

from chat.api.schemas import RunDetail, Trace, TraceStep, Usage
from chat.errors import explain
from chat.models import ModelCall, Run
from chat.protocol import Error, Progress, RunFinished, ToolCall, ToolResult
from chat.runs import sql

TOTALS = """FROM (
    SELECT COALESCE(SUM(prompt_tokens), 0) AS prompt, COALESCE(SUM(cached_tokens), 0) AS cached,
        COALESCE(SUM(completion_tokens), 0) AS completion, COALESCE(SUM(cost), 0) AS priced,
        COUNT(*) - COUNT(cost) AS unpriced, COUNT(*) FILTER (WHERE estimated) AS estimates
    FROM chat_modelcall WHERE run_id = %s
) totals"""


def usage_of(calls: Sequence[ModelCall]) -> Usage:
    prompt = sum(call.prompt_tokens for call in calls)
    completion = sum(call.completion_tokens for call in calls)
    costs = [call.cost for call in calls if call.cost is not None]
    return Usage(
        prompt_tokens=prompt,
        completion_tokens=completion,
        cached_tokens=sum(call.cached_tokens for call in calls),
        total_tokens=prompt + completion,
        cost=float(sum(costs)) if len(costs) == len(calls) else None,
        estimated=any(call.estimated for call in calls),
    )


def total_usage(run_id: str) -> Usage:
    """Added up by the database, since a run that fills a table makes a call for every record."""
    columns = "prompt, completion, cached, priced, unpriced, estimates"
    (totals,) = sql.select(lambda *row: row, columns, TOTALS, [run_id])
    prompt, completion, cached, priced, unpriced, estimates = totals
    return Usage(
        prompt_tokens=prompt,
        completion_tokens=completion,
        cached_tokens=cached,
        total_tokens=prompt + completion,
        cost=None if unpriced else round(float(priced), 9),
        estimated=bool(estimates),
    )


def error_of(run: Run) -> Error | None:
    """In the words of its last event, which may say more than the code does."""
    if not (code := run.error_code):
        return None
    ended = run.events.filter(type=RunFinished.type).values_list("data", flat=True).first()
    told = RunFinished.model_validate_json(ended).error if ended else None
    return told or Error(code=code, message=explain(code))


def limit_of(run: Run) -> str | None:
    if run.outcome != "budget":
        return None
    told = run.events.filter(type=Progress.type, path="", data__contains='"limit"').order_by("-seq")
    events = map(Progress.model_validate_json, told.values_list("data", flat=True))
    return next((event.detail for event in events if event.code == "limit"), None)


def detail(run: Run, usage: Usage | None = None) -> RunDetail:
    return RunDetail.model_validate(
        {
            **vars(run),
            "outcome": run.outcome or None,
            "answer": run.answer if run.finished_at else None,
            "error": error_of(run),
            "limit": limit_of(run),
            "usage": usage or total_usage(run.pk),
        }
    )


def trace(run: Run) -> Trace:
    calls = list(run.model_calls.all())
    steps = [
        TraceStep(
            path=call.path,
            kind="model",
            name=call.model,
            attempt=call.number,
            status="interrupted" if call.status == "running" and run.finished_at else call.status,
            started_at=datetime.fromtimestamp(call.started, UTC),
            duration_ms=None if call.seconds is None else round(call.seconds * 1000),
            usage=usage_of([call]),
        )
        for call in calls
    ]
    tool_calls = dict(run.events.filter(type=ToolCall.type).values_list("path", "data"))
    steps += [
        TraceStep(
            path=step.path,
            kind="tool",
            name=ToolCall.model_validate_json(tool_calls[step.path]).name,
            attempt=1,
            status="ok" if ToolResult.model_validate_json(step.result).ok else "failed",
            started_at=datetime.fromtimestamp(step.started, UTC),
            duration_ms=round(step.seconds * 1000),
            usage=None,
        )
        for step in run.steps.all()
        if step.path in tool_calls
    ]
    ordered = sorted(steps, key=lambda step: step.started_at)
    return Trace(run_id=run.pk, steps=ordered, usage=usage_of(calls))

"""What the experts are given besides the topic: the conversation so far, and the files."""

from dataclasses import replace

from chat.branches import path_to
from chat.durable.scope import Heard
from chat.engine.quoting import put, shorten
from chat.llm.messages import Message
from chat.models import Run, Step
from chat.runs import store
from chat.runs.history import RECEIVED, asked, history, with_notes, without_tools
from chat.runs.images import is_image
from chat.runs.modes import Job
from experts.board import archive
from experts.board.options import Options


async def background(job: Job, held: list[str]) -> list[Message]:
    """`held` are the meeting's earlier runs, oldest first."""
    earlier = job.messages[:-1]
    if held:
        # The conversation now holds the names and the tally, so the experts see it as it was.
        before = await store.insist(message_before, held[0])
        earlier = await store.insist(history, before, job.agent.model)
    if earlier := without_tools(earlier):
        advice = await store.insist(archive.past_advice, job.run)
        earlier = [
            replace(each, content=advice.get(each.content, each.content)) for each in earlier
        ]
    handed = await store.insist(handed_out, held) if held else []
    if job.run.attachments:
        handed.append(handout(job.run, (job.scope / RECEIVED).recall(Heard) or Heard(notes=[])))
    return prefaced(earlier, shorten(put(*handed), job.agent.model.prompt_room // 3))


def prefaced(earlier: list[Message], text: str) -> list[Message]:
    """A prompt can have one preface, which may already hold the pictures."""
    if earlier and earlier[-1].preface:
        return [*earlier[:-1], replace(earlier[-1], content=put(earlier[-1].content, text))]
    return [*earlier, Message("user", text, preface=True)] if text else earlier


def message_before(run_id: str) -> str:
    return Run.objects.values_list("follows", flat=True).get(pk=run_id)


def handed_out(run_ids: list[str]) -> list[str]:
    steps = Step.objects.filter(run_id__in=run_ids, path=RECEIVED).select_related("run")
    return [
        handout(step.run, Heard.model_validate_json(step.result))
        for step in steps.order_by("run_id")
    ]


def handout(run: Run, received: Heard) -> str:
    """As a chat has them: a short document's text, and a workbook's tables."""
    return with_notes(asked("", run.attachments), received).content.strip()


async def has_files(run: Run, options: Options) -> bool:
    """Whether there is something for a tool to read. If tools are off, earlier files are not."""
    files = list(run.attachments)
    if run.follows and options.tools is not False:
        before = await store.insist(path_to, run.follows, count=archive.MESSAGES_SEARCHED)
        files += [file for message in before for file in message.attachments]
    return not all(map(is_image, files))

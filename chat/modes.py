"""The modes of a plain conversation."""

from dataclasses import replace

from chat.durable import Scope
from chat.engine.prompts import prompt
from chat.engine.react import execute
from chat.llm.messages import Message
from chat.models import Conversation
from chat.runs import store
from chat.runs.ending import Ending
from chat.runs.history import without_tools
from chat.runs.modes import Job


async def react(job: Job) -> Ending:
    answer = await execute(replace(job.agent, inbox=Scope.listen), job.scope, job.messages)
    return Ending(answer.outcome, answer.text)


async def chat(job: Job) -> Ending:
    messages = job.messages if job.agent.relay.tools else without_tools(job.messages)
    return await react(replace(job, agent=replace(job.agent, tools=()), messages=messages))


async def title(job: Job) -> Ending:
    """Leaves the title alone if the user has changed it meanwhile."""
    question = Message("user", prompt("title", message=job.run.content))
    answer = await execute(replace(job.agent, tools=()), job.scope, [question])
    written = answer.text.strip().partition("\n")[0].strip(" \"'“”《》#*.。")[:100]
    before = str(job.run.options["title"])
    if answer.outcome != "success" or not written:
        return Ending(answer.outcome, before)
    unchanged = Conversation.objects.filter(pk=job.run.conversation_id, title=before)
    await store.insist(unchanged.update, title=written)
    return Ending("success", written)

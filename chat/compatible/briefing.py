"""Gives a run what its client sent, in place of a conversation's history."""

from dataclasses import replace

from pydantic_core import to_json

from chat.compatible.models import Exchange
from chat.compatible.prompts import compatible_prompt
from chat.compatible.resuming import called, resumed
from chat.compatible.transcript import Transcript, Turn
from chat.engine.agent import Agent, HandIn, Relay
from chat.engine.context import with_images
from chat.engine.quoting import put, tagged
from chat.llm.messages import Message
from chat.runs import images, store
from chat.runs.exposure import OF_FILES, exposure_of
from chat.runs.modes import Job
from chat.tools.exposure import Exposure

# In these one agent writes the answer. The others give their agents roles of their own.
SOLO_MODES = ("chat", "react", "assistant")


async def brief(job: Job) -> Job:
    stored = Exchange.objects.filter(pk=job.run.pk).values_list("transcript", flat=True)
    if not (text := await store.insist(stored.first)):
        return job
    transcript = Transcript.model_validate_json(text)
    if transcript.tools or transcript.json_schema:
        job.agent.gateway.keep_refusals_apart()
    *earlier, last = transcript.turns
    agent = wary(job, [*transcript.turns, *transcript.work])
    agent = replace(agent, sampling=tuple(transcript.sampling.items()))
    instructions = instructions_of(transcript)
    if job.run.mode in SOLO_MODES:
        agent = with_their_tools(transcript, held_to(transcript, agent))
        agent = replace(agent, role=put(agent.role, instructions))
        agent = await resumed(job.run, job.scope, agent, transcript.work)
        instructions = ""
    messages = list[Message]()
    for turn in earlier:
        messages += called(turn) if turn.calls else [await shown(turn, turn.text)]
    if instructions or last.pictures:
        messages.append(replace(await shown(last, instructions), preface=True))
    return replace(job, agent=agent, messages=[*messages, *job.messages])


async def shown(turn: Turn, text: str) -> Message:
    ready = {
        each.name: await images.prepared(each.model_dump()) if each.id else None
        for each in turn.pictures
    }
    unseen = [name for name, image in ready.items() if not image]
    return with_images(Message(turn.role, text), list(filter(None, ready.values())), unseen)


def with_their_tools(transcript: Transcript, agent: Agent) -> Agent:
    """The client's tool wins a name. A forced call is for the client, so the agent's own go."""
    theirs = {each.name: to_json(each, exclude_none=True) for each in transcript.tools}
    own = agent.tools if transcript.tool_choice == "auto" else ()
    return replace(
        agent,
        tools=tuple(tool for tool in own if tool.name not in theirs),
        relay=Relay(tuple(HandIn(*each) for each in theirs.items())),
        tool_choice=transcript.tool_choice,
    )


def instructions_of(transcript: Transcript) -> str:
    given, schema = transcript.instructions, transcript.json_schema
    return put(
        given and compatible_prompt("instructions", instructions=tagged("instructions", given)),
        compatible_prompt("json") if transcript.wants_json else "",
        tagged("json_schema", to_json(schema).decode()) if schema else "",
    )


def held_to(transcript: Transcript, agent: Agent) -> Agent:
    """A client can lower the length of a reply, and not raise it."""
    model, most = agent.model, transcript.max_output
    if most and most < model.reply_room:
        model = replace(model, max_output=most)
    return replace(agent, model=model, schema=transcript.json_schema)


def wary(job: Job, turns: list[Turn]) -> Agent:
    """Nothing tells what earlier answers were drawn from, so they count as files do."""
    foreign = any(turn.pictures or not turn.own for turn in turns)

    async def exposure() -> Exposure:
        logged = await exposure_of(job.run)
        # The log's first is the question, which here may be a result of the client's tools.
        trusted = [*logged.trusted[1:], *(turn.text for turn in turns if turn.own)]
        if foreign:
            return replace(logged, readings=OF_FILES, trusted=trusted, only_memory=False)
        return replace(logged, trusted=trusted)

    return replace(job.agent, exposure=exposure)

"""`/ws`: the events of any of one's own runs, over one socket."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from functools import partial
from typing import Annotated, Literal

from channels.generic.websocket import AsyncWebsocketConsumer
from django.utils.translation import gettext as _
from pydantic import Field, TypeAdapter, ValidationError
from pydantic_core import to_json

from chat.api.errors import as_refusal
from chat.errors import Refusal
from chat.models import Run
from chat.protocol import Shape
from chat.runs import store
from chat.runs.hub import hub

MAX_SUBSCRIPTIONS = 1000
# A counted `\w` in a pattern would cost 100 kB for each repetition.
RunId = Annotated[str, Field(pattern=r"^[\w-]+$", max_length=64)]


class Subscribe(Shape):
    type: Literal["subscribe"]
    run_id: RunId
    after: Annotated[int, Field(ge=0, lt=2**31)] | None = 0


class Unsubscribe(Shape):
    type: Literal["unsubscribe"]
    run_id: RunId


class Ping(Shape):
    type: Literal["ping"]


Command = Subscribe | Unsubscribe | Ping
COMMANDS = TypeAdapter[Command](Annotated[Command, Field(discriminator="type")])


class RunsConsumer(AsyncWebsocketConsumer):
    # Events come through the hub, so no socket needs a Redis subscription of its own.
    channel_layer_alias = "none"

    def __init__(self) -> None:
        super().__init__()
        self.subscriptions: dict[str, asyncio.Task[None]] = {}

    async def connect(self) -> None:
        user = self.scope["user"]
        self.owner_id = user.pk if user else None
        await (self.accept() if self.owner_id else self.close())

    async def disconnect(self, code: int) -> None:
        for task in self.subscriptions.values():
            task.cancel()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            command = COMMANDS.validate_json(text_data or bytes_data or "")
        except ValidationError as error:
            return await self.refuse(as_refusal(error))
        if isinstance(command, Ping):
            return await self.send('{"type":"pong"}')
        if isinstance(command, Unsubscribe):
            return self.unsubscribe(command.run_id)
        following = partial(self.follow, command.run_id, command.after or 0)
        return await self.subscribe(command.run_id, following, command.run_id)

    def unsubscribe(self, key: str) -> None:
        if earlier := self.subscriptions.pop(key, None):
            earlier.cancel()

    async def subscribe(
        self, key: str, follow: Callable[[], Awaitable[None]], run_id: str | None = None
    ) -> None:
        """In place of any earlier subscription with that key."""

        async def until_ended() -> None:
            await follow()
            del self.subscriptions[key]

        self.unsubscribe(key)
        if len(self.subscriptions) >= MAX_SUBSCRIPTIONS:
            await self.refuse(Refusal("busy", _("This socket follows too many runs.")), run_id)
        else:
            self.subscriptions[key] = asyncio.create_task(until_ended())

    async def follow(self, run_id: str, after: int) -> None:
        own = Run.objects.filter(pk=run_id, owner_id=self.owner_id, owner__is_active=True)
        if found := await store.insist(own.values_list("conversation_id").first):
            async with aclosing(hub.follow(run_id, after)) as batches:
                async for rows in batches:
                    for row in rows:
                        await self.send(row.envelope(found[0]))
        else:
            await self.refuse(Refusal("not_found"), run_id)

    async def refuse(self, refusal: Refusal, run_id: str | None = None) -> None:
        error = {"code": refusal.code, "message": refusal.message}
        await self.send(to_json({"type": "error", "run_id": run_id, "error": error}).decode())

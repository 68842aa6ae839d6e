"""Adds watching tables to `/ws`."""

from contextlib import aclosing
from functools import partial
from typing import Literal

from pydantic import ValidationError

from bitable.live import watchers
from bitable.shapes.keys import Id
from chat.consumers import RunsConsumer
from chat.protocol import Shape


class Watching(Shape):
    type: Literal["watch_table", "unwatch_table"]
    table_id: Id


class TableChanged(Shape):
    type: Literal["table_changed"] = "table_changed"
    table_id: str
    revision: int
    record_count: int


class TableGone(Shape):
    type: Literal["table_gone"] = "table_gone"
    table_id: str


class TablesConsumer(RunsConsumer):
    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            command = Watching.model_validate_json(text_data or bytes_data or "")
        except ValidationError:
            return await super().receive(text_data, bytes_data)
        key = f"table {command.table_id}"
        if command.type == "unwatch_table":
            return self.unsubscribe(key)
        return await self.subscribe(key, partial(self.watch, command.table_id))

    async def watch(self, table_id: str) -> None:
        async with aclosing(watchers.follow(table_id, self.owner_id or 0)) as states:
            async for revision, count, _day in states:
                changed = TableChanged(table_id=table_id, revision=revision, record_count=count)
                await self.send(changed.model_dump_json())
        await self.send(TableGone(table_id=table_id).model_dump_json())

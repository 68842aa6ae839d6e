"""Makes tools of functions that work on tables, with the rights of the run's user."""

import functools
import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

from pydantic import ValidationError

from bitable.access import Sheet, find_table
from bitable.fields import formulas
from bitable.history.provenance import Author
from bitable.history.sources import sources_of_run
from bitable.runs import in_thread, once
from bitable.shapes.tables import Role
from chat.errors import Refusal
from chat.protocol import Shape
from chat.protocol.tables import TableWritten
from chat.tools.tool import ToolError, Use, faults_of


class Written(Shape):
    """`text` is for the model."""

    text: str
    event: TableWritten

    @classmethod
    def change(cls, sheet: Sheet, text: str) -> "Written":
        event = TableWritten(table_id=sheet.table.pk, name=sheet.table.name, action="changed")
        return cls(text=text, event=event)


@contextmanager
def explained() -> Iterator[None]:
    """What the API would refuse, the model is told in the same words."""
    try:
        yield
    except Refusal as refusal:
        number = refusal.details.get("operation")
        where = f" (Item {number + 1}. Nothing was written.)" if isinstance(number, int) else ""
        hint = " Call describe_table for its fields." if refusal.code == "unknown_field" else ""
        raise ToolError(f"{refusal.message}{where}{hint}") from None
    except ValidationError as error:
        raise ToolError(faults_of(error)) from None


def reader(function: Callable[..., str]) -> Callable[..., Awaitable[str]]:
    @functools.wraps(function)
    async def read(**arguments: object) -> str:
        with explained():
            return await in_thread(function, **arguments)

    return read


def writer(function: Callable[..., Written]) -> Callable[..., Awaitable[str]]:
    """The function and its step commit in one transaction, so it happens exactly once."""

    @functools.wraps(function)
    async def write(use: Use, **arguments: object) -> str:
        with explained():
            done = await once(use.scope / "write", Written, lambda: function(use, **arguments))
        await use.scope.announce("written", done.event)
        return done.text

    return write


def find(use: Use, key: str, need: Role = "viewer") -> Sheet:
    try:
        return find_table(use.principal.user_id, key, need, use.principal.run_id)
    except Refusal as refusal:
        if refusal.code != "not_found":
            raise
        raise ToolError(f"{refusal.message} Call list_tables to see what there is.") from None


def braced(sheet: Sheet, text: str) -> str:
    """Models write `City="Oslo"`. A formula that is valid as it stands is left alone."""
    with suppress(Refusal):
        formulas.parse(sheet, text)
        return text
    names = sorted((field.name for field in sheet.fields), key=len, reverse=True)
    bare = rf'"[^"]*"|\{{[^}}]*\}}|(?<![\w.])({"|".join(map(re.escape, names))})(?![\w.]|\s*\()'
    return re.sub(bare, lambda m: f"{{{m[1]}}}" if m[1] else m[0], text, flags=re.IGNORECASE)


def author(use: Use) -> Author:
    run_id = use.principal.run_id
    return Author(run_id, use.model.id, sources_of_run(run_id), use.scope.path)

"""A spreadsheet in a conversation becomes a table."""

import asyncio
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from django.utils.translation import gettext as _
from pydantic import Field

from bitable.access import open_table, readable_tables
from bitable.ingestion.importing import carry_out
from bitable.ingestion.inputs import Task
from bitable.ingestion.options import Options
from bitable.ingestion.shapes import Imported, ImportedTable, NewImport
from bitable.prompts import table_prompt
from bitable.runs import in_thread
from bitable.tools.base import explained
from bitable.tools.describing import description, encoded, listing
from chat.api.schemas import FileInfo
from chat.durable import Scope
from chat.engine.quoting import shorten, tagged
from chat.errors import Refusal
from chat.models import Run, Step
from chat.models.conversations import upload_path
from chat.protocol import Error
from chat.protocol.tables import TableRefused, TableWritten
from chat.tools.tool import Principal, ToolError, Use
from chat.tools.workspace import Workspace

# For all the sheets of a file together. describe_table gives the rest.
DESCRIPTION_TOKENS = 1500


async def receive(run: Run, scope: Scope, file: FileInfo) -> str:
    """A file that cannot be imported does not end the run: the model and the user are told why."""
    principal = Principal(run.pk, run.owner_id)
    try:
        imported = await in_thread(imported_before, run, scope) or await bring_in(
            principal, scope, upload_path(file.id), file.name, Options()
        )
        tables = await present(principal, scope, imported)
    except Refusal as refusal:
        error = Error(code=refusal.code, message=for_people(refusal))
        await scope.announce(
            "refused", TableRefused(file_id=file.id, file_name=file.name, error=error)
        )
        reason = tagged("reason", refusal.message)
        return table_prompt("not_imported", name=file.name, reason=reason, tables=listing([]))
    return table_prompt("attached", name=file.name, tables=tables)


def for_people(refusal: Refusal) -> str:
    """The model is told which option settles a question. A person chooses in the dialog."""
    if refusal.code != "ambiguous_input":
        return refusal.message
    return _("Some of its dates or numbers can be read in more than one way. Say which is right.")


def imported_before(run: Run, scope: Scope) -> Imported | None:
    """Editing a message or regenerating its answer must not import its file again."""
    published = (scope / "publish").path
    steps = Step.objects.filter(run__conversation=run.conversation_id, path=published)
    if not (step := steps.order_by("started").last()):
        return None
    imported = Imported.model_validate_json(step.result)
    ids = [table.id for table in imported.tables]
    return (
        imported if readable_tables(run.owner_id).filter(pk__in=ids).count() == len(ids) else None
    )


async def bring_in(
    principal: Principal, scope: Scope, path: Path, name: str, options: Options
) -> Imported:
    asked = NewImport(**options.model_dump())
    return await carry_out(
        scope, Task(**principal._asdict(), asked=asked, path=path, file_name=name)
    )


async def present(principal: Principal, scope: Scope, imported: Imported) -> str:
    tokens, parts = DESCRIPTION_TOKENS // len(imported.tables), []
    for table in imported.tables:
        event = TableWritten(table_id=table.id, name=table.name, action="created")
        await scope.announce(f"written-{table.id}", event)
        parts.append(await in_thread(account, principal.user_id, table, tokens))
    return listing(parts)


def account(user_id: int, table: ImportedTable, tokens: int) -> str:
    lines = [shorten(description(open_table(user_id, table.id)), max(tokens, 100)), *table.notes]
    if table.left_out_count:
        first = shorten(encoded([row.cells for row in table.left_out]), 100)
        lines.append(f"{table.left_out_count} rows were left out as titles or totals: {first}")
    return "\n".join(lines)


async def import_table(
    use: Use,
    workspace: Workspace,
    path: str,
    options: Annotated[
        dict[str, object] | None, Field(description='Such as {"date_order": "dmy"}')
    ] = None,
) -> str:
    """Import a spreadsheet file that is not yet a table."""
    if unknown := (options or {}).keys() - Options.model_fields.keys():
        known = ", ".join(Options.model_fields)
        raise ToolError(f"There is no option {min(unknown)}. The options are: {known}.")
    with explained(), ExitStack() as stack:
        chosen = Options.model_validate(options or {})
        # A copy, since a running command could swap the file for a link.
        file = await asyncio.to_thread(stack.enter_context, workspace.snapshot(path))
        imported = await bring_in(use.principal, use.scope, file, file.name, chosen)
        return await present(use.principal, use.scope, imported)

"""An import as two steps: stage everything out of sight, then publish it in one commit."""

import asyncio
import signal
from collections.abc import Iterator
from contextlib import contextmanager

from bitable.heavy import heavy
from bitable.history.provenance import Author
from bitable.ingestion import origins, uploads
from bitable.ingestion.inputs import Task
from bitable.ingestion.limits import too_many_cells
from bitable.ingestion.shapes import Imported, ImportedTable
from bitable.ingestion.staging import Staged, stage
from bitable.runs import in_thread, once, start
from bitable.storage.loading import publish
from chat.durable import Scope
from chat.errors import Refusal
from chat.models import Run
from chat.runs.ending import Ending

MODE = "import"


def start_import(task: Task, keep_file: bool = True) -> str:
    options = task.model_dump(mode="json", exclude_defaults=True, exclude={"path"})
    return start(task.user_id, MODE, {**options, "keep_file": keep_file})


async def import_mode(run: Run, scope: Scope) -> Ending:
    task = Task(**run.options, run_id=run.pk)
    file_id = task.asked.file_id
    if file_id and not (scope / "stage").finished:
        path, _name = await in_thread(uploads.find, task.user_id, file_id)
        task = task.model_copy(update={"path": path})

    async def discard_file() -> None:
        if file_id and not run.options["keep_file"]:
            await asyncio.to_thread(uploads.discard, task.user_id, file_id)

    try:
        imported = await carry_out(scope, task)
    except Refusal:  # not `finally`: a run that is handed over still needs its file
        await discard_file()
        raise
    await discard_file()
    return Ending("success", result=imported.model_dump(mode="json"))


async def carry_out(scope: Scope, task: Task) -> Imported:
    with abort_explained():
        staged = await (scope / "stage").step(Staged, lambda: heavy(scope, stage, task))
    return await once(scope / "publish", Imported, lambda: commit(task, staged, scope.path))


@contextmanager
def abort_explained() -> Iterator[None]:
    """The workbook reader ends its process when a sheet's range passes the cap on memory."""
    try:
        yield
    except Refusal as refusal:
        if refusal.details.get("exit_code") == -signal.SIGABRT:
            raise too_many_cells() from None
        raise


def commit(task: Task, staged: Staged, step: str) -> Imported:
    publish(task.user_id, Author(task.run_id, step=step), [each.loaded for each in staged.tables])
    for each in staged.tables:
        if task.refresh:
            origins.mark_refreshed(each.loaded.table_id)
        elif task.bring:
            origins.mark_brought_in(each.loaded.table_id, task.bring)
        elif not task.asked.table_id:
            origins.remember(each.loaded.table_id, each.history)
    return Imported(
        tables=[
            ImportedTable(
                id=each.loaded.table_id,
                rows=each.rows,
                **each.loaded.model_dump(include=set(ImportedTable.model_fields)),
                **each.history.model_dump(include={"left_out", "left_out_count", "notes"}),
            )
            for each in staged.tables
        ]
    )

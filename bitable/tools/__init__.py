"""The tools with which an agent works on its user's tables.

A chat that never mentions a table pays for `list_tables` alone, and loads none of the rest.
"""

from pathlib import PurePath

from chat.api.schemas import FileInfo
from chat.durable import Scope
from chat.files import SPREADSHEETS
from chat.lazy import on_first_use
from chat.models import Run
from chat.protocol import Reading
from chat.tools.tool import Effect, Tool, Use

# Once a conversation holds a list of tables, the other tools are described to the model.
CUE = "<tables>"
# Names and cells are the user's data, and anyone who can edit a table may have written them.
CELLS: tuple[Reading, ...] = ("private", "untrusted")


async def list_tables(use: Use, search: str = "") -> str:
    """List the user's data tables. Call it first to query, create or change a table."""
    from bitable.tools.reading import tables_of

    return await tables_of(use=use, search=search)


async def receive_spreadsheet(run: Run, scope: Scope, file: FileInfo) -> str:
    if PurePath(file.name).suffix.lower() not in SPREADSHEETS:
        return ""
    from bitable.tools.files import receive

    return await receive(run, scope, file)


def cued(path: str, effect: Effect, confined: bool = True, reads: tuple[Reading, ...] = ()) -> Tool:
    source, journaled = f"{__name__}.{path}", effect != "read"
    wary = on_first_use(f"{__name__}.audience.reaches_others") if effect == "write" else None
    return Tool(source, effect, confined, journaled=journaled, cue=CUE, reads=reads, wary=wary)


TABLE_TOOLS = [
    Tool(list_tables, "read", core=True, reads=CELLS),
    cued("reading.describe_table", "read", reads=CELLS),
    cued("reading.query_table", "read", reads=CELLS),
    cued("reading.aggregate_table", "read", reads=CELLS),
    cued("writing.insert_records", "write"),
    cued("writing.update_records", "write"),
    cued("writing.delete_records", "delete"),
    # Asked about, since it makes a model call for every record.
    cued("writing.fill_table", "write", confined=False),
    cued("structure.create_table", "schema-change"),
    cued("structure.set_field", "schema-change"),
    cued("structure.delete_field", "delete"),
    cued("structure.delete_table", "delete", confined=False),
    cued("files.import_table", "write", reads=CELLS),
]

"""Files made on the spot, and ways to read what became of them."""

import io
import tempfile
from pathlib import Path

import xlsxwriter

import bitable.errors  # noqa: F401
from bitable.ingestion.cells import as_text
from bitable.ingestion.options import Options
from bitable.ingestion.parsing import parse
from bitable.ingestion.readers import read_file
from bitable.storage.cells import to_text


def workbook(merged=(), **sheets):
    """An xlsx file. A cell is a value, or a value and its number format."""
    file = io.BytesIO()
    options = {"in_memory": True, "strings_to_urls": False, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(file, options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for cells in merged:
                sheet.merge_range(cells, "")
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    if str(cell).startswith("#"):
                        sheet.write_formula(row, column, "=NA()", None, cell)
                    elif isinstance(cell, tuple):
                        sheet.write(row, column, cell[0], book.add_format({"num_format": cell[1]}))
                    else:
                        sheet.write(row, column, cell)
    return file.getvalue()


def sheets(content, **options):
    with tempfile.TemporaryDirectory() as folder:
        path, options = Path(folder, "file"), Options(**options)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [parse(sheet, options) for sheet in read_file(path, options)]


def parsed(content, **options):
    [only] = sheets(content, **options)
    return only


def texts(column):
    return [
        column.errors.get(index)
        if value is None
        else to_text(value)
        if column.type != "text"
        else as_text(value)
        for index, value in enumerate(column.values)
    ]


def table(content, **options):
    """Each column's cells as text, by its name."""
    return {column.name: texts(column) for column in parsed(content, **options).columns}


def send(api, content, file_name="data.csv", to="import", **options):
    content = content.encode() if isinstance(content, str) else content
    return api.post(f"/api/tables/{to}", files={"file": (file_name, content)}, data=options)


def ended(api, response):
    assert response.status_code == 202, response.text
    return api.read(f"/api/runs/{response.json()['run_id']}", wait=50)


def landed(api, response):
    """The one table of an import that succeeds."""
    run = ended(api, response)
    assert run["status"] == "succeeded", run["error"]
    [only] = run["result"]["tables"]
    return only | {"url": f"/api/tables/{only['id']}", "run_id": run["id"]}


def imported(api, content, file_name="data.csv", **options):
    return landed(api, send(api, content, file_name, **options))


def failure(api, response):
    error = ended(api, response)["error"]
    return error["code"], error["message"]


def rows(api, table):
    """The records' cells in the fields' order, with an error by its name."""
    url = f"/api/tables/{table['id']}"
    names = [field["name"] for field in api.read(url)["fields"]]
    records = api.everything(f"{url}/records", limit=1000)
    return [[(each["fields"] | each["errors"]).get(name) for name in names] for each in records]


def types(api, table):
    return {field["name"]: field["type"] for field in api.read(table["url"])["fields"]}

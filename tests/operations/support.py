import hashlib
import json
import os
import tempfile
from pathlib import Path

from tests.api.caller import Caller

# Reads through the ORM, and so shares no code with a backup.
EVERY_TABLE = """
import json
from django.apps import apps
from django.db import connection

def text(value):
    if isinstance(value, (bytes, memoryview)):
        return bytes(value).hex()
    return value.isoformat() if hasattr(value, "isoformat") else format(value, "f")

found = {
    model._meta.db_table: list(model._base_manager.values())
    for model in apps.get_models(include_auto_created=True)
    if model._meta.managed and not model._meta.proxy
}
with connection.cursor() as cursor:
    for name in connection.introspection.table_names():
        if name not in found and not name.startswith(("search_terms", "django_migrations")):
            cursor.execute(f"SELECT * FROM {name}")
            columns = [column[0] for column in cursor.description]
            rows = ([int(v) if isinstance(v, bool) else v for v in row] for row in cursor)
            found[name] = [dict(zip(columns, row)) for row in rows]
print(json.dumps({
    name: sorted(json.dumps(row, default=text, sort_keys=True) for row in rows)
    for name, rows in found.items()
}))
"""
OF_THE_MACHINE = ("db.sqlite3", "backups", "static", "address", "claim_token", "on-postgresql")


def tables_of(server):
    return json.loads(server.python(EVERY_TABLE))


def files_of(server):
    def describe(path):
        if path.is_symlink():
            return str(path.readlink())
        content = path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest()
        return content, path.stat().st_mode

    paths = (Path(top, n) for top, *names in os.walk(server.data) for each in names for n in each)
    named = {str(path.relative_to(server.data)): path for path in paths}
    return {
        name: describe(path)
        for name, path in named.items()
        if not name.startswith(OF_THE_MACHINE) and not name.endswith(".lock")
    }


def refused(server, *arguments):
    """What a command that fails says, which is never a traceback."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "output")
        assert server.launch([*map(str, arguments)], output, output).wait() == 1, output.read_text()
        said = output.read_text()
    assert "Traceback" not in said, said
    return said


def caller_of(server, token=None):
    return Caller(server, token or server.token(admin=True))

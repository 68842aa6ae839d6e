"""`agentkit backup` and `agentkit restore`, on real servers and both databases."""

import fcntl
import gzip
import io
import itertools
import json
import os
import re
import shutil
import sqlite3
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import httpx2
import psycopg
import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from agentkit_site.backups import archive, files, guard, shelf, tables, upgrading
from agentkit_site.backups.holding import skip_missed_schedules
from agentkit_site.backups.loading import check_known
from agentkit_site.backups.problems import Refused
from agentkit_site.console.dashboard import histogram
from agentkit_site.doctor import basics
from experts.pipelines.models import Pipeline
from tests.api.caller import ENDLESS, Run, words
from tests.documents.support import Shelf, long_text
from tests.operations.support import caller_of, files_of, refused, tables_of
from tests.support.processes import Server, call, script, until
from tests.tables.support import Grid, field

RESTORED = "restored the backup"
AWKWARD = "tab\t, line\r\n, \\N, 'quote\" 100%s 数据 😀"
FIELDS = [
    "Name",
    field("Price", "currency"),
    field("Paid", "checkbox"),
    field("Day", "date"),
    field("At", "datetime"),
    field("Took", "duration"),
    field("Double", "formula", "{Price} * 2"),
    field("Third", "formula", "1 / {Price} / 3"),
    field("Mixed", "formula", "IF({Paid}, {Price}, {Name})"),
]
ROWS = [
    [AWKWARD, "12345678901234567890.01", True, "0900-02-03", "2027-01-02 03:04:05.25", "1:30:00"],
    ["007", "-0.00000001", False, "2027-12-31", "2027-12-31 00:00", 0.5],
    ["2027-01-01", 0],
    ["Nine", 9],
]
FIRST_SCHEMA = """
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

first = [(app, "0001_initial") for app in ("chat", "console", "bitable", "userdata")]
model = MigrationExecutor(connection).migrate(first).apps.get_model
ada = model("accounts.User").objects.create(username="ada", password="!")
model("chat.Conversation").objects.create(owner=ada, title="Pelicans")
model("console.Activity").objects.create(day="2027-01-01", user=ada, answers=3, seconds=6)
model("bitable.Table").objects.create(owner=ada, name="Prices")
model("userdata.Retention").objects.create()
for verdict in ("passed", "unverified"):
    ended = {"status": "succeeded", "outcome": "success", "finished_at": "2027-01-01T00:00Z"}
    result = {"verification": {"verdict": verdict}}
    model("chat.Run").objects.create(owner=ada, mode="task", result=result, **ended)
"""


@pytest.fixture(scope="module")
def source(migrated_server, model_process):
    """A used server, backed up in the midst of work (`busy`) and once stopped (`quiet`)."""
    model_process.reset()
    server = migrated_server(model_process, AGENTKIT_EMBEDDING_MODEL="scripted").start()
    try:
        with caller_of(server) as api:
            made = furnish(server, api)
            made.seen = seen_by(api, made)
            back_up_at_work(server, api, made)
            for run in (made.running, made.waiting):
                run.post("cancel")
    finally:
        server.stop()
    server.run("backup", "quiet.tar.gz")
    made.tables, made.files, folder = tables_of(server), files_of(server), server.folder
    made.server, made.token = server, server.token()
    made.quiet, made.busy = str(folder / "quiet.tar.gz"), str(folder / "busy.tar.gz")
    return made


def furnish(server, api):
    grid = Grid.create(api, *FIELDS, rows=ROWS)
    grid.add("Old", "number")
    grid.alter("Old", type="date")
    linked = Grid.create(api, "Name", field("Item", "link", table=grid.id), rows=[["a", [4]]])
    upload = api.upload("notes.txt", AWKWARD.encode())
    writes = script(steps=[[call("write_file", path="out/a.txt", content="zebra")]], say=AWKWARD)
    run = api.ask(f"Pelican {writes}", attachments=[upload["id"]])
    run.post("feedback", rating=1)
    collection = Shelf(api).holding("log.txt", long_text(3, p2="The walrus came."))
    workspace = server.data / "workspaces" / run.conversation_id
    (workspace / "outside").symlink_to(server.folder)
    (workspace / "empty").mkdir()
    (workspace / os.fsdecode(b"caf\xe9 " + b"long" * 50)).touch(0o755)
    for name in ("skills/a/notes.md", "plugins/_b.py", "tasks/repositories/c/HEAD", "novel/d"):
        (server.data / name).parent.mkdir(parents=True, exist_ok=True)
        (server.data / name).write_text(name)
    return SimpleNamespace(grid=grid, linked=linked, run=run, collection=collection)


def seen_by(api, made):
    return {
        "records": made.grid.seen_by(api).records(sort="Price", filter="YEAR({Day}) > 0"),
        "totals": made.grid.seen_by(api).totals("Double", "sum", "max"),
        "links": made.linked.seen_by(api).records(),
        "events": api.read(f"{made.run.url}/events"),
        "file": api.get(f"{made.run.conversation_url}/files/out/a.txt").text,
        "found": [each["id"] for each in api.read("/api/conversations", q="pelic")["results"]],
        "passages": api.read(f"{made.collection.url}/search", q="walrus"),
    }


def back_up_at_work(server, api, made):
    made.running = api.start(ENDLESS).stalled()
    made.waiting = api.ask(script(steps=[[call("delete_file", path="a.txt")]]))
    made.counted = Grid.create(api, field("N", "number"), field("F", "formula", "{N} * 2"))
    with ThreadPoolExecutor() as threads:
        backup = threads.submit(server.run, "backup", "busy.tar.gz")
        for number in itertools.takewhile(lambda _: not backup.done(), itertools.count()):
            made.counted.insert({"N": number})
            api.upload("a.txt")
        backup.result()


@pytest.fixture
def blank(tmp_path_factory, model):
    """Makes installations that have never been started."""
    servers = []

    def make(**env):
        env["AGENTKIT_EMBEDDING_MODEL"] = "scripted"
        servers.append(Server(tmp_path_factory.mktemp("blank"), model, **env))
        return servers[-1]

    yield make
    for server in servers:
        server.stop()


def check_equal(restored, source, *logged):
    """But for what the audit log says of how the data came here."""
    found = tables_of(restored)
    for words_logged in logged:
        found["audit_entry"].remove(next(e for e in found["audit_entry"] if words_logged in e))
    assert found.keys() == source.tables.keys()
    for name, rows in source.tables.items():
        assert found[name] == rows, name
    assert files_of(restored) == source.files


def check_in_use(restored, source):
    with caller_of(restored.start(), source.token) as api:
        assert seen_by(api, source) == source.seen
        run = api.ask("Another pelican")
        assert run.state()["answer"] == words(20)
        found = api.read("/api/conversations", q="pelican")["results"]
        assert [each["id"] for each in found] == [run.conversation_id, source.run.conversation_id]
        grid = source.grid.seen_by(api)
        grid.add("New", "number")
        assert grid.insert({"Price": 2, "New": 1})[0]["fields"]["Double"] == 4


def test_data_moved_to_postgresql_and_restored_from_there_is_the_same(source, blank, postgres):
    filled = {name for name, rows in source.tables.items() if rows}
    assert {"documents_vector", "search_entry", "chat_modelcall", "chat_feedback"} <= filled
    assert {"bitable_r", "bitable_v", "bitable_e"} <= {name[:9] for name in filled}
    assert all(source.seen.values()) and source.seen["passages"]["results"]

    there = blank(DATABASE_URL=postgres.new_database())
    shutil.copytree(source.server.data, there.data, symlinks=True)
    if "DATABASE_URL" in source.server.env:
        assert "before-restore" in there.run("restore", source.quiet, "--overwrite")
        how = RESTORED
    else:
        assert "agentkit move" in refused(there, "token", "ada", "--create")
        assert "before-move" in there.run("move") and not list(there.data.glob("db.sqlite3*"))
        how = "moved the data"
    check_equal(there, source, how)
    forgetful = blank(AGENTKIT_DATA_DIR=str(there.data))
    assert "Set DATABASE_URL" in refused(forgetful, "backup")
    forgetful.env["DATABASE_URL"] = postgres.new_database()
    assert "belong to another" in refused(forgetful, "token", "eve", "--create")
    there.run("backup", "again.tar.gz")
    check_in_use(there, source)

    back = blank()
    back.run("restore", str(there.folder / "again.tar.gz"))
    check_equal(back, source, how, RESTORED)


def test_another_programs_database_is_left_alone(source, blank, postgres):
    mistaken = blank(DATABASE_URL=(url := postgres.new_database()))
    with psycopg.connect(url) as database:
        database.execute("CREATE TABLE auth_user AS SELECT 1")
    for command in (["restore", source.quiet, "--overwrite"], ["migrate"]):
        assert "has the table auth_user" in refused(mistaken, *command)


def test_a_restore_is_all_or_nothing_and_asks_before_replacing(source, new_server, tmp_path):
    server = new_server()
    server.token("somebody")
    before = tables_of(server), files_of(server)
    assert "--overwrite" in refused(server, "restore", source.quiet)
    whole = (source.server.folder / "quiet.tar.gz").read_bytes()
    (cut := tmp_path / "cut.tar.gz").write_bytes(whole[:-4])
    assert "damaged" in refused(server, "restore", cut, "--overwrite")
    assert (tables_of(server), files_of(server)) == before

    (server.data / "backups/.restore-unfinished").touch()
    assert "interrupted" in refused(server, "serve", "--port=0", "--no-browser")
    server.run("restore", source.quiet)
    check_equal(server, source, RESTORED)


def test_a_backup_made_at_work_is_consistent_and_resumes_nothing(source, blank, model):
    restored = blank()
    assert "paused for their owners: 2" in restored.run("restore", source.busy)
    with closing(sqlite3.connect(restored.data / "db.sqlite3")) as database:
        uploads = {key for (key,) in database.execute("SELECT id FROM chat_upload")}
    assert len(uploads) > 1 and uploads <= {p.name for p in (restored.data / "uploads").iterdir()}
    check_in_use(restored, source)
    assert "Stop the server" in refused(restored, "restore", source.quiet, "--overwrite")
    with caller_of(restored, source.token) as api:
        counted = source.counted.seen_by(api)
        assert counted.column("F") == [*range(0, counted.get()["record_count"] * 2, 2)]
        running, waiting = (Run(api, run.id, None) for run in (source.running, source.waiting))
        for run in (running, waiting):
            assert run.state()["status"] == "paused"
            assert [each["code"] for each in run.data("progress")] == ["restored", "paused"]
        waiting.decide(False)
        assert waiting.state()["status"] == "paused"
        waiting.post("resume")
        assert waiting.settled()["status"] == "succeeded"
        assert "stall" not in str(
            [each["messages"] for each in model.requests() if "tools" in each]
        )


def test_an_older_schema_is_backed_up_before_it_is_upgraded_and_restores(blank, postgres):
    old = blank()
    old.python(FIRST_SCHEMA)
    with guard.lock(old.data / "use.lock", fcntl.LOCK_SH, ""):  # as the old version's server would
        assert "Stop the server" in refused(old, "token", "ada")
    token = old.token()
    assert re.fullmatch(r"\S+", token)
    (backup,) = (old.data / "backups").glob("before-upgrade-*")
    new = blank(DATABASE_URL=postgres.new_database())
    new.run("restore", str(backup))
    found = tables_of(new)
    assert "Pelicans" in found["chat_conversation"][0] and found["search_change"]
    assert not found["accounts_apitoken"]
    assert {json.loads(run)["outcome"] for run in found["chat_run"]} == {"success", "unverified"}
    assert json.loads(found["bitable_table"][0])["deleted_at"] is None
    assert json.loads(found["userdata_retention"][0])["audit_days"] is None
    latencies = bytes.fromhex(json.loads(found["console_activity"][0])["latencies"])
    assert histogram.percentile(histogram.unpack(latencies), 50) == pytest.approx(2, rel=0.05)


def test_data_of_a_newer_version_is_refused_and_its_tables_are_saved(db):
    MigrationRecorder(connection).record_applied("later", "0001_initial")
    tables.fetch("CREATE TABLE later_thing (id integer)")
    assert "later_thing" in tables.names()
    with pytest.raises(Refused, match=r"A newer AgentKit, which has later\.0001"):
        upgrading.pending()
    assert next(basics.database()).state == "problem"


def test_an_admin_makes_downloads_and_deletes_a_backup_in_the_console(server):
    cookie = server.session_cookie("keeper", admin=True)
    with httpx2.Client(base_url=server.url, cookies={cookie["name"]: cookie["value"]}) as browser:
        browser.get("/admin/backups/")
        assert browser.post("/admin/backups/").status_code == 403
        form = {"csrfmiddlewaretoken": browser.cookies["agentkit_csrf"]}
        browser.post("/admin/backups/", data=form)
        until(lambda: "Refresh" not in browser.get("/admin/backups/").headers, 120)
        (link,) = re.findall(r'href="(/admin/backups/[^"]+)"', browser.get("/admin/backups/").text)
        with tarfile.open(fileobj=io.BytesIO(browser.get(link).content)) as tar:
            assert tar.extractfile("files/secret_key").read() == (
                (server.data / "secret_key").read_bytes()
            )
        assert httpx2.get(server.url + link).is_redirect
        assert browser.get("/admin/backups/.report").status_code == 404
        browser.post(link, data=form)
        assert browser.get(link).status_code == 404
        assert link.rpartition("/")[2] in browser.get("/admin/audit/entry/").text


def test_staff_without_every_right_get_no_backup(client, django_user_model):
    client.force_login(django_user_model.objects.create(username="clerk", is_staff=True))
    assert {client.get(f"/admin/backups/{name}").status_code for name in ("", "a")} == {403}


def test_every_table_is_one_that_a_backup_takes(db):
    assert all(n.startswith(tables.own_prefixes()) for n in connection.introspection.table_names())


def test_a_schedule_that_came_due_since_the_backup_does_not_run_again(db, django_user_model):
    schedule, now = {"cron": "0 0 * * *", "time_zone": "UTC"}, timezone.now()
    owner = django_user_model.objects.create(username="ada")
    Pipeline.objects.create(owner=owner, schedule=schedule, next_due=now)
    skip_missed_schedules()
    assert "restored" in Pipeline.objects.get(next_due__gt=now).skipped


def written(path, migrations=(), **manifest):
    whole = archive.Manifest(created=0, migrations=migrations, **manifest)
    with path.open("wb") as file, archive.writing(file, whole):
        return path


def test_only_a_backup_of_this_format_and_of_no_newer_schema_is_read(tmp_path, db):
    (other := tmp_path / "other").write_bytes(gzip.compress(bytes(10240)))
    (text := tmp_path / "text").write_text("hello")
    cases = {
        other: "not a backup",
        text: "not a backup",
        written(tmp_path / "format", format=2): "format 2",
        written(tmp_path / "schema", [("chat", "9999_later")]): "newer AgentKit",
    }
    for path, complaint in cases.items():
        with pytest.raises(Refused, match=complaint), archive.reading(path) as (manifest, _):
            check_known(manifest)


def test_no_member_is_unpacked_outside_the_folder(tmp_path):
    def unpack(name, link=""):
        info = tarfile.TarInfo(f"files/{name}")
        info.type, info.linkname = tarfile.SYMTYPE if link else tarfile.REGTYPE, link
        files.unpack(archive.Member(info, io.BytesIO(b"x")), root)

    (root := tmp_path / "root").mkdir()
    unpack("link", str(tmp_path))
    for name in ("../escaped", f"{tmp_path}/escaped", "link/escaped"):
        with pytest.raises((Refused, NotADirectoryError)):
            unpack(name)
    assert [path.name for path in tmp_path.iterdir()] == ["root"]


def test_three_backups_from_before_upgrades_stay_one_for_each_schema(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    (folder := tmp_path / "backups").mkdir()
    written(folder / "backup-own.tar.gz")
    for time, schema in enumerate("abcddd"):
        path = written(folder / f"before-upgrade-{time}.tar.gz", [("chat", schema)])
        os.utime(path, (time, time))
    shelf.prune("before-upgrade")
    assert [path.name.split("-")[-1][:-7] for path in shelf.listed()] == ["own", "5", "2", "1"]

"""Archives, saved repositories, the checks that are found, and the changes that are flagged."""

import json
import tarfile

import pytest

from experts.tasks.checks.commands import NO_TESTS
from experts.tasks.checks.finding import checks_in
from experts.tasks.checks.flags import flags_between
from experts.tasks.project import archives, packs
from experts.tasks.project.git import Repository
from experts.tasks.project.manifests import Manifests
from experts.tasks.project.parts import Layout
from tests.support.processes import require, until
from tests.tasks.support import begin, member, results, standing, tarred, task, write, zipped

TEST = "import a\n\ndef test_a():\n    assert a.b() == 1\n"


@pytest.fixture
def repository(tmp_path):
    (repository := Repository(tmp_path / "git")).create()
    return repository


def load(repository, content):
    """The report, with the commit if there is one."""
    archive, stream = repository.folder / "archive", repository.folder / "stream"
    archive.write_bytes(content)
    report = json.loads(archives.convert(json.dumps([str(archive), str(stream)]).encode()))
    if "unfit" not in report:
        repository.run("fast-import", "--force", given=stream.read_bytes())
        report["commit"] = repository.ask("rev-parse", "project")
    return report


def commit(repository, files):
    return load(repository, zipped({f"p/{name}": text for name, text in files.items()}))["commit"]


def checks_at(repository, commit):
    return list(checks_in(Layout.at(repository, commit)))


def link(name, target):
    return member(name, type=tarfile.SYMTYPE, linkname=target)


def test_an_archive_keeps_its_files_modes_and_inner_links_and_nothing_else(repository):
    report = load(
        repository,
        tarred(
            member("./app/run.sh", b"true", mode=0o755),
            member('./app/说明 "1".md', b"a"),
            member("./app/copy", type=tarfile.LNKTYPE, linkname="./app/run.sh"),
            *(member(f"./app/{name}/config", b"a") for name in (".git", "x/.GIT", "node_modules")),
            *(link("./app/x/in", "../run.sh"), link("./app/x/top", "..")),
            *(link("./app/out", "/etc"), link("./app/up", "../a"), link("./app/via", "x/top/..")),
            member("./app/pipe", type=tarfile.FIFOTYPE),
        ),
    )
    listed = repository.ask("ls-tree", "-rz", report["commit"]).split("\0")[:-1]
    assert {line.split("\t")[1]: line[:6] for line in listed} == {
        "copy": "100644",
        "run.sh": "100755",
        "x/in": "120000",
        "x/top": "120000",
        '说明 "1".md': "100644",
    }
    assert sorted(name.rpartition("/")[2] for name in report["left_out"]) == [
        "out",
        "pipe",
        "up",
        "via",
    ]


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (zipped({"../a": ""}), "path"),
        (zipped({"a\\..\\..\\b": ""}), "path"),
        (zipped({"a\nM 100644 :1 b": ""}), "path"),
        (tarred(member("/etc/a")), "path"),
        (tarred(link("a", "b"), member("a/c")), "path"),
        (zipped({"a": "a" * 600, "b": "b" * 600}), "too_large"),
        (zipped({str(n): "" for n in range(12)}), "too_large"),
        (zipped({"a": "a" * 100})[:-30], "damaged"),
        (tarred(member("a", b"a" * 900), mode="w")[:600], "damaged"),
        (b"# Not an archive", "damaged"),
        (b"", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unfit_archive_is_refused(repository, monkeypatch, content, code):
    monkeypatch.setattr(archives, "MOST_BYTES", 1000)
    monkeypatch.setattr(archives, "MOST_FILES", 10)
    assert load(repository, content)["unfit"][0] == code


def test_a_zip_that_does_not_declare_its_utf8_names_keeps_them(repository):
    content = zipped({"aaa.txt": "a", "b": "b"}).replace(b"aaa", "文".encode())
    assert repository.paths(load(repository, content)["commit"]) == ["b", "文.txt"]


def test_a_saved_repository_that_would_unpack_without_end_is_refused(repository):
    name, kind = repository.ask("hash-object", "-w", "--stdin"), "100644 blob"
    for depth in range(6):
        assert packs.is_bounded(repository) == (depth < 5)
        listing = "".join(f"{kind} {name}\t{n}\n" for n in range(10))
        name, kind = repository.ask("mktree", given=listing.encode()), "040000 tree"


@pytest.mark.parametrize(
    ("after", "codes"),
    [
        ({"test_a.py": TEST + "\ndef test_b():\n    assert a.c()\n"}, []),
        ({"test_a.py": TEST.replace("import a", "import a, b").replace("\n", "\r\n")}, []),
        ({"test_a.py": None, "tests/test_a.py": TEST}, []),
        ({"pyproject.toml": "[project]\nname = 'a'\n"}, []),
        ({"test_a.py": None}, ["test_deleted"]),
        ({"test_a.py": TEST.replace("== 1", "== 2")}, ["test_weakened"]),
        ({"test_a.py": TEST.replace("def", "@pytest.mark.skip\ndef")}, ["test_weakened"]),
        ({"pyproject.toml": "[tool.pytest]\naddopts = ['-k', 'no']\n"}, ["settings_changed"]),
        ({"package.json": '{"scripts": {"test": "true"}}'}, ["settings_changed"]),
        ({"tests/conftest.py": "collect_ignore_glob = ['*']"}, ["settings_changed"]),
        ({"a.py": "import os  # noqa\n"}, ["check_silenced"]),
    ],
)
def test_changes_that_could_ease_the_checks_are_flagged(repository, after, codes):
    before = {"test_a.py": TEST, "pyproject.toml": "", "package.json": "{}"}
    changed = {name: text for name, text in (before | after).items() if text is not None}
    flags = flags_between(repository, commit(repository, before), commit(repository, changed))
    assert [flag.code for flag in flags] == codes


def test_between_tasks_only_the_changed_files_are_checked(repository):
    package = {"scripts": {"test": "vitest"}, "devDependencies": {"eslint": "9"}}
    files = {"package.json": json.dumps(package), "tsconfig.json": "", "tool.py": ""}
    checks = {check.name: check for check in checks_at(repository, commit(repository, files))}
    changed = ["-a b.ts", "src/a.test.ts", "latest.js", "notes.md"]
    assert [name.split()[0] for name in checks] == ["types", "lint", "tests", "security"]
    assert checks["types (node)"].for_files(changed) == ""
    assert checks["tests (node)"].for_files(changed) == "vitest run ./src/a.test.ts"
    assert checks["lint (node)"].for_files(changed[:1] + changed[3:]) == "eslint './-a b.ts'"
    assert checks_at(repository, commit(repository, {"package.json": "[", "a.md": ""}))[0].whole


TESTED = '{"scripts": {"test": "vitest"}}'
WORKSPACE = {"workspaces": ["p/*"]}


@pytest.mark.parametrize(
    ("files", "tested"),
    [
        (
            {"api/requirements.txt": "a", "api/a.py": "", "web/package.json": TESTED, "go.py": ""},
            ["api/ tests (pytest)", "web/ tests (node)"],
        ),
        ({"test_a.py": "", "web/package.json": TESTED}, ["tests (pytest)", "web/ tests (node)"]),
        ({"test_a.py": "", "tools/requirements.txt": "a", "tools/a.py": ""}, ["tests (pytest)"]),
        (
            {"a.py": "", "docs/package.json": TESTED, "examples/a/package.json": TESTED},
            ["tests (pytest)"],
        ),
        ({"package.json": "{}", "web/package.json": TESTED}, ["web/ tests (node)"]),
        ({"package.json": TESTED, "a/package.json": "{}"}, ["tests (node)", "a/ tests (node)"]),
        ({"package.json": json.dumps(WORKSPACE), "p/a/package.json": "{}"}, ["p/a/ tests (node)"]),
        (
            {"package.json": json.dumps(WORKSPACE | json.loads(TESTED)), "p/a/package.json": "{}"},
            ["tests (node)"],
        ),
    ],
)
def test_checks_are_found_in_the_folders_of_a_project(repository, files, tested):
    checks = checks_at(repository, commit(repository, files))
    assert [check.name for check in checks if check.is_tests] == tested


def test_only_new_faults_fail_a_scan_and_a_missing_dependency_is_unverified(api):
    package = {"dependencies": {"left-pad": "1"}}
    files = {"package.json": json.dumps(package), "old.js": "eval(a)\n"}
    files["a.test.js"] = 'require("left-pad");\n'
    moved = task("moved", write("old.js", "\n\neval(a)\n"))
    new = task("new", write("new.js", "eval(b)\n"))
    run = begin(api, moved, new, files=files, checks=None, settings={"auto_fix": False})
    state = standing(run)
    assert [each["status"] for each in state["tasks"]] == ["succeeded", "failed"]
    assert results(state["verification"]) == {
        "tests (node)": "unverified",
        "security (node)": "failed",
    }
    assert state["verification"]["checks"][1]["severity"] == "warning"
    assert state["verification"]["verdict"] == "unverified"


@pytest.mark.parametrize(
    ("none", "some"),
    [
        ("2 skipped, 1 warning in 0.01s", "1 passed, 2 skipped in 0.01s"),
        ("=== 3 deselected in 0.01s ===", "=== 1 passed, 3 deselected in 0.01s ==="),
        ("Ran 2 tests in 0s\n\nOK (skipped=2)", "Ran 12 tests in 0s\n\nOK (skipped=2)"),
        ("# tests 1\n# pass 0\n# fail 0", "# tests 1\n# pass 1\n# fail 0"),
        ("  0 passing (1ms)", "  10 passing (1ms)"),
        ("Tests:       1 skipped, 1 total", "Tests:       1 skipped, 1 passed, 2 total"),
        ("      Tests  1 skipped (1)", "      Tests  1 passed | 1 skipped (2)"),
    ],
)
def test_a_suite_that_skipped_everything_has_run_no_tests(none, some):
    assert NO_TESTS.search(none) and not NO_TESTS.search(some)


def test_a_module_of_the_project_is_not_taken_for_a_dependency():
    manifests = Manifests({"requirements.txt": b"fastapi==1\nPyYAML\npython-dateutil>=2"})
    modules = ["fastapi", "yaml", "dateutil", "api", "util"]
    assert list(filter(manifests.declares, modules)) == modules[:3]


def test_a_checker_that_gives_up_at_an_old_fault_has_verified_nothing(api):
    says = "echo {files}:1: bad; echo Found 1 error, errors prevented further checking; false"
    files, settings = {"a.py": "print 1"}, {"auto_fix": False}
    plan = task("a", write("a.py", "print 2"))
    run = begin(api, plan, files=files, checks={"types": says}, settings=settings)
    assert results(run.data("verification")[0]) == {"types": "unverified"}


def test_a_failed_install_is_reported_and_excuses_no_wrong_result(model, new_server, new_user):
    require("npm")
    offline = {"AGENTKIT_TASK_NETWORK": "1", "AGENTKIT_TASK_INSTALL_ENV": "npm_config_offline=true"}
    files = {
        "package.json": json.dumps({"dependencies": {"absent": "file:absent.tgz"}}),
        "a.test.js": 'require("absent");',
        "b.test.js": 'require("node:assert").equal(1, 2);',
    }
    api = new_user(new_server(model, **offline).start())
    run = begin(api, task("a"), files=files, checks=None, settings={"auto_fix": False}, wait=False)
    until(lambda: api.read(run.url, wait=9)["finished_at"], 240)
    found = results(standing(run)["verification"])
    assert (found["tests (node)"], found["npm install"]) == ("failed", "unverified")


def test_a_bad_archive_ends_the_run_with_the_reason(api):
    error = begin(api, task("a"), files={"../a": ""}).state()["error"]
    assert error["code"] == "bad_project" and "../a" in error["message"]

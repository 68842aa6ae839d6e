import io
import subprocess
import zipfile

import pytest

from agentkit_client import AgentKitError, Project, swapping
from agentkit_client.applying import apply_patch
from tests.client.support import contents, make

KEY = "-----BEGIN PRIVATE KEY-----\n" + "A" * 64


def git(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True).stdout


@pytest.mark.parametrize("repository", ["", "project", "."])
def test_ignored_files_and_secrets_stay_behind_and_a_link_is_not_followed(tmp_path, repository):
    sent = dict.fromkeys([".env.example", "keep.log", "src/环境.py", "src/secrets.py"], "")
    sent |= {".gitignore": "*.log\n!keep.log\n", "src/.gitignore": "/out\n", "inner/a": ""}
    secrets = dict.fromkeys([".env", "src/.env.local", ".npmrc", ".aws/config"], "")
    secrets["deploy.json"] = KEY
    ignored = dict.fromkeys(["a.log", "src/out/a", "node_modules/a/b.js"], "")
    folder = make(tmp_path / "project", sent | secrets | ignored)
    (folder / "link").symlink_to(make(tmp_path, {"outside": "private"}) / "outside")
    git(folder / "inner", "init")
    if repository:
        git(tmp_path / repository, "init")
        git(folder, "add", ".env")
    before = contents(folder)

    project = Project.of(folder)
    assert (set(project.files), set(project.secrets)) == ({*sent, "link"}, set(secrets))
    project.pack(packed := io.BytesIO())
    assert zipfile.ZipFile(packed).read("project/link").endswith(b"/outside")
    assert "deploy.json" in Project.of(folder, allow=["*.json"]).files
    assert contents(folder) == before


def test_a_folder_that_its_repository_ignores_is_sent_all_the_same(tmp_path):
    git(make(tmp_path, {".gitignore": "work/", "work/a": ""}), "init")
    assert Project.of(tmp_path / "work").files == ["a"]


BEFORE = {
    ".gitattributes": "* text eol=lf",
    "dos": "a\r\nb \r\n",
    "old": "moved\n" * 9,
    "gone/a": "x",
}
AFTER = {
    ".gitattributes": "* text eol=lf",
    "dos": "a\r\nc \r\n",
    "新/a b": "moved\n" * 9,
    "z": "\0",
}


@pytest.fixture
def patch(tmp_path_factory):
    git(store := tmp_path_factory.mktemp("store"), "init", "--bare")
    make(store, {"info/attributes": "* -text"})
    trees = []
    for files in (BEFORE, AFTER):
        git(
            make(tmp_path_factory.mktemp("tree"), files),
            f"--git-dir={store}",
            "--work-tree=.",
            "add",
            "-A",
        )
        trees.append(git(store, "write-tree").strip())
    return git(store, "diff", "--binary", "-M", *trees)


def test_a_patch_applies_byte_for_byte_inside_a_larger_repository(tmp_path, patch):
    git(tmp_path, "init")
    folder = make(tmp_path / "part", BEFORE | {"mine": "kept"})
    assert apply_patch(patch, folder) == ["dos", "gone/a", "old", "z", "新/a b"]
    assert contents(folder) == AFTER | {"mine": "kept", "新": None}
    with pytest.raises(AgentKitError, match="already"):
        apply_patch(patch, folder)


@pytest.mark.parametrize(
    ("header", "before", "after"),
    [
        ("", 0o600, 0o600),
        ("", 0o775, 0o775),
        ("old mode 100644\nnew mode 100755\n", 0o640, 0o750),
        ("old mode 100755\nnew mode 100644\n", 0o700, 0o600),
    ],
)
def test_a_patch_does_not_change_who_may_read_a_file(tmp_path, header, before, after):
    (file := make(tmp_path, {"a": "x\n"}) / "a").chmod(before)
    patch = f"diff --git a/a b/a\n{header}--- a/a\n+++ b/a\n@@ -1 +1 @@\n-x\n+y\n"
    apply_patch(patch.encode(), tmp_path)
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("y\n", after)


# Git notices the first beforehand, and the second only once it has begun to write.
@pytest.mark.parametrize("mine", [{"dos": "edited\n"}, {"z/in the way": "x"}])
def test_a_patch_that_does_not_fit_changes_nothing(tmp_path, patch, mine):
    before = contents(make(tmp_path, BEFORE | mine))
    with pytest.raises(AgentKitError):
        apply_patch(patch, tmp_path)
    assert contents(tmp_path) == before


# Stands in for the program that swaps the files, and dies at its nth rename as in a power cut.
DYING = """import itertools, os, runpy
count, replace = itertools.count(), os.replace
os.replace = lambda *paths: os._exit(9) if next(count) == {} else replace(*paths)
runpy.run_path({!r}, run_name="__main__")
"""


@pytest.mark.parametrize("renames", range(3))
def test_a_patch_that_was_cut_off_is_applied_again(tmp_path, patch, state_folder, renames):
    folder = make(tmp_path / "project", BEFORE)
    make(tmp_path, {"dying.py": DYING.format(renames, swapping.__file__)})
    with pytest.MonkeyPatch.context() as changed, pytest.raises(AgentKitError, match="cut off"):
        changed.setattr(swapping, "__file__", tmp_path / "dying.py")
        apply_patch(patch, folder)
    assert contents(folder)["dos"] == (AFTER if renames else BEFORE)["dos"]
    apply_patch(patch, folder)
    assert (contents(folder), contents(state_folder)) == (AFTER | {"新": None}, {"agentkit": None})


@pytest.mark.parametrize("name", ["../out", ".git/hooks/pre-commit", "link/out"])
def test_a_patch_cannot_write_outside_the_project(tmp_path, name):
    (folder := tmp_path / "project").mkdir()
    (folder / "link").symlink_to(tmp_path)
    head = f"diff --git a/{name} b/{name}\nnew file mode 100755\n--- /dev/null\n+++ b/{name}\n"
    with pytest.raises(AgentKitError):
        apply_patch(f"{head}@@ -0,0 +1 @@\n+x\n".encode(), folder)
    assert set(contents(tmp_path)) == {"project", "project/link"}

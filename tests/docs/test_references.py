"""Whatever a page names in passing exists: commands, routes, settings, files and other pages."""

import re
import shlex
from functools import cache
from pkgutil import resolve_name
from urllib.parse import unquote, urlsplit

import pytest

from tests.api.routes import views
from tests.docs import commands
from tests.docs.pages import PAGES, anchors, blocks, inline
from tests.support.processes import ROOT

PACKAGES = ("agentkit_client", "agentkit_site", "bitable", "chat", "experts")
FOLDERS = (*PACKAGES, "benchmarks", "examples", "scripts", "static", "templates", "tests", ".ci")
METHOD = "(?:GET|POST|PUT|PATCH|DELETE)"
ROUTE = re.compile(rf"({METHOD}(?:, {METHOD})*) (\S*/\S*)|(/(?:api|v1|admin)/\S*)")


@cache
def source_files():
    found = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*")]
    return [path for path in found if "__pycache__" not in path.parts]


@cache
def names_in_source():
    """Those of settings and options."""
    files = [path for path in source_files() if path.suffix == ".py" and "docs" not in path.parts]
    text = "".join(path.read_text() for path in [*files, ROOT / "docker-compose.yml"])
    # The settings also make some names from lower-case words.
    words = re.findall(r'"([a-z]+_[a-z]+)"', (ROOT / "agentkit_site/settings.py").read_text())
    return {
        *re.findall(r"AGENTKIT_\w+|--[a-z][a-z-]*", text),
        *(f"AGENTKIT_{w.upper()}" for w in words),
    }


@cache
def routes():
    """Without the catch-alls, which answer 404."""
    return [(route, view) for route, view in views() if not re.search(r"\^|\(\?P<url>", route)]


def command(code):
    """Brackets around an option say that it may be left out."""
    if re.sub(r"^([A-Z_]+=\S+ )*(\S*/)?", "", code).partition(" ")[0] in commands.CHECKS:
        for part in re.sub(r"\[(--.*?)]", r"\1", code).split("&&"):
            commands.check(shlex.split(part))


def route(code):
    """An id is in capitals. A route may be given by its end: `POST …/cancel`, `GET T/records`."""
    if not (found := ROUTE.match(code)):
        return
    path = re.split(r"[?[]", found[2] or found[3])[0]
    parts = [
        ".+" if part in ("…", "T") else "<[^/]+>" if part.isupper() else re.escape(part)
        for part in path.split("/")
    ]
    start = "" if path.startswith(("/api/", "/v1/", "/admin/")) else ".*"
    matching = [view for each, view in routes() if re.fullmatch(start + "/".join(parts), each)]
    assert matching
    classes = [getattr(view, "view_class", None) for view in matching]
    for method in re.findall(METHOD, found[1] or ""):
        assert any(each is None or hasattr(each, method.lower()) for each in classes)


def setting(code):
    names = re.findall(r"AGENTKIT_\w+|^--[a-z][a-z-]*", code)
    assert set(names) <= names_in_source()


def source_path(code):
    """A Python file or a folder of the source may be given by the end of its path."""
    if re.fullmatch(r"[a-z_.][\w./-]*", code) and not re.search("/[A-Z]{2}", code):
        if code.endswith(".py") or ("/" in code and code.partition("/")[0] in FOLDERS):
            end = f"/{code.rstrip('/')}"
            assert (ROOT / code).exists() or any(str(p).endswith(end) for p in source_files())
        elif re.fullmatch(rf"({'|'.join(PACKAGES)})(\.\w+)+", code):
            resolve_name(code)


def fault_of(check, code):
    try:
        check(code)
    except (AssertionError, ImportError, AttributeError) as error:
        return f"`{code}` is no {check.__name__}: {error}".partition("\n")[0]
    return None


@pytest.mark.parametrize("page", PAGES)
def test_what_a_page_quotes_exists(page):
    own_files = " ".join(block.file for block in blocks(page) if block.file)
    quoted = {each.content for each in inline(PAGES[page], "code_inline")}
    faults = [
        fault_of(check, code)
        for code in sorted(quoted)
        if code not in own_files
        for check in (command, route, setting, source_path)
    ]
    faults += [fault_of(setting, block.code) for block in blocks(page)]
    assert not any(faults), "\n".join(filter(None, faults))


@pytest.mark.parametrize(
    ("check", "code"),
    [
        (command, "agentkit dance"),
        (command, "agentkit task begin"),
        (command, "docker compose exec web agentkit token ada --forever"),
        (command, "python -m benchmarks.faults [--gently]"),
        (command, 'pip install ".[local,magic]"'),
        (route, "DELETE /api/models"),
        (route, "POST …/dance"),
        (route, "/api/runs/latest"),
        (setting, "AGENTKIT_MAGIC=1"),
        (source_path, "chat/runs/dance.py"),
        (source_path, "chat.runs.modes.DANCES"),
    ],
)
def test_a_wrong_name_is_noticed(check, code):
    assert fault_of(check, code)


def links(path):
    for each in inline(path, "link_open", "image"):
        address = urlsplit(each.attrs.get("href") or each.attrs["src"])
        if not address.scheme:
            target = (path.parent / unquote(address.path)).resolve() if address.path else path
            yield target, unquote(address.fragment)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    broken = [
        f"{target.name}#{anchor}"
        for target, anchor in links(PAGES[page])
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    assert set(ROOT.glob("docs/*.md")) <= {target for target, _ in links(PAGES["README"])}
    shown = {target for path in PAGES.values() for target, _ in links(path)}
    assert set(ROOT.glob("docs/images/*")) <= shown

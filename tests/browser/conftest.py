import contextlib
import functools
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.portal import Portal
from tests.support.processes import require

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# Without a graphics card, imitating one takes more CPU than the page does.
THRIFTY = ["--disable-gpu", "--disable-software-rasterizer", "--process-per-site"]
REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", (event) =>
    reportError(new Error(`CSP: ${event.violatedDirective} blocked ${event.blockedURI}`)))"""
PATIENCE_MS = 20_000

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def browser():
    """Playwright keeps an event loop running, so it must end before other packages' tests."""
    chromium = shutil.which("chromium-headless-shell") or require("chromium")  # a quarter lighter
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=[*QUIET, *THRIFTY])
        yield browser
        browser.close()


def new_profile(browser, **options):
    context = browser.new_context(**{"reduced_motion": "reduce", **options})
    context.set_default_timeout(PATIENCE_MS)
    context.add_init_script(REPORT_VIOLATIONS)
    return context


@pytest.fixture
def watch():
    """A page error or a CSP violation in a profile that is watched fails the test."""
    errors = []
    with contextlib.ExitStack() as listeners:

        def note(event):
            errors.append(event.error.stack or event.error)

        def watch(context):
            context.on("weberror", note)
            listeners.callback(context.remove_listener, "weberror", note)
            return context

        yield watch
    assert not errors


@pytest.fixture
def new_context(browser, watch):
    """Makes signed-out browser profiles."""
    with contextlib.ExitStack() as made:
        yield lambda **options: watch(made.enter_context(new_profile(browser, **options)))


@pytest.fixture(scope="package")
def kept_page(browser, shared_server):
    """Keeps a renderer alive that has the portal's code, which halves the cost of a test."""
    page = new_profile(browser, base_url=shared_server.url).new_page()
    page.goto("/healthz")
    return page


@pytest.fixture
def warm_context(kept_page, watch):
    """The profile that tests use in turn. Each leaves nothing in it but its caches."""
    yield (context := watch(kept_page.context))
    for page in context.pages[1:]:
        page.close()
    context.unroute_all()
    context.set_offline(False)
    context.clear_permissions()
    context.clear_cookies()
    kept_page.evaluate("localStorage.clear()")


@functools.cache
def session_cookie(server, name, admin):
    return server.session_cookie(name, admin)


@pytest.fixture
def new_page(new_context, warm_context, shared_server):
    """Makes blank pages signed in to a server; `options` are those of a Playwright context."""
    unused = [warm_context]

    def make(server, name="ada", admin=False, **options):
        fits = unused and server is shared_server and options.keys() <= {"viewport"}
        context = unused.pop() if fits else new_context(base_url=server.url, **options)
        context.add_cookies([session_cookie(server, name, admin)])
        page = context.new_page()
        if fits and options:
            page.set_viewport_size(options["viewport"])
        return page

    return make


@pytest.fixture
def page(new_page, server):
    """A blank page, signed in as the user of `server.client()`: begin with `page.goto("/")`."""
    return new_page(server)


@pytest.fixture
def new_portal(new_page, server):
    """Opens the portal as a user who has no conversations."""
    with server.client("grace") as api:
        yield lambda **options: Portal(new_page(server, "grace", **options), api).open()
        for conversation in api.get("/api/conversations?limit=1000").json()["results"]:
            api.delete(f"/api/conversations/{conversation['id']}")


@pytest.fixture
def portal(new_portal):
    return new_portal()

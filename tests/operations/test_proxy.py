"""AgentKit behind a real nginx, with the configuration that docs/operations.md gives."""

import json
import ssl
import subprocess

import httpx2
import pytest
from django.core.management import call_command
from django.core.management.base import SystemCheckError
from websockets.sync.client import connect

from agentkit_site import proxy
from agentkit_site.doctor import operating
from tests.api.caller import ENDLESS, STREAM, frames, words
from tests.docs.pages import example
from tests.support.processes import free_port, listening, require, until

DOCUMENTED = example("operations", "nginx")
TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
CERTIFICATE = (
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout privkey.pem "
    "-out fullchain.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
)
PASSWORD = "a long walk by the sea"
SET_PASSWORD = f"""
from agentkit_site.accounts.models import User
user = User(username="ada"); user.set_password({PASSWORD!r}); user.save()
"""


@pytest.fixture
def nginx(tmp_path, new_server, model):
    """Changes only the addresses and the certificate's folder."""
    program, port = require("nginx"), free_port()
    server = new_server(model, AGENTKIT_PUBLIC_URL=f"https://127.0.0.1:{port}")
    subprocess.run([require("openssl"), *CERTIFICATE.split()], cwd=tmp_path, check=True)
    site = DOCUMENTED.replace("listen 443", f"listen 127.0.0.1:{port}")
    site = site.replace(":8000", f":{server.port}").replace("/etc/ssl/agentkit", str(tmp_path))
    folders = "".join(f"{name}_temp_path {name};" for name in TEMPORARY)
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; events {}\n"
        f"http {{ access_log off; {folders}\n{site}}}"
    )
    with subprocess.Popen([program, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            until(lambda: listening(port) or process.poll())
            tls = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")
            yield server.start(), f"https://127.0.0.1:{port}", tls
        finally:
            process.kill()


def sign_in(browser, password, **headers):
    browser.get("/login")
    form = {"username": "ada", "password": password}
    form["csrfmiddlewaretoken"] = browser.cookies["agentkit_csrf"]
    return browser.post("/login", data=form, headers=headers)


def test_all_of_it_works_behind_nginx(nginx):
    server, url, tls = nginx
    server.python(SET_PASSWORD)
    # From another loopback address than the proxy's, as a client on another machine would be.
    transport = httpx2.HTTPTransport(verify=tls, local_address="127.0.0.2")
    with httpx2.Client(base_url=url, transport=transport, headers={"Origin": url}) as browser:
        browser.timeout = 60
        assert sign_in(browser, "wrong", **{"X-Forwarded-For": "127.0.0.9"}).status_code == 200
        assert sign_in(browser, PASSWORD, Origin=url.replace("https", "http")).status_code == 403
        counted = "from agentkit_site.accounts.models import Attempt as A\n"
        assert server.python(f"{counted}print(A.objects.get().address)") == "127.0.0.2"

        entered = sign_in(browser, PASSWORD)
        assert entered.is_redirect and all(cookie.secure for cookie in browser.cookies.jar)
        assert entered.headers["Strict-Transport-Security"] == "max-age=31536000"
        assert entered.headers["X-Frame-Options"] == "DENY"
        assert browser.post("/api/runs", json={"content": "hi"}).status_code == 403
        browser.headers["X-CSRFToken"] = browser.cookies["agentkit_csrf"]

        upload = browser.post("/api/files", files={"file": ("a.bin", content := bytes(3 * 2**20))})
        assert browser.get(f"/api/files/{upload.json()['id']}").content == content

        # This run never ends, so a proxy that buffered would pass nothing on.
        run = browser.post("/api/runs", json={"content": ENDLESS}).json()
        said = ""
        with browser.stream("GET", f"/api/runs/{run['run_id']}/events", headers=STREAM) as stream:
            for frame in frames(stream):
                if (said := said + frame["data"]["data"].get("text", "")) == words(3):
                    break
        assert browser.get(f"/api/runs/{run['run_id']}").json()["status"] == "running"

        cookie = {"Cookie": f"agentkit_session={browser.cookies['agentkit_session']}"}
        address = f"wss{url.removeprefix('https')}/ws"
        with connect(address, ssl=tls, origin=url, additional_headers=cookie, proxy=None) as socket:
            socket.send(json.dumps({"type": "ping"}))
            assert json.loads(socket.recv(30))["type"] == "pong"

    assert "no issues" in server.run("check", "--deploy", "--fail-level=WARNING")
    assert f"{url}/claim/" in server.log


@pytest.fixture
def https(settings):
    settings.HTTPS = settings.SECURE_SSL_REDIRECT = True
    settings.PUBLIC_URL, settings.SECURE_SSL_HOST = "https://testserver", "testserver"
    settings.TRUSTED_PROXIES = ["127.0.0.1", "10.0.0.0/8"]
    proxy.trusted_networks.cache_clear()
    yield
    proxy.trusted_networks.cache_clear()


def test_plain_http_is_redirected_except_for_this_machine_and_health_checks(https, client):
    assert client.get("/api/models?a=1")["Location"] == "https://testserver/api/models?a=1"
    assert client.get("/api/models", headers={"Host": "localhost:8000"}).status_code == 401
    assert client.get("/healthz", headers={"Host": "10.1.2.3:8000"}).status_code == 200
    unknown = client.get("/", headers={"X-Forwarded-Proto": "https"}, REMOTE_ADDR="172.18.0.1")
    assert unknown.status_code == 400 and "172.18.0.1" in unknown.text


@pytest.mark.parametrize(
    ("peer", "forwarded", "seen"),
    [
        ("192.0.2.1", b"192.0.2.7", ("192.0.2.1", "http")),
        ("127.0.0.1", b"192.0.2.9, 192.0.2.7,10.0.0.5", ("192.0.2.7", "https")),
        ("::ffff:10.0.0.1", b"10.0.0.7", ("10.0.0.7", "https")),
        ("127.0.0.1", b" , ", ("127.0.0.1", "https")),
    ],
)
async def test_only_a_trusted_proxy_is_believed(https, peer, forwarded, seen):
    async def application(scope, receive, send):
        found.append((scope["client"][0], scope["scheme"]))

    found, headers = [], [(b"x-forwarded-for", forwarded), (b"x-forwarded-proto", b"https")]
    scope = {"type": "http", "scheme": "http", "client": (peer, 1), "headers": headers}
    await proxy.behind_proxy(application)(scope, None, None)
    assert found == [seen]


@pytest.mark.parametrize(
    ("setting", "value", "warning"),
    [
        ("MIDDLEWARE", [], "W001.*W002.*W003"),
        ("SECURE_CONTENT_TYPE_NOSNIFF", False, "W006"),
        ("CSRF_COOKIE_SECURE", False, "W016"),
        ("X_FRAME_OPTIONS", "SAMEORIGIN", "W019"),
    ],
)
def test_the_deployment_check_finds_a_missing_protection(settings, setting, value, warning):
    setattr(settings, setting, value)
    with pytest.raises(SystemCheckError, match=f"(?s){warning}"):
        call_command("check", "--deploy", "--tag=security", "--fail-level=WARNING")


def test_doctor_finds_fault_with_the_address(https, settings):
    def state():
        proxy.trusted_networks.cache_clear()
        return next(operating.address()).state

    assert state() == "ok"
    settings.HTTPS, settings.PUBLIC_URL, settings.NAMED_HOSTS = False, "", ["team.example"]
    assert state() == "warning"
    settings.PUBLIC_URL = "team.example"
    assert state() == "problem"
    settings.PUBLIC_URL, settings.TRUSTED_PROXIES = "", ["nginx"]
    assert state() == "problem"

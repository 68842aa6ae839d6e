import re

CONSOLE = ["/admin/", "/admin/?days=90", "/admin/chat/run/?state=stuck", "/admin/tools/"]
CONSOLE += ["/admin/backups/", "/setup"]


def portal(site):
    visitor = site.client()
    site.read("/healthz", "/readyz", "/login", "/password/forgotten", by=visitor)
    form = {"username": "ada", "password": site.known["password"]}
    form["csrfmiddlewaretoken"] = visitor.cookies["agentkit_csrf"]
    site.do("POST /login", by=visitor, data=form, bulk=True)
    site.do("POST /logout", by=visitor, headers={"X-CSRFToken": visitor.cookies["agentkit_csrf"]})
    site.read("/", "/c/{long_chat}", "/tables", "/account", "/password", by=site.browser)
    site.do("GET /", note="Chinese", by=site.browser, headers={"Accept-Language": "zh-CN"})
    site.read("/api/schema", "/api/docs")


def console(site):
    """Every list of the console, its search, its first row and its form for a new one."""
    site.read(*CONSOLE, by=site.console)
    for path, searches in site.known["lists"].items():
        page = site.do(f"GET {path}", by=site.console)
        if searches:
            site.read(f"{path}?q=payroll", by=site.console)
        if f'href="{path}add/"' in page:
            site.read(f"{path}add/", by=site.console)
        if first := re.search(f'href="{path}([^/"]+)/change/', page):
            site.known["row"] = first[1]
            site.read(f"{path}{{row}}/change/", by=site.console)

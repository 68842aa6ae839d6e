from playwright.sync_api import expect

from tests.browser.portal import PHONE, Portal
from tests.support.processes import call
from tests.web.site import Site


def test_search_is_set_up_and_an_answer_links_only_to_what_it_found(new_server, new_page, model):
    with Site() as site:
        site.finds(weather=["/a"], tea=["/green", "/black"], more=["/white"])
        server = new_server(model, **site.environment).start()
        page = new_page(server, "root", admin=True, **PHONE)
        page.goto("/setup")
        panel = page.get_by_role("form", name="Search and the web")
        expect(panel.get_by_text("Queries go to Tavily")).to_be_visible()
        panel.get_by_role("button", name="Try a search").click()
        expect(panel.get_by_role("status")).to_contain_text("gave 1 result")

        portal = Portal(page, None).open()
        said = "Green [1] and white [3]. [2](https://made-up.test) [More](https://made-up.test/a)"
        model.rules({"steps": [[call("web_search", query="tea")]], "say": said})
        portal.ask("Which teas are there?")
        model.rules({"steps": [[], [call("web_search", query="more")]], "say": "Black [2, 3]."})
        portal.ask("And?")
        page.reload()

        first, second = portal.answers.first, portal.answers.last
        expect(second.get_by_role("link")).to_have_text(["2", "3"])
        expect(second.get_by_role("link").first).to_have_attribute("href", f"{site.url}/black")
        expect(first.get_by_role("link")).to_have_text(["1"])
        expect(first).to_contain_text("[3]. 2 (https://made-up.test)")
        sources = page.get_by_role("region", name="Sources").first
        expect(sources.get_by_role("link")).to_have_text(["On green"])
        sources.get_by_text("1 source not cited").click()
        expect(sources.get_by_role("link")).to_have_text(["On green", "On black"])
        assert page.evaluate("document.documentElement.scrollWidth") == 375

        page.goto("/setup")
        panel.get_by_label("Off").check()
        expect(panel.get_by_text("Queries go to Tavily")).to_be_hidden()
        panel.get_by_role("button", name="Save").click()
        expect(panel.get_by_role("status")).to_have_text("Saved.")
        portal.open().ask("Which teas are there?")
        assert "web_search" not in {t["function"]["name"] for t in with_tools(model)[-1]["tools"]}


def with_tools(model):
    return [request for request in model.requests() if "tools" in request]

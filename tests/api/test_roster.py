"""Experts and panels: the built-in, the data folder's and a user's own."""

import pytest

from tests.api.caller import refusal
from tests.api.meetings import held, prompts, seated

BAKER = {"slug": "baker-1", "name": "面包师", "persona": "You knead. $5 {a} loaf.\nNever rush."}
PANEL = {"name": "Kitchen", "experts": ["baker-1", "cfo"], "rounds": 1}


def make(caller, kind, body):
    response = caller.post(f"/api/{kind}", json=body)
    assert response.status_code == 201, response.text
    return response.json()


def load(caller, content, name="experts.yaml"):
    return caller.post("/api/roster/import", files={"file": (name, content)})


def own(caller):
    return [each for each in caller.everything("/api/experts") if each["origin"] == "own"]


def test_there_are_fifteen_experts_named_in_the_callers_language(api):
    experts = api.everything("/api/experts", limit=4)
    assert len({expert["slug"] for expert in experts}) == len(experts) == 15
    assert all(e.keys() >= {"slug", "name", "avatar", "color", "description"} for e in experts)
    api.headers["Accept-Language"] = "zh-CN,zh;q=0.9"
    cfo = api.read("/api/experts/cfo")
    assert (cfo["name"], cfo["avatar"], cfo["origin"]) == ("财务官", "财", "builtin")


def test_an_own_expert_sits_and_answers_for_its_owner_alone(api, other, model):
    assert make(api, "experts", BAKER).items() >= {**BAKER, "avatar": "面", "origin": "own"}.items()
    assert held(api, ["baker-1"], 1).data("board_speech")[0]["name"] == "面包师"
    assert api.ask("@baker-1 Rye?").state()["mode"] == "expert"
    assert prompts(model, BAKER["persona"], "Rye?")
    assert (own(other), other.ask("@baker-1 Rye?").state()["mode"]) == ([], "react")
    assert refusal(other.submit("@board Rye?", options={"experts": ["baker-1"]}))[0] == 400


def test_editing_a_built_in_expert_makes_a_copy_and_deleting_that_restores_it(api, other):
    url, original = "/api/experts/cfo", api.read("/api/experts/cfo")
    assert refusal(api.delete(url)) == (403, "forbidden")
    changed = {"name": "Treasurer", "avatar": "Tr", "origin": "own", "overrides": True}
    assert api.patch(url, json={"name": " Treasurer "}).json() == original | changed
    assert other.read(url) == original
    assert api.delete(url).status_code == 204
    assert api.read(url) == original


def test_a_bad_expert_is_refused(api):
    for fields in (
        *({"slug": slug} for slug in ("cfo", "board", "moderator", "A", "a/b", "a\n", "a" * 41)),
        *({"name": name} for name in (" ", "a" * 61, 7)),
        *({"persona": persona} for persona in ("", "a" * 4001)),
        {"color": "red;x"},
    ):
        assert refusal(api.post("/api/experts", json=BAKER | fields)) == (400, "invalid_request")
    assert refusal(api.post("/api/experts", json=BAKER | {"model": "x"})) == (400, "unknown_model")
    assert own(api) == []


def test_a_panel_is_saved_seated_changed_and_deleted(api, other):
    make(api, "experts", BAKER)
    panel = make(api, "panels", PANEL)
    url, options = f"/api/panels/{panel['id']}", {"panel": panel["id"]}
    run = api.ask("@board Rye?", options=options)
    assert (seated(run)[0], len(run.data("board_speech"))) == (PANEL["experts"], 2)
    assert refusal(other.submit("@board Rye?", options=options)) == (404, "not_found")
    for body in (PANEL, {"name": "b", "experts": ["nobody"]}, {"name": "b", "experts": []}):
        assert refusal(api.post("/api/panels", json=body)) == (400, "invalid_request")
    assert api.patch(url, json={"rounds": 3}).json() == panel | {"rounds": 3}
    api.delete("/api/experts/baker-1")
    assert api.read(url)["experts"] == ["cfo"]
    assert (api.delete(url).status_code, api.everything("/api/panels")) == (204, [])


def test_an_export_imports_elsewhere_and_again_without_doubling(api, other):
    make(api, "experts", BAKER)
    make(api, "experts", BAKER | {"slug": "spare"})
    panel = make(api, "panels", PANEL)
    of_panel = api.get("/api/roster/export", params={"panel": panel["id"]}).content
    assert load(other, of_panel).json() == {"experts": ["baker-1"], "panels": ["Kitchen"]}
    assert load(other, api.get("/api/roster/export").content).status_code == 200
    assert own(other) == own(api)
    assert [each | {"id": ""} for each in other.everything("/api/panels")] == [panel | {"id": ""}]
    assert "slug: cfo" in api.get("/api/roster/export", params={"expert": "cfo"}).text


def test_an_import_is_all_or_nothing_and_has_a_limit(api):
    expert = "- {slug: a%d, name: A, persona: P}\n"
    response = load(api, f"experts:\n{expert % 0}panels:\n- {{name: P, experts: [nobody]}}")
    assert "nobody" in response.json()["error"]["message"]
    assert refusal(load(api, "experts:\n" + "".join(expert % n for n in range(101))))[0] == 400
    assert refusal(load(api, b"\x89PNG\0")) == (400, "invalid_request")
    assert own(api) == []


@pytest.fixture
def folder(server):
    (folder := server.data / "experts").mkdir(exist_ok=True)
    yield folder
    for file in folder.iterdir():
        file.unlink()


def test_the_data_folders_experts_are_everybodys_and_a_broken_one_says_why(api, model, folder):
    (folder / "miller.yaml").write_text("name: Miller\npersona: You grind.\nmodel: unlisted")
    (folder / "broken.yml").write_text("name: Broken")
    assert api.read("/api/experts/miller")["origin"] == "shared"
    assert api.ask("@miller Rye?").state()["outcome"] == "success"
    assert model.requests()[0]["model"] == "unlisted"
    response = api.submit("@board Rye?", options={"experts": ["broken"]})
    assert "persona: Field required" in response.json()["error"]["message"]
    (folder / "broken.yml").write_text("name: Mended\npersona: You work.")
    assert api.read("/api/experts/broken")["name"] == "Mended"

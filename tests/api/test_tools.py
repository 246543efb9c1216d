import json
import re
from importlib.resources import files

import pytest

from ome_hooks import OmeError
from ome_hooks.api import tools
from ome_hooks.workspace import Workspace

LESSON = {
    "title": "Pin the Terraform provider",
    "summary": "An unpinned provider upgraded itself and replaced the database.",
    "rule": "Give each entry of required_providers an exact version, and commit the lock file.",
    "triggers": ["terraform provider"],
}


def call(name, cwd=None, host="agent", **arguments):
    return tools.call(Workspace(cwd=cwd), name, arguments, tools.Caller(host))


def recalled(task, cwd=None, **place):
    return [card["id"] for card in call("recall", cwd, task=task, **place)["cards"]]


def test_recall_finds_a_card_and_show_reads_its_rule(library):
    library.add("refunds", "refund webhook", rule="Key on event.id.")
    (card,) = call("recall", task="fix the refund webhook", module=None)["cards"]
    assert "Key on" not in str(card)
    assert call("show", id=card["id"], scope=card["scope"])["card"]["rule"] == "Key on event.id."


def test_the_place_never_joins_the_query(library, repository):
    root, _ = repository("refund webhook")
    library.add("refunds", "refund webhook")
    place = {"repository": "refund webhook", "module": "refund webhook", "currentFile": "refund webhook/a.py"}
    assert recalled("tidy the imports", root, **place) == []


@pytest.mark.parametrize("named", ["shop", "acme/shop", "https://github.com/acme/shop.git", "../shop", "~/shop"])
def test_a_repository_is_named_by_its_folder_remote_or_name(repository, ome, named):
    shop, shelf = repository()
    blog, own = repository("blog", "git@github.com:acme/blog.git")
    shelf.add("refunds", "refund webhook", rule="Key on event.id.")
    own.add("blog-refunds", "refund webhook")
    ome("project", "init", "--cwd", shop)

    (card,) = call("recall", blog, task="fix the refund webhook", repository=named)["cards"]
    where = {key: card[key] for key in ("id", "scope", "repository")}
    assert call("show", blog, **where)["card"]["rule"] == "Key on event.id."
    assert call("feedback", blog, **where, rating="used")["id"] == "refunds"


def test_an_unknown_repository_does_not_get_this_projects_cards(repository):
    root, shelf = repository()
    shelf.add("refunds", "refund webhook")
    found = call("recall", root, task="fix the refund webhook", repository="elsewhere")
    assert found["cards"] == []
    assert "elsewhere" in found["warnings"][0]


def test_a_module_or_a_file_in_it_brings_the_modules_card(library, repository):
    root, _ = repository()
    scope = {"level": "project", "project_key": "github.com/acme/shop", "module_path": "billing"}
    library.add("refunds", "refund webhook", scope=scope)
    places = [{}, {"module": "../billing"}, {"module": "billing"}, {"currentFile": "billing/api/hooks.py"}]
    assert [recalled("fix the refund webhook", root, **place) for place in places] == [[], [], *[["refunds"]] * 2]


def test_the_current_file_brings_its_cards_after_the_tasks(library, repository):
    root, _ = repository()
    library.add("refunds", "refund webhook")
    library.add("steps", "rename a column", recall={"paths": ["migrations/**"]})
    assert recalled("fix the refund webhook", root, currentFile="migrations/001.sql") == ["refunds", "steps"]


def test_a_submitted_card_is_recalled_only_after_review(ome):
    made = call("submit", **LESSON, nearMisses=["terraform the planet"], negativeTriggers=["a game"])
    assert recalled("upgrade the terraform provider") == []
    ome("review", "--approve", made["id"])
    card = call("show", id=recalled("upgrade the terraform provider")[0])["card"]
    assert (card["nearMisses"], card["negativeTriggers"]) == (["terraform the planet"], ["a game"])
    with pytest.raises(OmeError, match="already covers"):
        call("submit", **LESSON)


@pytest.mark.parametrize(
    ("kind", "more"), [("memory", {}), ("profile", {}), ("topic", {"title": "Refund webhook", "summary": "Its keys."})]
)
def test_a_submitted_record_is_assembled_only_after_review(ome, repository, kind, more):
    root, _ = repository()
    call("submit", root, kind=kind, scope="project", text="The refund webhook is keyed on event.id.", **more)
    assembly = {"sections": [{"family": kind.replace("topic", "topic-memory"), "limit": 1}]}
    assert call("prepare_context", root, query="refund webhook", assembly=assembly)["status"] == "empty"
    ome("review", "--approve-all", "--cwd", root)
    assert call("prepare_context", root, query="refund webhook", assembly=assembly)["status"] == "ready"


def test_show_finds_a_global_record_from_a_project(ome, repository):
    root, shelf = repository()
    shelf.add("refunds", "refund webhook")
    made = ome("memory", "add", "Deploys happen on Tuesdays.")["record"]
    assert call("show", root, id=made["id"], family="memory")["record"]["text"] == "Deploys happen on Tuesdays."


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"status": "active"}, "status"),
        ({"activate": True}, "activate"),
        ({"kind": "experience"}, "observation"),
        ({"text": "a memory"}, "has no text"),
        ({"kind": "memory"}, "rule"),
        ({"rule": "export API_KEY=f4ke9value2here"}, "secret"),
    ],
    ids=str,
)
def test_a_refused_submission_names_the_cause_and_leaves_nothing(ome, change, cause):
    with pytest.raises(OmeError, match=cause):
        call("submit", **LESSON | change)
    assert ome("review", "--list")["pending"] == []


def test_a_whole_library_is_enriched_and_approved_in_one_go(ome, library, repository):
    root, shelf = repository()
    for number, holder in enumerate([library, library, shelf]):
        holder.add(f"card-{number}", f"term {number}")
    library.add("done", "other term", recall={"examples": ["it has one"]})

    pages = []
    while cards := call("unenriched", root, limit=2)["cards"]:
        pages.append([card["id"] for card in cards])
        proposals = [{"id": card["id"], "scope": card["scope"], "examples": ["退款重复了"]} for card in cards]
        reply = call("enrich", root, cards=[*proposals, {"id": "missing", "aliases": ["lost"]}])
        assert (reply["pending"], len(reply["refused"])) == (pages[-1], 1)
    assert pages == [["card-0", "card-1"], ["card-2"]]
    assert "examples" not in call("show", root, id="card-2")["card"]

    ome(*re.search("`ome (.*)`", reply["nextStep"])[1].split(), "--cwd", root)
    assert [call("show", root, id=f"card-{n}")["card"]["examples"] for n in range(3)] == [["退款重复了"]] * 3


def test_explicit_arguments_win_over_the_configured_assembly(ome, monkeypatch):
    ome("memory", "add", "The refund webhook is keyed on event.id.")
    ome("profile", "set", "Answer briefly.")
    memories = {"sections": [{"family": "memory", "limit": 1}]}

    def prepared(**given):
        return call("prepare_context", host="hermes", query="refund webhook", **given)["content"]

    monkeypatch.setenv("POWERCONTEXT_HERMES_CONTEXT_ASSEMBLY", '{"sections": [{"family": "profile", "limit": 1}]}')
    assert re.findall("^## .*", prepared(), re.MULTILINE) == ["## Profile"]
    assert re.findall("^## .*", prepared(assembly=memories), re.MULTILINE) == ["## Memory"]
    monkeypatch.setenv("POWERCONTEXT_HERMES_CONTEXT_ASSEMBLY", "{bad")
    assert "## Memory" in prepared(assembly=memories)
    with pytest.raises(OmeError, match="POWERCONTEXT_HERMES_CONTEXT_ASSEMBLY"):
        prepared()


def test_a_callers_scope_id_is_discarded(ome):
    ome("scope", "create", "team")
    ome("memory", "add", "The refund webhook is keyed on event.id.", "--scope-id", "team")
    assert call("prepare_context", query="refund webhook", scope_id="team")["status"] == "empty"


def test_the_schemas_stand_alone(ome):
    listed = ome("tool", "list")["tools"]
    assert not re.search(r"\$ref|\$defs|anyOf", json.dumps(listed))
    assert list(listed[0]["inputSchema"]["properties"]) == ["task", "repository", "module", "currentFile"]


def test_the_skill_names_every_tool_that_its_steps_need_and_only_real_fields():
    skill = files("ome_hooks.adapters").joinpath("skill/SKILL.md").read_text(encoding="utf-8")
    described = json.dumps(tools.described())
    quoted = set(re.findall(r"`(\w+)`", skill))
    assert {"recall", "show", "submit", "unenriched", "enrich", "feedback"} <= quoted
    others = {"ome", "ome_recall", "ome_submit", "code", "test", "fix"}
    assert [word for word in quoted - others if f'"{word}"' not in described] == []

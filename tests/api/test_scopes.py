import re
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from ome_hooks.api import context, scopes
from ome_hooks.workspace import Workspace

SHOP = "project:github.com/acme/shop"
PROMPT = "fix the refund webhook"


def known(ome):
    return {scope["id"]: scope for scope in ome("scope", "list")["scopes"]}


def matched(scope_id):
    return context.match(Workspace(), {"scope_id": scope_id, "prompt": PROMPT}).cards


@pytest.fixture
def team(ome, repository):
    root, shelf = repository("lessons", "git@github.com:acme/lessons.git")
    shelf.add("refunds", "refund webhook", rule="The team's rule.")
    ome("scope", "create", "team", "--path", root)
    return shelf


def test_a_linked_scopes_cards_are_recalled_and_their_rule_command_works(ome, repository, team, monkeypatch):
    monkeypatch.chdir(repository()[0])
    assert ome.recalled(PROMPT) == []
    assert ome("scope", "link", "team")["scope"]["references"] == ["global", "team"]

    frame = ome("match", PROMPT)["additionalContext"]
    assert "Scope: team library, global card" in frame
    assert ome.text(*shlex.split(re.search("Rule: ome (.+)", frame)[1])) == "The team's rule.\n"
    ome("scope", "unlink", "team")
    assert ome.recalled(PROMPT) == []


def test_a_linked_scope_is_not_trusted_with_symbolic_links(ome, team, library):
    private = library.add("private", "refund webhook", status="draft")
    private.write_text(private.read_text().replace('"draft"', '"active"'))
    (team.root / "experiences/active/private.md").symlink_to(private)
    assert matched("team") == ["refunds"]


def test_a_folder_that_is_both_linked_and_the_projects_own_is_read_once(ome, team, monkeypatch):
    monkeypatch.chdir(team.root.parent)
    ome("scope", "link", "team")
    assert [card["similarCards"] for card in ome("match", PROMPT)["matches"]] == [[]]


def test_a_card_scoped_to_one_project_appears_in_no_other_scope(ome, repository, library, monkeypatch):
    root, shelf = repository()
    only_here = {"level": "project", "project_key": "github.com/acme/shop"}
    library.add("mine", "refund webhook", scope=only_here)
    shelf.add("ours", "payout ledger", scope=only_here)
    monkeypatch.chdir(root)
    ome("scope", "create", "other")
    for target in (SHOP, "global"):
        ome("scope", "link", "other", target)

    for prompt, card in ((PROMPT, "mine"), ("fix the payout ledger", "ours")):
        found = [
            context.match(Workspace(), {"scope_id": at, "prompt": prompt}).cards for at in (SHOP, "global", "other")
        ]
        assert found == [[card], [], []]


def test_a_scope_named_after_a_project_takes_the_cards_scoped_to_it(ome, library):
    library.add("mine", "refund webhook", scope={"level": "project", "project_key": "demo"})
    for name in ("project:demo", "demo", "project:other"):
        ome("scope", "create", name)
        ome("scope", "link", name, "global")
    assert [matched(name) for name in ("project:demo", "demo", "project:other")] == [["mine"], [], []]


def test_a_project_is_registered_by_init_and_a_second_clone_does_not_take_its_id(ome, repository):
    first, second = repository("first")[0], repository("second")[0]
    assert ome("project", "init", "--cwd", first)["scopeId"] == SHOP
    assert str(first) in ome("project", "init", "--cwd", second)["warnings"][0]
    assert (known(ome)[SHOP]["path"], known(ome)[SHOP]["references"]) == (str(first), ["global"])


def test_the_first_prompt_registers_a_project_and_again_after_it_moves(ome, hook, repository, library, home):
    library.add("other", "payout ledger")
    root, shelf = repository()
    shelf.add("refunds", "refund webhook")
    hook.context("hello", cwd=str(root))
    assert matched(SHOP) == ["refunds"]

    root.rename(home / "moved")
    assert "no longer at its folder" in ome.error("context", "prepare", PROMPT, "--scope-id", SHOP)
    hook.context("hello", cwd=str(home / "moved"))
    assert matched(SHOP) == ["refunds"]


def test_a_project_whose_path_is_not_text_is_recalled_but_not_registered(ome, hook, repository, library):
    library.add("other", "payout ledger")
    root, shelf = repository("caf\udce9")
    shelf.add("refunds", "refund webhook")
    assert "(refunds)" in hook.context(PROMPT, cwd=str(root))
    assert list(known(ome)) == ["global"]
    assert "not UTF-8" in ome.error("scope", "create", "team", "--path", root)


def test_a_taken_id_is_refused(ome, repository):
    root, _ = repository()
    assert "taken" in ome.error("scope", "create", SHOP, "--cwd", root)
    assert "taken" in ome.error("scope", "create", "global")
    ome("scope", "create", SHOP)
    assert "taken" in ome.error("scope", "create", SHOP)
    assert "taken" in ome.error("project", "init", "--cwd", root)
    ome("scope", "remove", SHOP)
    assert ome("project", "init", "--cwd", root)["scopeId"] == SHOP


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        *((["create", name], "A scope id") for name in ("project", "a b", "$(id)", "../up", "a\n", "x" * 257, "")),
        (["create", "team", "--path", "nowhere"], "not a folder"),
        (["link", "nowhere"], "no scope"),
        (["link", "global"], "itself"),
        (["unlink", "nowhere"], "does not reference"),
        (["remove", "global"], "no scope"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(ome, arguments, cause):
    assert cause in ome.error("scope", *arguments)
    assert list(known(ome)) == ["global"]


def test_a_linked_folder_that_is_gone_is_a_warning(ome, team, library):
    library.add("mine", "refund webhook")
    ome("scope", "link", "team")
    shutil.rmtree(team.root)
    told = ome("match", PROMPT)
    assert [card["id"] for card in told["matches"]] == ["mine"]
    assert "is gone" in told["warnings"][0]
    ome("scope", "unlink", "team")


@pytest.mark.parametrize(("content", "cause"), [("{", "not valid JSON"), ('{"version": 2}', "Upgrade ome")])
def test_an_unreadable_registry_is_left_alone_and_recall_goes_on(ome, library, repository, content, cause):
    library.add("mine", "refund webhook")
    root, shelf = repository()
    shelf.add("ours", "payout ledger")
    (library.root / "scopes.json").write_text(content)

    assert ome.recalled(PROMPT, "--cwd", root) == ["mine"]
    assert cause in ome.error("scope", "create", "team")
    assert cause in ome.error("memory", "list", "--scope-id", "team")
    assert (library.root / "scopes.json").read_text() == content


def test_scopes_created_at_once_are_all_kept(ome):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: scopes.create(Workspace(), f"team-{number}"), range(16)))
    assert len(known(ome)) == 17


@pytest.mark.parametrize("scope", ["global", "project"])
def test_a_project_that_is_given_a_remote_keeps_its_cards_and_links(ome, repository, team, monkeypatch, scope):
    root, _ = repository(remote=None)
    monkeypatch.chdir(root)
    card = ("--title", "Keys", "--rule", "Rotate them.", "--triggers", "signing key", "--scope-level", "project")
    ome("learn", *card, "--scope", scope, "--activate")
    ome("scope", "link", "team")
    (root / ".git" / "config").write_text('[remote "origin"]\n\turl = git@github.com:acme/shop.git\n')
    assert (ome.recalled("signing key"), ome.recalled(PROMPT)) == (["keys"], ["refunds"])
    ome("scope", "unlink", "team")
    assert (sorted(known(ome)), ome.recalled(PROMPT)) == (["global", SHOP, "team"], [])


def test_a_project_without_a_remote_takes_its_own_librarys_cards_along_when_it_moves(ome, repository):
    root, _ = repository(remote=None)
    for scope in ("global", "project"):
        card = ("--title", scope, "--rule", f"Mind the {scope} one.", "--triggers", "signing key")
        ome("learn", *card, "--scope-level", "project", "--scope", scope, "--activate", "--cwd", root)
    assert ome.recalled("signing key", "--cwd", root.rename(root.with_name("store"))) == ["project"]


@pytest.mark.parametrize("scope", [{"projectKey": SHOP}, {"projectKey": SHOP, "modulePath": "web/**"}])
def test_a_scope_may_be_typed_as_its_id_or_with_a_glob(ome, library, repository, scope):
    (folder := repository()[0] / "web" / "src").mkdir(parents=True)
    library.add("refunds", "refund webhook", scope={"level": "project"} | scope)
    assert (ome.recalled(PROMPT, "--cwd", folder), ome.recalled(PROMPT)) == (["refunds"], [])


def test_a_link_to_a_project_outlives_its_getting_a_remote(ome, repository):
    (shop, cards), (blog, _) = repository(remote=None), repository("blog", "git@github.com:acme/blog.git")
    cards.add("refunds", "refund webhook")
    ome("project", "init", "--cwd", shop)
    key = Workspace(None, shop).project.key
    ome("scope", "link", f"project:{key}", "--cwd", blog)
    (shop / ".git" / "config").write_text('[remote "origin"]\n\turl = git@github.com:acme/shop.git\n')
    assert ome.recalled(PROMPT, "--cwd", blog) == ["refunds"]

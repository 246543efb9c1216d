import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ome_hooks.project import remote_key

PROMPT = "rotate the signing key"
names = st.from_regex(r"[a-z][a-z0-9-]{1,8}", fullmatch=True)


def context(ome, folder):
    folder.mkdir(parents=True, exist_ok=True)
    return ome("project", "status", "--cwd", folder)["projectContext"]


@given(names, names, names)
def test_every_spelling_of_a_remote_gives_one_key(host, owner, name):
    spellings = [
        f"git@{host}.com:{owner}/{name}.git",
        f"ssh://git@{host}.com:2222/{owner}/{name}",
        f"https://{host.upper()}.com:443/{owner}/{name}.git/",
        f"https://me:t0ken/with@signs@{host}.com/{owner}/{name}",
    ]
    assert set(map(remote_key, spellings)) == {f"{host}.com/{owner}/{name}"}


def test_the_git_root_outranks_a_package_in_a_monorepo(ome, repository):
    root, _ = repository()
    (root / "apps/web").mkdir(parents=True)
    (root / "apps/web/package.json").write_text('{"name": "@acme/web"}')
    found = context(ome, root / "apps/web")
    assert (found["root"], found["projectKey"], found["modulePath"]) == (str(root), "github.com/acme/shop", "apps/web")


def test_a_worktree_shares_the_key_of_its_repository(ome, home):
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run([*git, "init", "-q", "main"], check=True)
    subprocess.run([*git, "-C", "main", "commit", "-q", "--allow-empty", "-m", "x"], check=True)
    subprocess.run([*git, "-C", "main", "worktree", "add", "-q", "../side"], check=True)
    assert context(ome, home / "side")["projectKey"] == context(ome, home / "main")["projectKey"] is not None


def test_the_home_folder_is_no_project(ome, home, library):
    library.add("anything", PROMPT)
    (home / ".git").mkdir()
    assert context(ome, home / "notes")["projectKey"] is None


def test_folders_of_one_name_share_no_cards(ome, library, repository):
    work, personal = repository("work/app", None)[0], repository("personal/app", None)[0]
    library.add("keys", PROMPT, scope={"level": "project", "project_key": context(ome, work)["projectKey"]})
    assert ome.recalled(PROMPT, "--cwd", work) == ["keys"]
    assert ome.recalled(PROMPT, "--cwd", personal) == []


@pytest.mark.parametrize(
    ("scope", "folder", "extra", "applies"),
    [
        ({"level": "project", "project_key": "github.com/acme/shop"}, ".", "", True),
        ({"level": "project", "project_key": "git@github.com:Acme/Shop.git"}, ".", "", True),
        ({"level": "project", "project_key": "github.com/acme/other"}, ".", "", False),
        ({"level": "project"}, ".", "", False),
        ({"level": "project-family", "project_key": "github.com/acme/other"}, ".", "", True),
        ({"level": "project-family", "project_key": "github.com/rival"}, ".", "", False),
        ({"level": "project", "project_key": "@acme/web"}, "web", "", True),
        ({"level": "project", "projectKey": "github.com/acme/shop", "modulePath": "./web/"}, "web/src", "", True),
        ({"level": "project", "project_key": "github.com/acme/shop", "module_path": "web"}, "website", "", False),
        ({"level": "project", "project_key": "github.com/acme/shop", "module_path": "web"}, ".", ", web/k.ts", True),
    ],
)
def test_a_scoped_card_applies_only_within_its_scope(ome, library, repository, scope, folder, extra, applies):
    root, _ = repository()
    for name in ("web/src", "website"):
        (root / name).mkdir(parents=True)
    (root / "web/package.json").write_text('{"name": "@acme/web"}')
    library.add("keys", PROMPT, scope=scope)
    told = ome("match", PROMPT + extra, "--explain", "--cwd", root / folder)
    assert (len(told["matches"]), len(told["filteredByApplicability"])) == (applies, not applies)


def test_nested_libraries_are_all_read_and_the_nearest_owns_an_id(ome, repository, library):
    root, outer = repository()
    inner = type(library)(root / "web" / ".oh-my-experience")
    outer.add("keys", PROMPT, rule="Outer rule.")
    outer.add("fonts", "subset the web fonts")
    inner.add("keys", PROMPT, rule="Inner rule.")
    here = ("--cwd", root / "web")
    assert sorted(ome.recalled(f"{PROMPT}, then subset the web fonts", *here)) == ["fonts", "keys"]
    assert ome.text("experience", "show", "keys", "--scope", "project", "--section", "rule", *here) == "Inner rule.\n"


def test_project_init_lays_out_a_library_and_keeps_what_is_there(ome, repository):
    root, shelf = repository()
    ome("project", "init", "--cwd", root)
    (shelf.root / "README.md").write_text("ours")
    shelf.add("keys", PROMPT)
    ome("project", "init", "--cwd", root)
    assert (shelf.root / "README.md").read_text() == "ours"
    assert "retrospectives/" in (shelf.root / ".gitignore").read_text()
    assert ome("project", "status", "--cwd", root)["experiences"] == 1
    assert "cannot be a project" in ome.error("project", "init")

import io
from pathlib import Path

import pytest

from ome_hooks.api import records
from ome_hooks.errors import OmeError
from ome_hooks.workspace import Workspace


def listed(ome, family, *arguments):
    return [(record["status"], record.get("text")) for record in ome(family, "list", *arguments)["records"]]


def test_a_memory_keeps_each_revision_through_its_life(ome):
    name = ome("memory", "add", "Deploys go out on Tuesdays.", "--confidence", "high")["record"]["id"]
    edited = ome("memory", "edit", name, "Deploys go out on Mondays.")["record"]
    assert (edited["revision"], edited["confidence"]) == (2, "high")
    assert ome("memory", "show", name, "--revision", 1)["record"]["text"] == "Deploys go out on Tuesdays."
    assert "no revision 9" in ome.error("memory", "show", name, "--revision", 9)

    ome("memory", "archive", name)
    assert listed(ome, "memory") == [("archived", "Deploys go out on Mondays.")]
    assert listed(ome, "memory", "--status", "active") == []
    ome("memory", "activate", name)
    assert ome.text("memory", "list") == f"active    {name}  Deploys go out on Mondays.\n"


@pytest.mark.parametrize("text", ["---\nstatus: draft\n---", "  indented\n\n\n## 标题", "null", "a\u2028b\x0cc"])
def test_any_text_comes_back_as_it_was_given(ome, text):
    name = records.add(Workspace(), "memory", text)["record"]["id"]
    assert ome("memory", "show", name)["record"]["text"] == text
    assert listed(ome, "memory") == [("active", text)]


def test_a_topic_takes_its_detail_from_a_file_as_people_save_it(ome, home):
    (home / "note.md").write_bytes("\ufeff第一行\r\n第二行\r\n".encode())
    made = ome("topic", "add", "发布流程", "--summary", "怎样发布", "--file", "note.md")["record"]
    assert made["id"].isascii()
    changed = ome("topic", "edit", made["id"], "--summary", "1.10")["record"]
    assert (changed["title"], changed["summary"], changed["text"]) == ("发布流程", "1.10", "第一行\n第二行")
    assert "第二行" in ome.text("topic", "show", made["id"])


def test_a_scope_has_one_profile_and_a_draft_waits_beside_it(ome):
    ome("profile", "set", "Be brief.")
    draft = ome("profile", "set", "Be thorough.", "--draft")["record"]["id"]
    assert ome("profile", "show")["record"]["text"] == "Be brief."

    assert ome("profile", "activate", draft)["record"]["revision"] == 2
    assert listed(ome, "profile") == [("active", "Be thorough.")]


def test_a_profile_can_be_set_and_archived_again_and_again(ome):
    for text in ("One.", "Two."):
        ome("profile", "set", text)
        ome("profile", "archive", "profile")
    assert listed(ome, "profile") == [("archived", "Two.")]
    assert ome("profile", "show", "--revision", 1)["record"]["text"] == "One."


def test_each_scope_has_its_own_records(ome, repository, monkeypatch):
    monkeypatch.chdir(repository()[0])
    ome("scope", "create", "team")
    ome("memory", "add", "ours", "--scope", "project")
    ome("memory", "add", "theirs", "--scope-id", "team")
    assert listed(ome, "memory") == []
    assert listed(ome, "memory", "--scope-id", "project:github.com/acme/shop") == [("active", "ours")]
    assert listed(ome, "memory", "--scope-id", "team") == [("active", "theirs")]


def test_a_file_written_by_hand_needs_only_its_schema(ome, library):
    folder = library.root / "memories" / "active"
    folder.mkdir(parents=True)
    (folder / "ports.md").write_bytes(
        b"\xef\xbb\xbf---\r\nschema: ome-memory  # mine\r\n---\r\nStaging is on 5433.\r\n"
    )
    (folder / "later.md").write_text("---\nschema: ome-memory\nversion: 2\n---\nNew.\n")
    assert listed(ome, "memory") == [("active", "Staging is on 5433.")]
    assert "a newer ome" in ome("memory", "list")["warnings"][0]
    assert "a newer ome" in ome.error("memory", "edit", "later", "Older.")

    assert "# mine" in Path(ome("memory", "edit", "ports", "Staging is on 5434.")["record"]["path"]).read_text()


def test_an_edit_of_a_text_that_has_changed_since_is_refused():
    made = records.add(Workspace(), "memory", "one")["record"]
    records.edit(Workspace(), "memory", made["id"], text="two", expected=made["digest"])
    with pytest.raises(OmeError, match="has changed"):
        records.edit(Workspace(), "memory", made["id"], text="three", expected=made["digest"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["memory", "add", " "], "blank"),
        (["memory", "add", "x" * 8001], "8,000"),
        (["memory", "add", "bad \udcff bytes"], "UTF-8"),
        (["memory", "add", "export API_KEY=f4k3f4k3f4k3f4k3"], "secret"),
        (["memory", "add", "x", "--confidence", "sure"], "confidence"),
        (["memory", "add", "x", "--scope", "project"], "no project"),
        (["memory", "add", "x", "--scope-id", "nowhere"], "no scope"),
        (["memory", "add", "x", "--scope", "global", "--scope-id", "global"], "not both"),
        (["memory", "show", "../config"], "no memory"),
        (["topic", "add", "title", "--summary", " "], "summary"),
        (["profile", "show"], "no profile"),
    ],
)
def test_bad_input_names_its_cause_and_saves_nothing(ome, home, arguments, cause):
    assert cause in ome.error(*arguments)
    assert not list(home.rglob("*.md"))


def test_adding_the_same_text_again_makes_no_second_record(ome):
    draft, again = (ome("memory", "add", "Deploys go out on Tuesdays.", "--draft") for _ in range(2))
    assert draft == again
    active, again = (ome("memory", "add", "Deploys go out on Tuesdays.") for _ in range(2))
    assert active == again
    assert listed(ome, "memory") == [("active", "Deploys go out on Tuesdays.")]
    for detail in ("One.", "Two.", "One."):
        ome("topic", "add", "Ledger", "--summary", "It only grows.", "--detail", detail)
    assert len(listed(ome, "topic")) == 2


def test_a_record_is_not_archived_while_a_copy_has_its_id(ome):
    record = ome("memory", "add", "Deploys go out on Tuesdays.")["record"]
    path = Path(record["path"])
    path.with_name("copy.md").write_bytes(path.read_bytes())
    assert f"{path} and {path.with_name('copy.md')}" in ome.error("memory", "archive", record["id"])


def test_a_record_of_the_project_is_pointed_to(ome, repository, monkeypatch):
    monkeypatch.chdir(repository()[0])
    record = ome("memory", "add", "Deploys go out on Tuesdays.", "--scope", "project")["record"]
    assert "--scope project" in ome.error("memory", "show", record["id"])


def test_a_dash_in_place_of_the_text_reads_standard_input(ome, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("回答用中文".encode())))

    assert ome("profile", "set", "-")["record"]["text"] == "回答用中文"


def test_a_skipped_record_is_named_by_doctor_and_by_prepare(ome, library):
    path = library.root / "memories" / "active" / "port.md"
    path.parent.mkdir(parents=True)
    path.write_text("---\nconfidence: high\n---\nThe staging database listens on port 5433.\n")
    cause = f"{path} is skipped: it lacks `schema: ome-memory`"

    assert cause in ome.run("doctor")[1]
    assert cause in ome.run("context", "prepare", "staging database port")[2]

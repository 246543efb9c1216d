import os
import shutil
from pathlib import Path

import pytest

from ome_hooks.errors import OmeError
from ome_hooks.library.cardfile import parse_card
from ome_hooks.library.cardtext import revised

WRITTEN_BY_OME = Path(__file__).parents[1] / "fixtures" / "written-by-ome"
PROMPT = "rotate the signing key"
CARD = f"""\
---
schema: ome-card
id: keys
status: active
summary: Keys leak.
recall:
  triggers: [{PROMPT}]
---
## Full Rule

```text
Rotate it.
```
"""


def with_field(line):
    return CARD.replace("summary:", f"{line}\nsummary:")


def test_libraries_written_by_oh_my_experience_recall_and_list_unchanged(ome, library, repository):
    root, project = repository()
    (root / "services/billing").mkdir(parents=True)
    shutil.copytree(WRITTEN_BY_OME / "global", library.root)
    shutil.copytree(WRITTEN_BY_OME / "project", project.root)
    before = {path: path.read_bytes() for shelf in (library, project) for path in shelf.root.rglob("*.md")}

    prompt = "Add a postgres index for the refund webhook, then tag a release"
    assert sorted(card[:-9] for card in ome.recalled(prompt, "--cwd", root / "services/billing")) == [
        "build-postgres-indexes-concurrently",
        "make-refund-webhooks-idempotent",
        "run-the-release-gate-before-tagging",
    ]
    assert ome.recalled("给大表加索引") == ["build-postgres-indexes-concurrently-df4f7efd"]
    listing = ome("experience", "list")
    assert (len(listing["experiences"]), listing["invalidCards"]) == (6, [])
    assert (
        ome("experience", "list", "--scope", "project", "--cwd", root, "--status", "draft", "--compact")["total"] == 1
    )
    assert {path: path.read_bytes() for path in before} == before
    assert [path.name for path in project.root.iterdir()] == ["experiences"]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CARD.replace("\n", "\r\n"),
        "\n" + CARD.replace("\n", "  \n").rstrip(),
        CARD.replace("Full Rule", "完整规则").replace("```", "`````"),
        CARD.replace("```", "~~~"),
        CARD.replace(f"[{PROMPT}]", PROMPT).replace("active", "Active"),
        with_field("scope:\norigin: {model: null}\ncriteria: ~"),
    ],
)
def test_a_card_as_people_save_it_reads_like_a_clean_one(ome, library, saved):
    library.write("keys.md", saved)
    assert ome.recalled(PROMPT) == ["keys"]
    assert ome("experience", "show", "keys", "--section", "rule")["content"] == "Rotate it."


def test_a_rule_may_hold_fences():
    rule = "Run:\n```sh\nmake\n```\nThen stop."
    assert parse_card(CARD.replace("```", "````").replace("Rotate it.", rule)).rule == rule


def test_scalars_keep_their_spelling():
    card = parse_card(CARD.replace(f"[{PROMPT}]", "[yes, 1.10, null]\n  policy: off"))
    assert (card.triggers, card.recall_policy) == (["yes", "1.10", "null"], "off")


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        (CARD.replace("---\n", "---js\n", 1), "front matter"),
        (CARD.replace("id: keys", "id: a b; rm"), "id: use only letters"),
        (CARD.replace("id: keys", "id: ../keys"), "id: use only letters"),
        (CARD.replace("Keys leak.", "Keys: they leak"), "line 5"),
        (CARD.replace("schema: ome-card\n", ""), "migrate-legacy"),
        (CARD.replace("ome-card", "ome-card-2"), "newer"),
        (CARD.replace("## Full Rule", ""), "no rule"),
        (with_field("risk: severe"), "'low', 'medium' or 'high'"),
        (with_field("id: other"), "twice"),
        (with_field("<<<<<<< HEAD\ntitle: a\n=======\ntitle: b\n>>>>>>> theirs"), "conflict markers"),
        (with_field("paths:\n- *.py"), "YAML"),
        (with_field(BOMB), "expand"),
        (with_field("deep: " + "[" * 100_000), "nest"),
        (with_field("deep: " + "[" * 40 + "]" * 40), "nests"),
        (CARD + "x" * 300_000, "256 KB"),
        (CARD.replace("Keys leak.", "密钥泄露").encode("gbk"), "UTF-8"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_one_bad_card_is_named_and_the_others_still_recall(ome, library, broken, cause):
    library.add("fonts", "subset the web fonts")
    library.write("keys.md", broken)
    told = ome("match", "subset the web fonts")
    assert [match["id"] for match in told["matches"]] == ["fonts"]
    (warning,) = told["warnings"]
    assert "keys.md" in warning
    assert cause in warning


def test_a_yaml_tag_is_never_acted_on():
    assert parse_card(with_field("title: !!python/name:os.getcwd plain")).title == "plain"
    with pytest.raises(OmeError):
        parse_card(with_field("title: !!python/object/apply:os.getcwd []"))


def test_files_that_are_no_cards_are_passed_over(ome, library):
    library.write("keys.md", CARD)
    for name in ("README.md", "._keys.md", "keys.md~", ".keys.md.swp", "keys.md.bak", "old/keys.md"):
        library.write(name, b"\x00\x05junk")
    told = ome("match", PROMPT)
    assert (len(told["matches"]), told["warnings"]) == (1, [])


def test_a_renamed_file_is_recalled_and_shown_by_its_id(ome, library):
    library.write("My notes on keys.md", CARD)
    assert ome.recalled(PROMPT) == ["keys"]
    assert ome("experience", "show", "keys")["card"]["rule"] == "Rotate it."


def test_of_two_files_with_one_id_the_one_named_after_it_stands(ome, library):
    library.write("a copy.md", CARD.replace("Rotate it.", "Old."))
    original = library.write("keys.md", CARD)
    told = ome("match", PROMPT)
    assert [match["card"]["path"] for match in told["matches"]] == ["experiences/active/keys.md"]
    assert "same id" in told["warnings"][0]
    original.unlink()
    assert ome("match", PROMPT)["matches"][0]["card"]["path"] == "experiences/active/a copy.md"


def test_a_status_that_disagrees_with_its_folder_is_not_recalled(ome, library):
    library.write("keys.md", CARD, status="archived")
    library.write("other.md", CARD.replace("id: keys", "id: other").replace("active", "draft"))
    assert ome.recalled(PROMPT) == []
    listing = ome("experience", "list")
    assert {card["id"]: card["status"] for card in listing["experiences"]} == {"keys": "archived", "other": "draft"}
    assert len(listing["warnings"]) == 2


def test_links_and_special_files_in_a_clone_are_not_read(ome, home, repository):
    root, project = repository()
    (home / "private.md").write_text(CARD)
    folder = project.add("fonts", "subset the web fonts").parent
    (folder / "keys.md").symlink_to(home / "private.md")
    (folder / "loop.md").symlink_to("loop.md")
    (folder / "gone.md").symlink_to("nowhere")
    os.mkfifo(folder / "pipe.md")
    told = ome("match", f"{PROMPT}, then subset the web fonts", "--cwd", root)
    assert ([match["id"] for match in told["matches"]], len(told["warnings"])) == (["fonts"], 4)
    assert "link" in ome.error("experience", "show", "keys", "--scope", "project", "--cwd", root)


def test_a_link_in_the_users_own_library_is_followed(ome, home, library):
    (home / "dotfile.md").write_text(CARD)
    (library.add("fonts", "subset the web fonts").parent / "keys.md").symlink_to(home / "dotfile.md")
    assert ome.recalled(PROMPT) == ["keys"]


@pytest.mark.parametrize("after", ["", "\n## Example\n\n```sh\nls\n```\n", "\nSee:\n\n```\nls\n```\n"])
def test_a_rule_keeps_code_blocks_whose_fences_are_as_long_as_its_own(after):
    rule = "Run:\n```sh\nmake test\n```\nThen:\n```sh\nmake tag\n```\nNever push to main."
    text = CARD.replace("Rotate it.", rule) + after
    assert parse_card(text).rule == rule
    assert revised(text, {"rule": "Rotate it."}).endswith(f"```text\nRotate it.\n```\n{after}")


@pytest.mark.parametrize("heading", ["## Example", "### Notes"])
def test_an_inner_block_that_is_never_closed_takes_in_no_other_section(heading):
    text = CARD.replace("Rotate it.", "```sh\nmake") + f"\n{heading}\n\n```\nls\n```\n"
    assert parse_card(text).rule == "```sh\nmake"


def test_a_term_with_a_colon_needs_no_quotes_and_outlives_an_edit():
    text = CARD.replace(f" [{PROMPT}]", "\n    - TypeError: x is undefined")
    assert parse_card(text).triggers == ["TypeError: x is undefined"]
    both = ["TypeError: x is undefined", "optional chaining"]
    assert parse_card(revised(text, {"triggers": both})).triggers == both


def test_a_value_that_yaml_cannot_scan_gets_the_remedy():
    with pytest.raises(OmeError, match=r"line 6: .* in quotes"):
        parse_card(with_field("paths:\n  - *.sql"))

import pytest


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nope"], "No such command"),
        (["match"], "Give either a prompt"),
        (["match", "x", "--limit", "0"], "--limit"),
        (["match", "x", "--cwd", "missing"], "not a folder"),
        (["match", "--request", "missing.json"], "missing.json"),
        (["experience", "show", "kesy"], "Did you mean keys"),
        (["experience", "show", "keys", "--section", "x"], "summary, rule"),
        (["experience", "list", "--scope", "project"], "no project"),
        (["experience", "list", "--format", "xml"], "--format"),
    ],
)
def test_a_mistake_gets_one_line_that_names_the_cause(ome, library, arguments, cause):
    library.add("keys", "rotate the signing key")
    assert cause in ome.error(*arguments)
    status, out, err = ome.run(*arguments)
    assert (status, out, err.count("\n")) == (1, "", 1)


def test_a_card_cannot_steer_the_terminal(ome, library):
    library.add("keys", "rotate the signing key", rule="\x1b[2JRotate it.")
    assert "\x1b" not in ome.text("experience", "show", "keys")


def test_a_file_in_another_encoding_and_a_missing_editor_are_named(ome, library, home, monkeypatch):
    (home / "note.txt").write_bytes("中文".encode("gbk"))
    assert "note.txt is not UTF-8" in ome.error("memory", "add", "--file", home / "note.txt")
    library.add("keys", "rotate the signing key")
    monkeypatch.setenv("VISUAL", "nonesuch --wait")
    assert "The editor nonesuch is not found" in ome.error("experience", "edit", "keys")


@pytest.mark.parametrize("command", [("match", "refund"), ("experience", "list")])
def test_an_empty_library_is_named_so_that_a_slip_in_its_path_shows(ome, home, command):
    assert f"cards in {home / 'libary'}" in ome.text(*command, "--data-dir", home / "libary")


def test_match_names_a_card_that_the_budget_leaves_out(ome):
    ome("init", "--examples", "--no-hook")
    ome("config", "set", "retrieval.additionalContextMaxChars", "900")
    said = ome.text("match", "stripe sent a refund twice")

    assert said.startswith("0 of 12 cards shown")
    assert "additionalContextMaxChars: refund-webhook-idempotency" in said

from pathlib import Path

import pytest

BODY = "# Kafka consumers\n\nCommit offsets only after the message is handled.\n"
GUIDE = """\
# Shop

## Database migrations

Write each one with `alembic revision`, and never edit one that has shipped.

```sh
# not a heading
alembic upgrade head
```

## Empty

## 退款回调

按 event.id 保证幂等。
"""


@pytest.fixture
def root(repository, monkeypatch):
    folder, _ = repository()
    monkeypatch.chdir(folder)
    return folder


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def drafts(ome, *arguments):
    return ome("experience", "list", "--status", "draft", *arguments)["experiences"]


@pytest.fixture
def imported(ome, root):
    def imported(name, front=None, body=BODY):
        ome("import", write(name, body if front is None else f"---\n{front}\n---\n{body}"))
        (card,) = drafts(ome)
        return card

    return imported


def test_an_unquoted_glob_for_every_file_neither_breaks_nor_widens_a_rule(imported):
    card = imported(".cursor/rules/kafka.mdc", "description: Offsets: when to commit\nglobs: **/*\nalwaysApply: false")
    assert (card["summary"], card["paths"], card["recallPolicy"]) == ("Offsets: when to commit", [], "should")


@pytest.mark.parametrize(
    ("name", "front", "paths"),
    [
        ("a.mdc", "globs: Justfile, compose.yml, .env.*", ["Justfile", "compose.yml", ".env.*"]),
        ("a.mdc", 'globs: ["*.go", "cmd/**"]', ["*.go", "cmd/**"]),
        ("a.mdc", "globs: [*.go, *.mod]", ["*.go", "*.mod"]),
        ("a.mdc", 'globs: "*.go", "*.mod"', ["*.go", "*.mod"]),
        ("a.mdc", "globs:\n  - **/*.go # ours\n  - cmd/\nalwaysApply: false", ["**/*.go", "cmd/**"]),
        ("a.mdc", "globs: **/*.{vue,scss}", ["**/*.{vue,scss}"]),
        ("a.mdc", "globs: {web,admin}/**, !web/dist/**", ["{web,admin}/**"]),
        (".claude/rules/a.md", "description: Queues\nglobs: jobs/*.py,lib/*.py", ["jobs/*.py", "lib/*.py"]),
        (".claude/rules/deep/a.md", 'paths:\n- "jobs/**/*.py"', ["jobs/**/*.py"]),
        ("a.instructions.md", "applyTo: '**/*.{c,h}, **/Makefile,*.mk'", ["**/*.{c,h}", "**/Makefile", "*.mk"]),
        ("a.instructions.md", "applyTo: ['*.kt', '*.kts']", ["*.kt", "*.kts"]),
        ("a.instructions.md", "applyTo: '**'", []),
        ("a.instructions.md", None, []),
    ],
)
def test_globs_become_paths_however_they_are_written(imported, name, front, paths):
    card = imported(name, front)
    assert (card["paths"], card["rule"]) == (paths, BODY.strip())


def test_empty_globs_are_none_and_always_apply_is_a_must(imported):
    card = imported(".cursor/rules/kafka.mdc", "description:\nglobs:\nalwaysApply: true")
    assert (card["paths"], card["recallPolicy"]) == ([], "must")


def test_a_rule_without_a_description_is_summed_up_by_its_text_and_keeps_working_links(imported):
    body = "# Queues\n\nFollow [the guide](../../docs/queues.md#acks) and [the spec](https://example.com/a)."
    card = imported(".claude/rules/queues.md", 'paths:\n  - "jobs/**"', body)
    assert card["summary"] == "Follow the guide and the spec."
    assert "[the guide](docs/queues.md#acks) and [the spec](https://example.com/a)" in card["rule"]


@pytest.mark.parametrize(
    ("prose", "paths"),
    [
        ("These points apply to all Rust files in the workspace.", ["**/*.rs"]),
        ("Applies to `crates/net/**` only.", ["crates/net/**"]),
        ("Generate Rust files with `make gen/all`.", []),
    ],
)
def test_a_scope_stated_in_prose_becomes_paths(imported, prose, paths):
    assert imported(".claude/rules/rust.md", body=f"# Rust\n\n{prose}\n\nNo `unwrap`.")["paths"] == paths


def test_a_microagents_common_triggers_cannot_recall_it_alone(imported, ome):
    front = "name: changelog\ntype: knowledge\ntriggers:\n- docs\n- update\n- notes"
    card = imported(".openhands/microagents/changelog.md", front, "# Changelog entries\n\nWrite them for users.")
    ome("experience", "promote", card["id"])
    assert not {"docs", "update", "notes"} & set(card["triggers"])
    assert ome.recalled("update the docs") == []
    assert ome.recalled("write the changelog entries for this release") == [card["id"]]


def test_a_slash_command_is_a_term_and_template_variables_stay_text(imported, ome):
    front = "name: seed_tenant\ntriggers:\n- /seed_tenant\ninputs:\n- name: TENANT\n  description: Which one"
    card = imported("skills/seed_tenant.md", front, "Fill {{ TENANT }} with sample orders.")
    ome("experience", "promote", card["id"])
    assert (card["kind"], card["title"]) == ("workflow", "seed tenant")
    assert card["rule"] == card["summary"] == "Fill {{ TENANT }} with sample orders."
    assert ome.recalled("/seed_tenant acme") == [card["id"]]


def test_a_microagent_without_front_matter_is_read(imported):
    assert imported(".openhands/microagents/repo.md")["title"] == "Kafka consumers"


def test_a_skills_description_gives_situations_examples_and_exclusions(imported):
    description = (
        'description: >\n  Rotates TLS certificates. Use when a certificate is about to expire, or when asked "renew'
        '\n  the cert on our load balancer". Do NOT use for SSH host keys (see ssh-keys), or code signing.'
    )
    card = imported(".claude/skills/certs/SKILL.md", f"name: cert-rotation\n{description}", "Long steps.")
    assert card["situations"][0] == "When a certificate is about to expire"
    assert card["examples"] == ["renew the cert on our load balancer"]
    assert card["negativeTriggers"] == ["SSH host keys", "code signing"]
    assert "SSH" not in card["summary"] + " ".join(card["triggers"])
    assert "read .claude/skills/certs/SKILL.md" in card["rule"]


def test_each_section_of_a_guide_is_a_draft_that_recalls_once_promoted(ome, root):
    rows = ome("import", write("AGENTS.md", GUIDE))["rules"]
    assert [row["title"] for row in rows] == ["Database migrations", "退款回调"]
    assert "# not a heading" in drafts(ome)[0]["rule"]
    assert ome.recalled("退款回调重复执行了") == []
    for row in rows:
        ome("experience", "promote", row["id"])
    assert ome.recalled("退款回调重复执行了") == ["退款回调"]
    assert ome.recalled("add a database migration with alembic revision") == ["database-migrations"]
    assert ome.recalled("center the logo") == []


def test_a_long_section_is_split_and_sections_of_one_name_stay_apart(ome, root):
    long = "Keep it small. " * 120
    text = f"## API\n### Errors\n{long}\n### Paging\n{long}x\n## Notes\nOne.\n## Notes\nTwo."
    rows = ome("import", write("CLAUDE.md", text))["rules"]
    assert [row["title"] for row in rows] == ["API: Errors", "API: Paging", "Notes", "Notes"]
    assert len(drafts(ome)) == 4


@pytest.mark.parametrize("twin", ["link", "AGENTS.md", "@AGENTS.md\n", GUIDE])
def test_a_claude_md_that_only_repeats_agents_md_adds_nothing(ome, root, twin):
    write("AGENTS.md", GUIDE)
    Path("CLAUDE.md").symlink_to("AGENTS.md") if twin == "link" else write("CLAUDE.md", twin)
    assert ome("import", ".")["counts"]["added"] == len(drafts(ome)) == 2


def test_a_claude_md_of_its_own_is_imported_too(ome, root):
    write("AGENTS.md", GUIDE)
    write("CLAUDE.md", BODY)
    write("node_modules/left-pad/AGENTS.md", "Not ours.")
    assert ome("import", ".")["counts"] == {"added": 3}


def test_importing_twice_adds_nothing_whatever_became_of_the_drafts(ome, root, library):
    ome("import", write("AGENTS.md", GUIDE))
    ome("experience", "promote", "database-migrations")
    ome("experience", "archive", "退款回调")
    before = {path: path.read_bytes() for path in library.root.glob("experiences/*/*")}
    write("AGENTS.md", b"\xef\xbb\xbf" + GUIDE.replace("\n", "\r\n").encode())
    assert ome("import", root)["counts"] == {"known": 2}
    assert {path: path.read_bytes() for path in library.root.glob("experiences/*/*")} == before


def test_a_changed_rule_updates_its_draft_until_someone_edits_that(imported, ome):
    for word in ("twice", "thrice", "often"):
        card = imported("kafka.mdc", body=f"{BODY}Retry {word}.")
        assert card["rule"].endswith(f"{word}.")
    write(card["path"], Path(card["path"]).read_text().replace("Retry often", "Retry with jitter"))
    assert ome("import", write("kafka.mdc", BODY))["counts"] == {"changed": 1}
    assert drafts(ome)[0]["rule"].endswith("with jitter.")


def test_a_projects_rules_stay_in_that_project_and_module(imported, ome, root, repository):
    card = imported("jobs/AGENTS.md")
    other, _ = repository("blog", "git@github.com:acme/blog.git")
    ome("experience", "promote", card["id"])
    found = [ome.recalled("fix the kafka consumers", "--cwd", cwd) for cwd in (root / "jobs", root, other)]
    assert found == [[card["id"]], [], []]
    assert not (root / ".oh-my-experience").exists()


def test_personal_rules_and_those_imported_for_everywhere_are_global(ome, root, home):
    ome("import", write(home / ".claude/CLAUDE.md", BODY))
    ome("import", write("AGENTS.md", GUIDE), "--everywhere")
    assert [card["applicability"]["level"] for card in drafts(ome)] == ["global"] * 3


def test_a_project_library_gets_cards_without_this_machines_paths(ome, root):
    ome("import", write("AGENTS.md", GUIDE), "--scope", "project")
    texts = [Path(card["path"]).read_text() for card in drafts(ome, "--scope", "project")]
    assert len(texts) == 2
    assert str(root) not in "".join(texts)


def test_a_dry_run_writes_no_card(ome, root):
    assert ome("import", write("AGENTS.md", GUIDE), "--dry-run")["counts"] == {"added": 2}
    assert drafts(ome) == []


def test_no_title_leads_outside_the_library(imported, library):
    card = imported("a.mdc", body="# ../../../escape\n\nText.")
    assert Path(card["path"]) == library.root / "experiences/draft/escape.md"


def test_a_section_with_a_secret_is_skipped_without_echoing_it(ome, root):
    secret = "k9Jq2Lx7Vb4Nm8Zt1Rw6"
    out = ome.text("import", write("AGENTS.md", f"{GUIDE}\n## Staging\n\nexport API_KEY={secret}\n"))
    assert ("Staging" in out, "secret" in out, secret in out, len(drafts(ome))) == (True, True, False, 2)


def test_a_link_out_of_a_cloned_repository_is_not_followed(ome, root, home):
    Path("AGENTS.md").symlink_to(write(home / "diary.md", BODY))
    assert "link to a file elsewhere" in ome.error("import", ".")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mdc", "", "holds no rule"),
        ("a.mdc", "规则".encode("gbk"), "not UTF-8"),
        ("a.mdc", BODY.encode("utf-16-le"), "not UTF-8"),
        ("a.mdc", "---\nglobs: *.go\nText.", "between two --- lines"),
        ("a.mdc", "word " * 60_000, "larger than 256 KB"),
        ("AGENTS.md", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> theirs\n", "conflict markers"),
        ("x/SKILL.md", "---\nname: x\n---\nSteps.", "no `description`"),
        ("a.mdc", f"---\nglobs: {'{' * 5000}\n---\nText.", "`globs` is longer than"),
        ("main.py", "print()", "no rule file"),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_read_names_the_cause(ome, root, name, content, cause):
    assert cause in ome.error("import", write(name, content))


def test_a_wrong_path_stops_the_import_before_anything_is_written(ome, root):
    assert "holds none of" in ome.error("import", ".")
    assert "missing.mdc does not exist" in ome.error("import", write("AGENTS.md", GUIDE), "missing.mdc")
    assert drafts(ome) == []


def test_a_link_to_a_file_of_the_same_import_was_not_imported_before(ome, repository):
    root, _ = repository()
    (root / "AGENTS.md").write_text("## Migrations\n\nBuild Postgres indexes concurrently.\n")
    (root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert "Rules: 1 added, 1 repeated." in ome.text("import", root)
    assert "Rules: 2 imported before." in ome.text("import", root)


KAFKA, NGINX = "## Notes\nKafka consumers commit by hand.\n", "## Notes\nReload nginx after edits.\n"


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": f"{NGINX}\n{KAFKA}"},
        {"AGENTS.md": NGINX, "CLAUDE.md": KAFKA},
        {"AGENTS.md": NGINX, ".github/copilot-instructions.md": KAFKA},
    ],
)
def test_a_rule_that_has_moved_is_not_lost_to_the_one_that_took_its_place(ome, root, files):
    ome("import", write("AGENTS.md", KAFKA))
    ome("import", *(write(name, content) for name, content in files.items()))
    assert sorted(card["rule"].split()[0] for card in drafts(ome)) == ["Kafka", "Reload"]


def test_a_changed_rule_updates_the_card_that_stood_under_its_heading_last(ome, root):
    unit, browser = "Run pytest before each {}.", "Run {} against the preview."
    ome("import", write("AGENTS.md", f"## Testing\n\n{unit.format('commit')}\n"))
    for moment, tool in (("commit", "playwright"), ("push", "cypress")):
        text = f"## Unit\n\n{unit.format(moment)}\n\n## Testing\n\n{browser.format(tool)}\n"
        ome("import", write("AGENTS.md", text))
    rules = {card["id"]: card["rule"] for card in drafts(ome)}
    assert "pytest" in rules["testing"]
    assert [rule for rule in rules.values() if "preview" in rule] == [browser.format("cypress")]


def test_another_projects_copy_of_a_rule_does_not_stop_its_update(ome, repository):
    roots = [repository(name, f"git@github.com:acme/{name}.git")[0] for name in "ab"]
    files = [write(root / "AGENTS.md", KAFKA) for root in roots]
    ome("import", *roots)
    write(files[1], KAFKA.replace("Kafka", "Pulsar"))
    assert ome("import", *roots)["counts"] == {"known": 1, "updated": 1}


def test_a_rejected_rule_stays_away_once_its_project_has_a_remote(ome, repository):
    root, _ = repository(remote=None)
    [rule] = ome("import", write(root / "AGENTS.md", KAFKA))["rules"]
    ome("experience", "archive", rule["id"])
    (root / ".git" / "config").write_text('[remote "origin"]\n\turl = git@github.com:acme/shop.git\n')
    assert ome("import", root)["counts"] == {"known": 1}

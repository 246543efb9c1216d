import json
import uuid

import pytest

from ome_hooks.symptoms import error_lines

ERROR = "psycopg.errors.UniqueViolation error: duplicate key value violates unique constraint"
LOG = f"collecting ...\n{ERROR}\n1 failed in 0.3s\n"


def shell(provider, command, output, failed=True):
    if provider == "hermes":
        result = json.dumps({"output": output, "exit_code": int(failed), "error": None})
        call = {"hook_event_name": "transform_tool_result", "tool_name": "terminal", "extra": {"result": result}}
    elif provider == "codex":
        call = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_response": output}
    elif failed:
        call = {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "error": f"Exit code 1\n{output}"}
    else:
        call = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_response": {"stdout": output}}
    return call | {"tool_input": {"command": command}}


def edit(provider, path):
    if provider == "hermes":
        call = {"hook_event_name": "transform_tool_result", "extra": {"result": '{"bytes_written": 2}'}}
        return call | {"tool_name": "write_file", "tool_input": {"path": path}}
    if provider == "claude":
        return {"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": {"file_path": path}}
    patch = {"command": f"*** Begin Patch\n*** Update File: {path}\n+hi\n*** End Patch\n"}
    done = "Exit code: 0\nOutput:\nSuccess. Updated the following files:"
    return {"hook_event_name": "PostToolUse", "tool_name": "apply_patch", "tool_input": patch, "tool_response": done}


@pytest.fixture
def root(repository):
    return repository()[0]


@pytest.fixture
def after(hook, root):
    """What the model gets after a tool call. No reply may hold a decision."""

    def call(payload, provider="codex", session=None):
        reply = hook(payload | {"session_id": session or uuid.uuid4().hex, "cwd": str(root)}, "--provider", provider)
        assert reply.keys() <= {"context", "hookSpecificOutput", "systemMessage"}
        if specific := reply.get("hookSpecificOutput"):
            assert specific.keys() == {"hookEventName", "additionalContext"}
            assert specific["hookEventName"] == payload["hook_event_name"]
            return specific["additionalContext"]
        return reply.get("context", "")

    return call


@pytest.fixture
def card(library):
    return library.add("upserts", "violates unique constraint", recall={"paths": ["services/billing/**"]})


@pytest.mark.parametrize("provider", ["codex", "claude", "hermes"])
def test_an_error_brings_its_card_once(after, card, provider):
    assert "(upserts)" in after(shell(provider, "pytest -x", LOG), provider, "s")
    assert not after(shell(provider, "pytest -x", LOG), provider, "s")
    assert not after(shell(provider, "cat build.log", LOG, failed=False), provider)


@pytest.mark.parametrize("provider", ["codex", "claude", "hermes"])
def test_an_edited_file_brings_its_card_once(after, card, root, provider):
    assert not after(edit(provider, "services/search/api.py"), provider, "s")
    assert "the file services/billing/api.py" in after(edit(provider, f"{root}/services/billing/api.py"), provider, "s")
    assert not after(edit(provider, "services/billing/other.py"), provider, "s")


def test_a_card_from_a_tool_call_is_judged_like_any_other_and_no_output_is_kept(after, card, hook, ome, library):
    after(shell("codex", "pytest", LOG), session="s")
    assert not hook.context("the insert violates unique constraint", "s")
    hook({"hook_event_name": "Stop", "session_id": "s", "last_assistant_message": str(card)}, "--provider", "codex")
    found = ome("stats")
    assert (found["afterTools"], found["cards"][0]["recalls"], found["cards"][0]["used"]) == (1, 1, 1)
    assert not [path for path in library.root.rglob("*") if path.is_file() and b"psycopg" in path.read_bytes()]


def test_an_errors_name_is_found_among_the_noise_around_it(after, library):
    library.add("keepalive", "ECONNRESET", "idle keepalive socket")
    output = "FetchError: request to registry.example/left-pad failed, reason: read ECONNRESET at TLSWrap.onStreamRead"
    output += "".join(f"\nnpm error {line}" for line in ("syscall read", "errno -104", "log in /var/npm/debug.log"))
    assert "(keepalive)" in after(shell("codex", "npm install", output))


@pytest.mark.parametrize("code", ["P2021", "\x1b[1;31mP2021\x1b[0m"])
def test_an_errors_code_is_found_in_its_message_and_under_its_colour(after, library, code):
    library.add("client", "prisma generate", "P2021")
    output = f"Error: {code}: The table `public.User` does not exist in the current database."
    assert "(client)" in after(shell("codex", "npm test", output))


def test_one_entry_may_list_several_globs(after, library):
    library.add("queries", "slow query", recall={"paths": ["*.py, *.sql"]})
    assert "(queries)" in after(edit("codex", "web/x.sql"))


def test_scattered_words_of_a_term_bring_nothing(after, card):
    assert not after(shell("codex", "make", "error: constraint solver found no unique name; this violates policy"))


def test_at_most_two_cards_come(after, library):
    for name in ("ledger rounding", "invoice timezone", "coupon stacking"):
        library.add(name.split()[0], name, rule=name, recall={"paths": ["*.py"]})
    assert after(edit("codex", "src/pay.py")).count("Rule: ome") == 2


@pytest.mark.parametrize(
    "command", [("config", "set", "recall.afterTools", "false"), ("govern", "mute", "upserts")], ids=["setting", "mute"]
)
def test_it_can_be_switched_off(after, card, ome, command):
    ome(*command)
    assert not after(shell("codex", "pytest", LOG)) + after(edit("codex", "services/billing/api.py"))


def test_a_card_for_another_project_or_a_failed_edit_brings_nothing(after, library):
    fields = {"recall": {"paths": ["**"]}}
    library.add("theirs", "ledger", scope={"level": "project", "projectKey": "github.com/acme/blog"}, **fields)
    assert not after(edit("codex", "a.py"))
    library.add("ours", "coupon", **fields)
    assert not after(edit("codex", "a.py") | {"tool_response": "apply_patch verification failed"})
    assert not after(edit("codex", "../outside.py"))
    assert "(ours)" in after(edit("codex", "a.py"))


@pytest.mark.parametrize(
    ("glob", "inside", "outside"),
    [
        ("src/**/*.{ts,tsx}", "src/a/b.tsx", "lib/src/b.ts"),
        ("Dockerfile", "deploy/Dockerfile", "Dockerfile.md"),
        ("./db/migrations/", "db/migrations/2027/a.sql", "db/migrations.md"),
        (".github/**", ".github/workflows/ci.yml", "github/ci.yml"),
        ("文档/[a-c]?.md", "文档/b1.md", "文档/d1.md"),
    ],
)
def test_globs_read_as_in_gitignore(after, library, glob, inside, outside):
    library.add("area", "ledger rounding", recall={"paths": [glob]})
    assert (bool(after(edit("claude", inside), "claude")), after(edit("claude", outside), "claude")) == (True, "")


def test_a_cloned_cards_globs_cannot_hang_the_hook(after, library, root, ome):
    slow = ["*a" * 60 + "?b", "*[a]" * 50 + "[b]", "**/a*/" * 20 + "[b]", "{a,b}" * 40, "*?" * 100 + "[b]"]
    type(library)(root / library.root.name).add("slow", "coupon", recall={"paths": slow})
    library.add("mine", "ledger rounding", recall={"paths": ["a*/**"]})
    for path in ("a" * 250 + "/" + "a" * 250, "a/" * 30 + "a"):
        assert "(mine)" in after(edit("codex", path))
    assert ome("stats")["timeouts"] == 0


@pytest.mark.parametrize(
    "command",
    [
        "cat log.txt",
        "cd app && rg -n 'unique|duplicate' . 2>&1 | head -20",
        "git -C app diff HEAD~1",
        "bash -lc 'sed -n 1,50p log.txt'",
        "tail log.txt; git status",
        "find . -name '*.log' | xargs grep unique",
        "ome experience show upserts --section rule",
        "OME_HOME=x /home/dev/.local/bin/ome match 'it broke' | head",
        "uv run ome lint",
    ],
)
def test_reading_a_file_or_running_ome_is_no_symptom(command):
    assert error_lines(command, LOG, failed=False) == ""


@pytest.mark.parametrize(
    "command",
    ["pytest 2>&1 | tail -5", "cat seed.sql | psql", "cat > t.py <<EOF\nit's\nEOF\npython t.py", "cd ome && make", ""],
)
def test_an_error_of_the_commands_own_is_a_symptom(command):
    assert error_lines(command, LOG, failed=False) == ERROR


@pytest.mark.parametrize(
    "output",
    ["it violates unique constraint", "test_error_in_upsert cannot insert PASSED", "0 errors, 0 failed", "errors.py"],
)
def test_without_an_exit_code_a_line_must_look_like_an_error(output):
    assert error_lines("make", output, failed=False) == ""
    assert error_lines("make", output, failed=True) == output


def test_an_edit_in_place_prints_no_file():
    assert error_lines("sed -i.bak s/a/b/ seed.sql && psql -f seed.sql", LOG, failed=False) == ERROR


@pytest.mark.parametrize("line", ["bind: Address already in use", "write /var/lib/x: no space left on device"])
def test_the_systems_own_messages_look_like_errors(line):
    assert error_lines("make", f"starting\n{line}", failed=False) == line


def test_a_readers_own_complaint_is_a_symptom():
    complaint = "sed: 1: invalid command code f"
    assert error_lines("sed -i s/a/b/ file", complaint, failed=True) == complaint


def test_the_end_of_a_huge_output_is_read():
    assert error_lines("make", "compiling\n" * 500_000 + ERROR, failed=False) == ERROR

import json
import os
import resource
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from filelock import FileLock

from ome_hooks import pipeline
from ome_hooks.index import builder
from ome_hooks.library import frontmatter
from ome_hooks.workspace import Workspace

PROMPT = "rotate the signing key"


def index_file(library):
    return Path(Workspace().cache.path_for(str(library.root / "experiences" / "active"), ".db"))


def add_many(library, count):
    for number in range(count):
        library.add(f"card-{number}", f"widget{number} calibration")


@pytest.fixture
def files_read(monkeypatch):
    read, original = [], frontmatter.read_text

    def noting(path, follow_links):
        read.append(Path(path).name)
        return original(path, follow_links)

    monkeypatch.setattr(frontmatter, "read_text", noting)
    return read


def test_changes_apply_at_the_next_prompt_and_only_they_are_read(ome, library, files_read):
    add_many(library, 3)
    card = library.add("keys", PROMPT)
    assert ome.recalled(PROMPT) == ["keys"]
    files_read.clear()
    assert ome.recalled(PROMPT) == ["keys"]
    assert files_read == []

    before = card.stat()
    card.write_text(card.read_text(encoding="utf-8").replace(PROMPT, "subset the woff2 fonts"), encoding="utf-8")
    os.utime(card, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (ome.recalled(PROMPT), ome.recalled("subset the woff2 fonts"), files_read) == ([], ["keys"], ["keys.md"])
    card.unlink()
    assert ome.recalled("subset the woff2 fonts") == []


@pytest.mark.parametrize("keep", [0, 100, 8192, 30_000])
def test_a_damaged_index_is_built_again(ome, library, keep):
    add_many(library, 60)
    library.add("keys", PROMPT)
    ome("index")
    content = index_file(library).read_bytes()
    index_file(library).write_bytes(content[:keep] + b"\xa5" * (len(content) - keep))
    assert ome.recalled(PROMPT) == ["keys"]


def test_a_deleted_cache_or_damaged_lexicon_is_built_again(ome, library, home, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    library.add("keys", PROMPT)
    lexicon = Path(ome("index")["cache"], "lexicon.db")
    content = lexicon.read_bytes()
    lexicon.write_bytes(content[:20_000] + b"\xa5" * 2_000_000 + content[2_020_000:])
    assert ome.recalled(PROMPT) == ["keys"]
    shutil.rmtree(home / "cache")
    assert ome.recalled(PROMPT) == ["keys"]


def test_recall_works_where_no_cache_can_be_written(ome, library, home, monkeypatch):
    (home / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "file" / "cache"))
    library.add("keys", PROMPT)
    assert ome.recalled(PROMPT) == ["keys"]


def test_on_a_full_disk_what_changed_is_compiled_in_memory(ome, hook, library):
    library.add("fonts", "subset the web fonts")
    ome("index")
    library.add("keys", PROMPT)
    payload = {"hook_event_name": "UserPromptSubmit", "prompt": PROMPT}
    reply = hook(payload, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
    assert "(keys)" in json.dumps(reply)


def test_a_held_lock_does_not_stop_a_prompt(ome, hook, library):
    library.add("fonts", "subset the web fonts")
    ome("index")
    library.add("keys", PROMPT)
    with FileLock(f"{index_file(library)}.lock"):
        assert "(keys)" in hook.context(PROMPT)


def test_at_the_deadline_progress_is_saved_for_the_next_prompt(library):
    add_many(library, 3)
    progress = []
    for _ in range(3):
        workspace = Workspace()
        _ = workspace.language
        workspace.cache.deadline = time.monotonic()
        recall = pipeline.recall(workspace, "widget0 calibration")
        progress.append((recall.indexes[0].count, recall.complete, recall.selected[0].id))
    assert progress == [(1, False, "card-0"), (2, False, "card-0"), (3, True, "card-0")]


def test_a_builder_killed_halfway_leaves_a_usable_cache(ome, library):
    library.add("keys", PROMPT)
    ome("index")
    add_many(library, 20)
    dying = (
        "import os; from ome_hooks.workspace import Workspace; from ome_hooks.index import builder\n"
        "builder._SCHEMA += 'PRAGMA cache_size = 1;'\n"
        "builder.Update._summary = lambda self: os.kill(os.getpid(), 9)\n"
        "here = Workspace(); here.index(here.global_library)"
    )
    assert subprocess.run([sys.executable, "-c", dying], check=False).returncode == -9
    assert Path(f"{index_file(library)}-journal").exists()
    assert (ome.recalled(PROMPT), ome("index")["cards"]) == (["keys"], 21)


def test_64_hooks_on_a_cold_index_all_answer_and_leave_it_whole(ome, hook, library):
    add_many(library, 50)
    library.add("keys", PROMPT)
    with ThreadPoolExecutor(64) as pool:
        contexts = list(pool.map(hook.context, [PROMPT] * 64))
    # On a loaded machine they may reach their deadline, which means no context and never a wrong one.
    assert all("(keys)" in context for context in contexts if context)
    assert "(keys)" in hook.context(PROMPT)
    assert ome("index")["cards"] == 51


def test_a_library_past_the_limit_is_refused_by_name(ome, library, monkeypatch):
    monkeypatch.setattr(builder, "MOST_CARDS", 2)
    add_many(library, 3)
    assert "the limit is 2" in ome("match", "widget0 calibration")["warnings"][0]


def test_hostile_cards_and_a_huge_prompt_fit_under_a_memory_cap(hook, library):
    library.add("keys", PROMPT)
    library.add("wordy", *(f"term{number} 词{number}" for number in range(9000)))
    library.write("huge.md", b"-" * 50_000_000)
    payload = {"hook_event_name": "UserPromptSubmit", "prompt": f"{PROMPT}. " + "log line\n" * 1_500_000}
    reply = hook(payload, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (300 << 20, 300 << 20)))
    assert "(keys)" in json.dumps(reply)


def test_a_build_in_several_processes_gives_the_same_index(ome, library):
    add_many(library, 30)
    library.write("broken.md", "no front matter")
    alone = ome("match", "widget7 calibration", "--explain")
    index_file(library).unlink()
    forking = (  # in a process of its own, since this one has threads
        "import os, sys; from ome_hooks import cli; from ome_hooks.index import compiling\n"
        "compiling._FILES_PER_PROCESS, os.cpu_count = 10, lambda: 2\n"
        "cli.run(['index']); sys.exit('multiprocessing.pool' not in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", forking], check=True, capture_output=True)
    together = ome("match", "widget7 calibration", "--explain")
    assert (together["diagnostics"], together["warnings"]) == (alone["diagnostics"], alone["warnings"])

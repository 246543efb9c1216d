"""The manual is true: its blocks run, its links lead somewhere, and it names what exists and nothing else.

A block that cannot run in a temporary home follows `<!-- not run here: PATH -->`, where PATH is what covers it.
"""

import json
import os
import re
import subprocess
import sys
from itertools import pairwise, takewhile
from pathlib import Path

import pytest
import typer
from markdown_it import MarkdownIt

from ome_hooks import cli
from ome_hooks.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md"), ROOT / "benchmarks/suites/README.md"])
RUNNERS = {"sh": ["bash", "-e", "-o", "pipefail", "-c"], "python": [sys.executable, "-c"]}
NOT_RUN = re.compile(r"<!-- not run here: (\S+) -->")
EVERYWHERE = {"--json", "--data-dir", "--cwd", "--help", "--install-completion"}
#: Named in order to say that it is not offered.
ABSENT = {"ome source"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def text_of(page):
    return page.read_text(encoding="utf-8")


def parsed(page):
    return MarkdownIt().enable("table").parse(text_of(page))


def inline(page, *kinds):
    return [child for token in parsed(page) for child in token.children or () if child.type in kinds]


def blocks(page):
    """Each runnable block's language and code, and what covers it if it is not run here."""
    return [
        (token.info, token.content, (excuse := NOT_RUN.match(before.content)) and excuse[1])
        for before, token in pairwise(parsed(page))
        if token.type == "fence" and token.info in RUNNERS
    ]


def anchors(page):
    titles = [title for opening, title in pairwise(parsed(page)) if opening.type == "heading_open"]
    headings = ["".join(part.content for part in title.children) for title in titles]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def commands():
    """Each command and group as it is typed, with its options."""

    def walk(name, command):
        yield name, {option for param in command.params for option in (*param.opts, *param.secondary_opts)}
        for word, below in getattr(command, "commands", {}).items():
            yield from walk(f"{name} {word}", below)

    return dict(walk("ome", typer.main.get_command(cli._app([]))))


@pytest.fixture
def reader(home, library, repository, _lexicon):
    """Runs code as someone who has the example cards, a project with a rule file, and a team's clone."""
    library.add_examples()
    project, _ = repository("shop")
    (project / "AGENTS.md").write_text("## Package manager\n\nWhen adding a dependency, use `pnpm` and never npm.\n")
    (project / "benchmarks").symlink_to(ROOT / "benchmarks")
    (home / "lessons").mkdir()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
    environment = {"HOME": str(home), "PATH": path, "XDG_CACHE_HOME": os.environ["XDG_CACHE_HOME"]}

    def run(language, code):
        if "ome uninstall" in code:  # it deletes the cache, which the other tests share
            (library.root / "indexes" / "cache-dir").unlink(missing_ok=True)
            del environment["XDG_CACHE_HOME"]
        options = {"cwd": project, "env": environment, "input": "", "capture_output": True, "encoding": "utf-8"}
        done = subprocess.run([*RUNNERS[language], code], timeout=120, **options)
        assert done.returncode == 0, f"{code}\n{done.stdout}{done.stderr}"

    return run


@each_page
def test_the_blocks_of_a_page_run_in_order(page, reader):
    assert blocks(page), "A page shows a command to paste."
    for language, code, covered_by in blocks(page):
        if covered_by:
            assert (ROOT / covered_by).is_file()
        else:
            reader(language, code)


@each_page
def test_links_lead_to_files_and_headings(page):
    broken = []
    for token in inline(page, "link_open", "image"):
        link = token.attrs.get("href") or token.attrs["src"]
        file, _, heading = link.partition("#")
        target = page.parent / file if file else page
        if "://" not in link and (not target.exists() or (heading and heading not in anchors(target))):
            broken.append(link)
    assert broken == []


@each_page
def test_the_commands_and_options_named_in_passing_exist(page, commands):
    for typed in {token.content for token in inline(page, "code_inline") if token.content.startswith("ome ")} - ABSENT:
        name = "ome"
        for word in takewhile(re.compile(r"[a-z][a-z-]*").fullmatch, typed.split()[1:]):
            if any(other.startswith(f"{name} ") for other in commands):
                name += f" {word}"
        assert name in commands, typed
        assert set(re.findall(r"--[a-z-]+", typed)) <= commands[name] | EVERYWHERE, typed


def test_every_command_has_its_line(commands):
    listed = text_of(ROOT / "docs/cli.md")
    leaves = [name for name in commands if not any(other.startswith(f"{name} ") for other in commands)]
    assert [name for name in leaves if not re.search(rf"`{name}[ `]", listed)] == []


def test_every_setting_is_documented_with_its_default():
    rows = re.findall(r"^\| `(\w+\.[\w.]+)` \| `(.+?)` \|", text_of(ROOT / "docs/configuration.md"), re.MULTILINE)
    assert {key: json.loads(default) for key, default in rows} == Settings().flat()


@pytest.mark.parametrize(
    ("name", "prompt"), [("README.md", r'Type "(.+?)"'), ("README.zh.md", r"输入“(.+?)”")], ids=["en", "zh"]
)
def test_a_readme_shows_a_real_entry_and_lists_every_page(name, prompt, library, hook):
    library.add_examples()
    readme = text_of(ROOT / name)
    entry = next(token.content for token in parsed(ROOT / name) if token.info == "text")
    assert set(entry.splitlines()) <= set(hook.context(re.search(prompt, readme)[1]).splitlines())
    assert [page.name for page in ROOT.glob("docs/*.md") if f"](docs/{page.name}) |" not in readme] == []

"""Each interface, opened on an installation: what can be timed through it, as functions of a prompt."""

import importlib
import json
import os
import subprocess
import sys
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count, cycle
from unittest import mock

import httpx

from benchmarks.hookbench import Installation, Json

Actions = dict[str, Callable[[str], object]]
#: What a command line and the HTTP API take of a prompt.
LONGEST_QUERY = 8192
_NUMBERS = count()


def environment(ome: Installation) -> dict[str, str]:
    return {"PATH": os.environ["PATH"], "HOME": str(ome.home), "OH_MY_EXPERIENCE_DATA_DIR": str(ome.home / "library")}


def hook_events(ome: Installation) -> Actions:
    def send(event: str, **fields: object) -> bytes:
        payload = {"hook_event_name": event, "session_id": uuid.uuid4().hex, "turn_id": "1", "cwd": str(ome.home)}
        return ome.run("hook", "run", "--provider", "codex", stdin=json.dumps(payload | fields).encode())

    shell = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    return {
        "hook: stop": lambda text: send("Stop", last_assistant_message=text),
        "hook: tool error": lambda text: send("PostToolUse", **shell, tool_response=f"Error: {text}"),
    }


def lesson() -> dict[str, str]:
    """A new one each time."""
    title = f"Keep retry {next(_NUMBERS)} idempotent"
    return {"title": title, "summary": "A retry paid twice.", "rule": "Store the event id.", "triggers": "spare term"}


def as_options(fields: dict[str, str]) -> list[str]:
    return [word for name, value in fields.items() for word in (f"--{name}", value)]


def shared_commands(ome: Installation, card: Json) -> Actions:
    """What oh-my-experience has too."""
    (project := ome.home / "app" / ".git").mkdir(parents=True)
    suite = {"experiences": [card], "cases": [{"id": "quiet", "prompt": "thanks", "expectNoMatches": True}]}
    (ome.home / "suite.json").write_text(json.dumps(suite))
    limits = cycle("345")

    def command(name: str, *arguments: str) -> Actions:
        return {f"ome {name}": lambda _: ome.run(*name.split(), *arguments, "--json")}

    actions: Actions = {
        "hook: prompt": ome.recall,
        "ome match": lambda text: ome.run("match", text[:LONGEST_QUERY], "--json"),
    }
    for name in ("version", "config get", "hook status", "stats", "experience list", "reflect list", "doctor"):
        actions |= command(name)
    return (
        actions
        | command("experience show", card["id"])
        | command("experience migrate-legacy")
        | command("eval recall", "--suite", "suite.json")
        | command("project init", "--cwd", str(project.parent))
        | command("project status", "--cwd", str(project.parent))
        | command("init", "--yes", "--provider", "claude")
        | command("uninstall", "--provider", "codex")
        | command("config preview", "retrieval.maxCards", "6")
        | {"ome config set": lambda _: ome.run("config", "set", "retrieval.maxCards", next(limits), "--json")}
        | _from_run_to_archive(ome)
    )


def _from_run_to_archive(ome: Installation) -> Actions:
    """Each step takes what the step before it made, so they are timed in this order and equally often."""
    waiver = ("--allow-incomplete-audit", "--incomplete-audit-reason", "benchmark")
    (ome.home / "candidates.json").write_text(json.dumps({"candidates": [lesson() | {"triggers": ["spare term"]}]}))
    steps: dict[str, Callable[[Json], list[str]]] = {
        "reflect start": lambda _: [],
        "reflect candidates": lambda made: [made["runId"], "--from-file", "candidates.json", *waiver],
        "reflect add": lambda made: [made["runId"], *as_options(lesson()), *waiver],
        "reflect decide": lambda made: [made["runId"], made["candidate"]["id"], "--action", "approve"],
        "reflect show": lambda made: [made["runId"]],
        "reflect apply": lambda made: [made["runId"]],
        "experience enable": lambda made: [made["drafts"][0]["id"]],
        "experience archive": lambda made: [made["id"]],
    }
    waiting: list[deque[Json]] = [deque() for _ in range(len(steps) + 1)]

    def take(number: int, name: str, _: str) -> None:
        arguments = steps[name](waiting[number].popleft() if number else {})
        waiting[number + 1].append(json.loads(ome.run(*name.split(), *arguments, "--json")))

    return {f"ome {name}": partial(take, number, name) for number, name in enumerate(steps)}


def own_commands(ome: Installation) -> Actions:
    return {
        "ome context prepare": lambda text: ome.run("context", "prepare", text[:LONGEST_QUERY]),
        "ome learn": lambda _: ome.run("learn", *as_options(lesson())),
    }


@contextmanager
def in_python(ome: Installation) -> Iterator[Actions]:
    """The Python API, and the plugin as Hermes loads it."""
    import ome_hooks

    ome.run("init", "--yes", "--provider", "hermes")
    plugins = str(ome.home / ".hermes" / "plugins")
    with mock.patch.dict(os.environ, environment(ome)), mock.patch.object(sys, "path", [plugins, *sys.path]):
        hermes = mock.Mock()
        with mock.patch.dict(sys.modules):
            importlib.import_module("ome").register(hermes)
        before_turn = dict(call.args for call in hermes.register_hook.call_args_list)["pre_llm_call"]
        yield {
            "Hermes plugin: prompt": lambda text: before_turn(user_message=text, session_id=uuid.uuid4().hex),
            "Python: match": lambda text: ome_hooks.match({"prompt": text, "cwd": str(ome.home)}),
        }


@contextmanager
def _serving(ome: Installation, *arguments: str) -> Iterator[subprocess.Popen[str]]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*ome.command, *arguments], env=environment(ome), cwd=ome.home, text=True, **pipes) as server:
        try:
            yield server
        finally:
            server.terminate()


def _address(server: subprocess.Popen[str]) -> str:
    return next(word for word in server.stdout.readline().split() if word.startswith("http")).rstrip(".")


@contextmanager
def over_mcp(ome: Installation) -> Iterator[Actions]:
    with _serving(ome, "mcp") as server:

        def call(method: str, **params: object) -> None:
            print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=server.stdin)
            server.stdin.flush()
            if (reply := json.loads(server.stdout.readline())).get("result", {"isError": True}).get("isError"):
                raise SystemExit(f"MCP refused: {reply}")

        call("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "bench", "version": "0"})
        print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=server.stdin)
        yield {"MCP: recall": lambda text: call("tools/call", name="recall", arguments={"task": text[:LONGEST_QUERY]})}


@contextmanager
def over_http(ome: Installation) -> Iterator[Actions]:
    with _serving(ome, "serve", "--port", "0") as server, httpx.Client(trust_env=False, timeout=120) as client:
        address = _address(server)

        def post(path: str, **body: object) -> None:
            client.post(address + path, json={"scope_id": "global"} | body).raise_for_status()

        yield {
            "HTTP: prepare": lambda text: post("/v1/context/prepare", query=text[:LONGEST_QUERY], assembly={}),
            "HTTP: match": lambda text: post("/v1/match", prompt=text[:LONGEST_QUERY]),
        }


@contextmanager
def web_pages(ome: Installation) -> Iterator[Actions]:
    with (
        _serving(ome, "ui", "--port", "0", "--no-open") as server,
        httpx.Client(trust_env=False, timeout=120, follow_redirects=True) as client,
    ):
        entrance = client.get(_address(server)).url
        (cookie,) = client.cookies.jar  # the pages lie under its path
        home = entrance.join(f"{cookie.path.rstrip('/')}/")

        def get(page: str, **form: str) -> None:
            origin = {"Origin": str(home.join("/")).rstrip("/")}
            client.request("POST" if form else "GET", home.join(page), data=form, headers=origin).raise_for_status()

        pages: Actions = {f"page: {page}": lambda _, page=page: get(page) for page in ("overview", "review", "library")}
        yield pages | {"page: workbench": lambda text: get("workbench", prompt=text[:LONGEST_QUERY])}

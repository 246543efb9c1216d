"""The plugin's tools and command, on the real `ome` and a stand-in for Hermes' plugin context."""

import json
import runpy
import subprocess
from importlib.resources import files

import pytest

from tests.conftest import OME


class Context(dict):
    def register_tool(self, name, toolset, schema, handler):
        self[name] = handler

    def register_command(self, name, handler, description):
        self[f"/{name}"] = handler


def run_ome(arguments, stdin):
    return subprocess.run([OME, *arguments], input=stdin, capture_output=True, encoding="utf-8").stdout


@pytest.fixture
def registered(tmp_path, ome, _lexicon):
    (tmp_path / "tools.py").write_bytes(files("ome_hooks.adapters.hermes").joinpath("plugin/tools.py").read_bytes())
    (tmp_path / "tools.json").write_text(json.dumps(ome("tool", "list")))

    def register(run=run_ome):
        runpy.run_path(str(tmp_path / "tools.py"))["register"](context := Context(), run)
        return context

    return register


def test_the_tool_and_both_commands_give_the_same_context(registered, ome):
    ome("memory", "add", "退款回调按 event.id 保证幂等。")
    hermes, asked = registered(), {"query": "退款回调  幂等", "max_bytes": 2000}
    reply = hermes["powercontext_prepare_context"](asked, task_id="any", session_id="-1")
    assert "保证幂等" in json.loads(reply)["content"]
    for command in ("/pc", "/powercontext"):
        assert hermes[command](f" call  prepare_context {json.dumps(asked, ensure_ascii=False, indent=1)}") == reply


@pytest.mark.parametrize("typed", ["", "{bad", "[]", '{"query": "x", "assembly": null}'])
def test_a_wrong_request_is_a_422(registered, typed):
    reply = json.loads(registered()["/pc"](f"call prepare_context {typed}"))
    assert (type(reply.pop("error")), reply) == (str, {"code": "invalid_request", "status": 422})


def test_any_other_command_gets_the_usage(registered):
    assert registered()["/pc"]("call submit {}").startswith("Usage: /pc call prepare_context")


def test_a_missing_program_is_an_error_reply(registered, tmp_path):
    hermes = registered(lambda arguments, stdin: subprocess.check_output([tmp_path / "gone"]))
    assert "ome doctor" in json.loads(hermes["ome_recall"]({"task": "x"}))["error"]

"""`ome serve` from outside: curl, PowerContext's own client, a fuzzer, and many clients at once."""

import json
import os
import select
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from ome_hooks.errors import OmeError
from ome_hooks.server.app import create_app

POWERCONTEXT_PYTHON = os.environ.get("POWERCONTEXT_PYTHON")  # read before `home` scrubs it
needs_the_client = pytest.mark.skipif(
    not POWERCONTEXT_PYTHON, reason="POWERCONTEXT_PYTHON does not name a Python with powercontext[client]==1.4.1"
)

# PowerContext's documented request and its two ways of sending it, which must work as they are.
REQUEST = {
    "scope_id": "project:demo",
    "query": "修改 OpenAPI 后，如何修复客户端契约不一致的问题？",
    "max_bytes": 8000,
    "assembly": {
        "format": "markdown",
        "sections": [{"family": "experience", "limit": 2}, {"family": "memory", "limit": 5}],
        "show": ["confidence", "recall_rank"],
    },
}
DEFAULT_URL = "http://127.0.0.1:8000"
CURL = r"""
curl --fail-with-body -sS http://127.0.0.1:8000/v1/context/prepare \
  -H 'Content-Type: application/json' --data-binary @prepare.json \
  | jq -j '.content // empty' > context.md
"""
PYTHON = """
import asyncio
import json
from pathlib import Path

from powercontext.client import PowerContextClient
from powercontext.http import PrepareContextRequest

async def export_context() -> None:
    request = PrepareContextRequest.model_validate(json.loads(Path("prepare.json").read_text(encoding="utf-8")))
    async with PowerContextClient("http://127.0.0.1:8000") as client:
        prepared = await client.prepare_context(request)
    Path("context.md").write_text(prepared.content or "", encoding="utf-8")

asyncio.run(export_context())
"""
TOPIC_AND_REFUSAL = """
import asyncio, json, sys
from powercontext.client import PowerContextClient, ServerResponseError
from powercontext.http import GetTopicMemoryRequest

async def read(url, token, artifact):
    async with PowerContextClient(url, token=token) as client:
        print((await client.get_liveness()).status)
        for scope in ("project:demo", "global"):
            request = GetTopicMemoryRequest.model_validate({"scope_id": scope, "artifact": json.loads(artifact)})
            try:
                print((await client.get_topic_memory(request)).detail)
            except ServerResponseError as error:
                print(error.status_code, error.code)

asyncio.run(read(*sys.argv[1:]))
"""


def run(*command, **variables):
    environment = {name: os.environ[name] for name in ("HOME", "PATH")} | variables
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def connected(url):
    return httpx.Client(base_url=url, trust_env=False, timeout=60)


@pytest.fixture
def documented(serve, demo, home):
    """The request in its file, and a server at the default address; at another port only if that one is taken."""
    (home / "prepare.json").write_text(json.dumps(REQUEST, ensure_ascii=False), encoding="utf-8")
    return serve(default_port=True)


def assert_exported(home, ome):
    exported = (home / "context.md").read_text(encoding="utf-8")
    assert "重新生成客户端" in exported
    assert exported == ome("context", "prepare", "--request", "prepare.json")["content"]


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("jq")), reason="curl or jq is missing")
def test_the_documented_curl_line_works(documented, home, ome):
    run("bash", "-o", "pipefail", "-c", CURL.replace(DEFAULT_URL, documented))
    assert_exported(home, ome)


@needs_the_client
def test_the_documented_python_works(documented, home, ome):
    run(POWERCONTEXT_PYTHON, "-c", PYTHON.replace(DEFAULT_URL, documented))
    assert_exported(home, ome)


@needs_the_client
def test_the_client_reads_topics_and_refusals_and_a_proxy_sees_nothing(serve, demo, ome, monkeypatch):
    token = ome("token", "create", "--scope", "project:demo")["token"]
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        proxies = dict.fromkeys(["HTTP_PROXY", "http_proxy", "ALL_PROXY"], f"http://127.0.0.1:{proxy.getsockname()[1]}")
        for name, value in proxies.items():
            monkeypatch.setenv(name, value)
        printed = run(POWERCONTEXT_PYTHON, "-c", TOPIC_AND_REFUSAL, serve(), token, json.dumps(demo), **proxies)
        assert printed.splitlines() == ["ok", "The ledger only grows.", "403 forbidden"]
        assert select.select([proxy], [], [], 0)[0] == []


def test_a_port_in_use_is_one_line_and_the_hook_still_recalls(ome, library, hook):
    library.add("refunds", "refund webhook")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        port = silent.getsockname()[1]
        said = f"ome: Port {port} on 127.0.0.1 is already in use. Choose another with --port.\n"
        assert ome.run("serve", "--port", port) == (1, "", said)
        assert "(refunds)" in hook.context("fix the refund webhook")


@pytest.mark.parametrize("host", ["0.0.0.0", "::", ""])
def test_an_address_beyond_loopback_needs_a_token(ome, library, host):
    """On the application alone, so that nothing would listen there even if the refusal broke."""
    with pytest.raises(OmeError, match="ome token create"):
        create_app(str(library.root), host)
    ome("token", "create", "--scope", "global")
    assert create_app(str(library.root), host).title == "ome"


def test_wrong_settings_stop_the_start(ome, monkeypatch):
    assert "--allow-host" in ome.error("serve", "--port", 0, "--allow-host", "*")
    monkeypatch.setenv("POWERCONTEXT_SERVER_RUNTIME_CONTEXT_ASSEMBLY_MAX_ENTRIES", "0")
    assert "positive integer" in ome.error("serve", "--port", 0)


def test_a_running_server_guards_its_host_origin_and_body(serve):
    with connected(serve("--allow-host", "Ome.Example:8443")) as client:
        assert client.get("/health", headers={"Host": "ome.example"}).status_code == 200
        assert client.get("/health", headers={"Host": "other.example"}).status_code == 403
        assert client.get("/health", headers={"Origin": "https://other.example"}).status_code == 403

        largest = json.dumps({"scope_id": "global", "query": "hello"}).encode().ljust(1 << 20)
        client.headers["Content-Type"] = "application/json"
        assert client.post("/v1/context/prepare", content=largest).status_code == 200
        for body in (largest + b" ", iter([largest, b" "])):  # with a stated length, and in chunks
            reply = client.post("/v1/context/prepare", content=body)
            assert (reply.status_code, reply.json()["error"]["code"]) == (413, "request_too_large")


def test_32_clients_at_once_see_no_error_while_the_indexes_are_built(serve, demo, ome):
    token = ome("token", "create", "--scope", "project:demo", "--scope", "global", "--write")["token"]
    url = serve()

    def visit(_):
        with connected(url) as client:
            client.headers["Authorization"] = f"Bearer {token}"
            prepared = [client.post("/v1/context/prepare", json=REQUEST).json()["content"] for _ in range(3)]
            rating = {"scope_id": "global", "card_id": "refunds", "rating": "helpful"}
            return client.post("/v1/feedback", json=rating).status_code, *prepared

    with ThreadPoolExecutor(32) as pool:
        ((status, *prepared),) = set(pool.map(visit, range(32)))
    assert status == 200
    assert all("重新生成客户端" in content for content in prepared)
    assert ome("stats")["cards"][0]["helpful"] == 32


def test_schemathesis_finds_no_server_error(serve, demo, ome, home):
    pytest.importorskip("schemathesis")
    token = ome("token", "create", "--scope", "project:demo", "--scope", "global", "--write")["token"]
    with connected(url := serve()) as client:
        document = client.get("/openapi.json", headers={"Authorization": f"Bearer {token}"}).json()
    # An invented scope id is refused before any operation runs, so the valid cases get real ones.
    for schema in document["components"]["schemas"].values():
        if "scope_id" in schema.get("properties", {}):
            schema["properties"]["scope_id"] = {"type": "string", "enum": ["project:demo", "global"]}
    (home / "openapi.json").write_text(json.dumps(document))
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    options = ["--checks", checks, "--max-examples", "40", "--seed", "1", "--suppress-health-check", "all"]
    program = Path(sys.executable).with_name("schemathesis")
    run(program, "run", "openapi.json", "--url", url, "-H", f"Authorization: Bearer {token}", *options)

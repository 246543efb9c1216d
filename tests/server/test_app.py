import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ome_hooks.api import context

PREPARE, TOPIC, MATCH, FEEDBACK = "/v1/context/prepare", "/v1/topic-memory/get", "/v1/match", "/v1/feedback"
ASKED = {"scope_id": "project:demo", "query": "OpenAPI 客户端契约不一致"}
MEMORY = {"family": "memory", "limit": 1}
RATING = {"scope_id": "project:demo", "card_id": "refunds", "rating": "helpful"}


def refusal(reply):
    """The status and code, once the envelope is known to be whole."""
    assert set(reply.json()) == {"error"}
    assert set(reply.json()["error"]) == {"code", "message", "details"}
    assert reply.headers["X-PowerContext-Request-ID"]
    assert "access-control-allow-origin" not in reply.headers
    return reply.status_code, reply.json()["error"]["code"]


@pytest.fixture
def bearer(ome):
    def make(*scopes, write=False):
        options = [word for scope in scopes for word in ("--scope", scope)] + ["--write"] * write
        return {"Authorization": f"Bearer {ome('token', 'create', *options)['token']}"}

    return make


def test_prepare_answers_with_exactly_four_keys(client, demo):
    ready = client.post(PREPARE, json=ASKED | {"assembly": {}, "explain": True}).json()
    assert list(ready) == ["schema", "status", "content", "content_bytes"]
    assert "重新生成客户端" in ready["content"]
    assert ready["content_bytes"] == len(ready["content"].encode())
    empty = client.post(PREPARE, json=ASKED | {"assembly": {"sections": []}}).json()
    assert empty == {"schema": ready["schema"], "status": "empty", "content": None, "content_bytes": 0}


@pytest.mark.parametrize(
    "change",
    [
        {"query": " \n"},
        {"query": "长" * 8193},
        {"query": "half a pair \ud800"},
        {"\ud800": 1},
        {"scope_id": ""},
        {"max_bytes": 511},
        {"max_bytes": "8000"},
        {"max_bytes": 8000.0},
        {"max_bytes": None},
        {"assembly": None},
        {"assembly": {"sort_by": "private-value"}},
        {"assembly": {"format": "private-value"}},
        {"assembly": {"sections": None}},
        {"assembly": {"sections": [MEMORY, MEMORY]}},
        {"assembly": {"sections": [MEMORY | {"limit": True}]}},
        {"assembly": {"sections": [{"family": "experience", "limit": 3}]}},
        {"assembly": {"show": ["confidence", "confidence"]}},
    ],
    ids=lambda change: ascii(change)[:50],
)
def test_a_wrong_field_is_named_and_its_value_is_not(client, change):
    body = json.dumps(ASKED | {"scope_id": "global"} | change)
    reply = client.post(PREPARE, content=body, headers={"Content-Type": "application/json"})
    assert refusal(reply) == (422, "invalid_request")
    assert set(reply.json()["error"]["details"]["errors"][0]) == {"type", "loc", "msg"}
    assert "private-value" not in reply.text


def test_the_query_limit_counts_characters(client, demo):
    assert client.post(PREPARE, json=ASKED | {"query": "长" * 8192}).status_code == 200


@pytest.mark.parametrize("body", [b"", b"{bad", b"[]", b"\xff\xfe\xfd", b"[" * 100_000, b"9" * 5000], ids=len)
def test_a_body_that_is_no_json_object_is_invalid(client, body):
    reply = client.post(PREPARE, content=body, headers={"Content-Type": "application/json"})
    assert refusal(reply) == (422, "invalid_request")


def test_a_file_saved_with_a_bom_is_read(client, demo):
    body = json.dumps(ASKED, ensure_ascii=False).encode("utf-8-sig")
    assert client.post(PREPARE, content=body, headers={"Content-Type": "application/json"}).json()["status"] == "ready"


def test_a_forgotten_content_type_is_named(client):
    reply = client.post(PREPARE, data=ASKED)
    assert refusal(reply) == (422, "invalid_request")
    assert "Content-Type" in reply.text


def test_the_cap_refuses_without_details_and_an_unknown_scope_wins(client, demo, monkeypatch):
    nine = ASKED | {"assembly": {"sections": [{"family": "memory", "limit": 8}, {"family": "profile", "limit": 1}]}}
    reply = client.post(PREPARE, json=nine)
    assert (refusal(reply), reply.json()["error"]["details"]) == ((422, "invalid_request"), None)
    assert refusal(client.post(PREPARE, json=nine | {"scope_id": "other"})) == (404, "scope_not_found")
    monkeypatch.setenv("POWERCONTEXT_SERVER_RUNTIME_CONTEXT_ASSEMBLY_MAX_ENTRIES", "16")
    assert client.post(PREPARE, json=nine).status_code == 200


def test_a_topic_is_read_at_exactly_its_revision(client, demo):
    def read(**change):
        return client.post(TOPIC, json={"scope_id": "project:demo", "artifact": demo | change})

    assert (read().json()["artifact"], read().json()["detail"]) == (demo, "The ledger only grows.")
    for missing in ({"revision": 99}, {"revision": 10**400}, {"artifact_id": "../../config"}):
        assert refusal(read(**missing)) == (404, "artifact_not_found")
    assert refusal(read(family="memory")) == (422, "invalid_request")


def test_match_takes_a_scope_id_and_never_a_path(client, repository, ome):
    root, shelf = repository()
    shelf.add("refunds", "refund webhook")
    ome("project", "init", "--cwd", root)
    asked = {"scope_id": "project:github.com/acme/shop", "prompt": "fix the refund webhook"}

    assert client.post(MATCH, json=asked | {"budget": {"maxChars": 6000}}).json()["cards"] == ["refunds"]
    assert client.post(MATCH, json=asked | {"scope_id": "global"}).json()["cards"] == []
    assert refusal(client.post(MATCH, json=asked | {"cwd": str(root)})) == (422, "invalid_request")
    for path in (str(root), "project"):
        assert refusal(client.post(MATCH, json=asked | {"scope_id": path})) == (404, "scope_not_found")


def test_a_damaged_library_is_unavailable_and_no_crash(client, demo, library):
    (library.root / "config.json").write_text("{bad")
    reply = client.post(MATCH, json={"scope_id": "global", "prompt": "refund webhook"})
    assert refusal(reply) == (503, "unavailable")
    assert "config.json" in reply.text


def test_unknown_paths_and_methods_use_the_envelope(client):
    assert refusal(client.get("/v1/scopes")) == (404, "not_found")
    assert refusal(client.get(PREPARE)) == (405, "method_not_allowed")


def test_health_and_openapi(client):
    assert client.get("/health").json() == client.get("/health/live").json() == {"status": "ok"}
    assert set(client.get("/openapi.json").json()["paths"]) == {PREPARE, TOPIC, MATCH, FEEDBACK, "/health"}


def test_once_a_token_exists_every_call_needs_one(client, demo, bearer):
    assert client.get("/health").status_code == 200
    token = bearer("project:demo", "global")
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": token["Authorization"][7:]}):
        for method, path in (("POST", PREPARE), ("GET", "/health"), ("GET", "/openapi.json")):
            reply = client.request(method, path, content="{bad", headers=headers)
            assert (refusal(reply), reply.headers["WWW-Authenticate"]) == ((401, "unauthorized"), "Bearer")
    assert client.post(PREPARE, json=ASKED, headers=token).json()["status"] == "ready"


def test_rights_are_checked_on_referenced_scopes_too(client, demo, bearer):
    alone = bearer("project:demo")
    assert refusal(client.post(PREPARE, json=ASKED, headers=alone)) == (403, "forbidden")
    assert refusal(client.post(MATCH, json={"scope_id": "project:demo", "prompt": "x"}, headers=alone))[0] == 403
    assert client.post(TOPIC, json={"scope_id": "project:demo", "artifact": demo}, headers=alone).status_code == 200


def test_a_token_cannot_tell_which_other_scopes_exist(client, demo, bearer):
    token = bearer("global")
    for scope in ("project:demo", "project:none"):
        assert refusal(client.post(PREPARE, json=ASKED | {"scope_id": scope}, headers=token)) == (403, "forbidden")
        assert refusal(client.post(TOPIC, json={"scope_id": scope, "artifact": demo}, headers=token))[0] == 403


def test_with_tokens_a_misshapen_field_has_the_access_code(client, demo, bearer):
    token = bearer("project:demo", "global")
    reply = client.post(PREPARE, json=ASKED | {"max_bytes": 1}, headers=token)
    assert (refusal(reply), reply.json()["error"]["details"]) == ((422, "invalid_access_request"), None)
    repeated = client.post(PREPARE, json=ASKED | {"assembly": {"sections": [MEMORY, MEMORY]}}, headers=token)
    assert refusal(repeated) == (422, "invalid_request")


def test_revoking_the_last_token_does_not_open_a_running_server(client, bearer, ome):
    token = bearer("global")
    assert client.get("/health", headers=token).status_code == 200
    ome("token", "revoke", ome("token", "list")["tokens"][0]["id"])
    assert [client.get("/health", headers=headers).status_code for headers in (token, {})] == [401, 401]


def test_damaged_tokens_let_nobody_in(client, library, bearer):
    bearer("global")
    (library.root / "tokens" / "tokens.json").write_text("")
    assert refusal(client.get("/health")) == (503, "unavailable")


def test_feedback_needs_a_write_token(client, demo, bearer, ome):
    assert refusal(client.post(FEEDBACK, json=RATING)) == (401, "unauthorized")
    for lacking in (bearer("project:demo", "global"), bearer("project:demo", write=True)):
        assert refusal(client.post(FEEDBACK, json=RATING, headers=lacking)) == (403, "forbidden")
    writer = bearer("project:demo", "global", write=True)

    assert client.post(FEEDBACK, json=RATING, headers=writer).json() == {"card_id": "refunds", "rating": "helpful"}
    unknown = client.post(FEEDBACK, json=RATING | {"card_id": "refund"}, headers=writer)
    assert refusal(unknown) == (404, "artifact_not_found")
    secret = client.post(FEEDBACK, json=RATING | {"note": "export API_KEY=f4ke9value2here"}, headers=writer)
    assert refusal(secret) == (422, "invalid_request")
    assert [(card["id"], card["helpful"]) for card in ome("stats")["cards"]] == [("refunds", 1)]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:3000"},
        {"Host": "other.example"},
        {"Host": "other.example:8000", "Origin": "http://other.example:8000"},
        {"Host": "127.0.0.1.other.example"},
        {"Host": "other.example@127.0.0.1"},
        {"Host": "[::1"},
    ],
    ids=str,
)
def test_a_foreign_origin_or_host_is_refused(client, headers):
    for method in ("POST", "OPTIONS"):
        assert refusal(client.request(method, PREPARE, json=ASKED, headers=headers)) == (403, "forbidden")


@pytest.mark.parametrize("host", ["localhost", "LocalHost:9", "127.0.0.1:8000", "[::1]:8000"])
def test_loopback_and_its_own_pages_are_answered(client, host):
    assert client.get("/health", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


@pytest.mark.filterwarnings("error::pydantic.warnings.UnsupportedFieldAttributeWarning")
def test_requests_share_a_few_threads_and_pydantic_has_no_complaint(client, demo, monkeypatch):
    threads, prepare = set(), context.prepare
    monkeypatch.setattr(context, "prepare", lambda *given: threads.add(threading.get_ident()) or prepare(*given))
    bodies = {
        "/v1/context/prepare": {"scope_id": "global", "query": "refund webhook"},
        "/v1/match": {"scope_id": "global", "prompt": "refund webhook"},
        "/v1/topic-memory/get": {"scope_id": "project:demo", "artifact": demo},
    }
    with client, ThreadPoolExecutor(8) as callers:
        statuses = set(callers.map(lambda path: client.post(path, json=bodies[path]).status_code, [*bodies] * 8))
    assert (statuses, len(threads) <= 2) == ({200}, True)

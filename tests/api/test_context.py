import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ome_hooks.api import context, records, scopes
from ome_hooks.errors import OmeError
from ome_hooks.gathering import CAP_VARIABLE
from ome_hooks.workspace import Workspace

QUERY = "the refund webhook retries time out"
FACT = "Refund webhook retries time out after thirty seconds."


def sections(**limits):
    return {"sections": [{"family": name.replace("_", "-"), "limit": limit} for name, limit in limits.items()]}


def prepare(scope_id="global", query=QUERY, cap=None, **fields):
    return context.prepare(Workspace(), {"scope_id": scope_id, "query": query} | fields, cap)


def cited(scope_id="global", **fields):
    pattern = r'Scope: "(.+)"\n    Artifact: family="(.+)", id="(.+)", revision=(\d+)'
    found = re.findall(pattern, prepare(scope_id, **fields).content or "")
    return [(scope, family, name, int(revision)) for scope, family, name, revision in found]


def add(family, text=FACT, scope="global", **fields):
    topic = (
        {"title": "Refund webhook retries", "summary": "When refund webhooks time out."} if family == "topic" else {}
    )
    return records.add(Workspace(), family, text, scope, **topic | fields)["record"]


def read_topic(name, revision, scope_id="global"):
    artifact = {"family": "topic-memory", "artifact_id": name, "revision": revision}
    return context.topic(Workspace(), {"scope_id": scope_id, "artifact": artifact})


def refusal(call, *arguments, **fields):
    with pytest.raises(OmeError) as caught:
        call(*arguments, **fields)
    return caught.value


@pytest.fixture
def everything(library):
    library.add("refunds", "refund webhook")
    return {family: add(family) for family in ("memory", "topic", "profile")}


def test_the_documented_request_works_once_its_scope_exists(ome, home):
    request = {
        "scope_id": "project:demo",
        "query": "修改 OpenAPI 后，如何修复客户端契约不一致的问题？",
        "max_bytes": 8000,
    }
    request["assembly"] = {"format": "markdown", "show": ["confidence", "recall_rank"]} | sections(
        experience=2, memory=5
    )
    (home / "prepare.json").write_text(json.dumps(request), encoding="utf-8-sig")
    assert "no scope 'project:demo'" in ome.error("context", "prepare", "--request", "prepare.json")

    ome("scope", "create", "project:demo")
    ome("memory", "add", "修改 OpenAPI 契约后要重新生成客户端。", "--scope-id", "project:demo")
    reply = ome("context", "prepare", "--request", "prepare.json")

    assert list(reply) == ["schema", "status", "content", "content_bytes"]
    assert (reply["schema"], reply["status"]) == ("powercontext.prepared-context.v1", "ready")
    assert ">     修改 OpenAPI 契约后要重新生成客户端。" in reply["content"]
    assert ome.text("context", "prepare", "--request", "prepare.json") == reply["content"] + "\n"


def test_the_command_assembles_for_the_folder_that_it_runs_in(ome, repository):
    root, _ = repository()
    ome("memory", "add", FACT, "--scope", "project", "--cwd", root)
    assert FACT in ome.text("context", "prepare", QUERY, "--assembly", "{}", "--cwd", root)
    assert ome.text("context", "prepare", QUERY, "--scope", "global", "--cwd", root) == ""
    assert "max_bytes" in ome.error("context", "prepare", QUERY, "--max-bytes", 511)
    assert "--assembly is not valid JSON" in ome.error("context", "prepare", QUERY, "--assembly", "{")


def test_each_way_to_leave_the_selection_open_means_what_the_contract_says(everything):
    kinds = [item["kind"] for item in json.loads(prepare().content.split("\n")[-2])["items"]]
    assert kinds == ["atomic-memory", "topic-memory", "experience"]
    assert [family for _, family, _, _ in cited(assembly={})] == ["atomic-memory", "experience"]
    empty = {"schema": "powercontext.prepared-context.v1", "status": "empty", "content": None, "content_bytes": 0}
    assert prepare(assembly={"sections": []}).dump() == empty


def test_the_byte_count_is_true_for_any_budget(everything):
    add("profile", "回答要简短。\t😀\n" * 300)

    @given(st.integers(512, 32768) | st.integers(512, 3000), st.sampled_from([{}, {"assembly": sections(profile=1)}]))
    def check(budget, fields):
        prepared = prepare(max_bytes=budget, **fields)
        assert prepared.content_bytes == len((prepared.content or "").encode()) <= budget
        assert (prepared.status == "ready") == bool(prepared.content)

    check()


def test_only_active_records_and_cards_are_assembled(library):
    library.add("refunds", "refund webhook", status="draft")
    for family in ("memory", "topic", "profile"):
        add(family, status="draft")
        records.archive(Workspace(), family, add(family)["id"])
        misplaced = Path(add(family)["path"])
        misplaced.write_text(misplaced.read_text().replace("status: active", "status: draft"))
    assert prepare(assembly=sections(profile=2, memory=2, topic_memory=2, experience=2)).status == "empty"


def test_a_card_tells_its_story_and_leaves_out_what_it_lacks(library):
    story = {"observation": "Paid twice.", "action": "Keyed on the event.", "evidence": ["No repeats since"]}
    library.add("refunds", "refund webhook", rule="Be idempotent.", recall={"confidence": "high"}, **story)
    assembly = sections(experience=1) | {"show": ["confidence"]}
    lines = [
        "Situation: Paid twice.",
        "Action: Keyed on the event.",
        "Outcome: No repeats since",
        "Lesson: Be idempotent.",
    ]
    assert (
        "Confidence: high\n    Truncated: no\n\n>     " + "\n>     ".join(lines) in prepare(assembly=assembly).content
    )

    library.add("refunds", "refund webhook", rule="Be idempotent.", criteria={"use_when": ["handling refunds"]})
    assert ">     Situation: handling refunds\n>     Lesson: Be idempotent.\n\n" in prepare(assembly=assembly).content
    assert "Confidence: unknown (not assessed)" in prepare(assembly=assembly).content


def test_a_card_edited_by_hand_is_cited_under_another_revision(library):
    library.add("refunds", "refund webhook", rule="One.")
    before = cited(assembly={})
    library.add("refunds", "refund webhook", rule="Two.")
    assert before[0][3] != cited(assembly={})[0][3]


def test_alike_memories_all_count_and_scopes_take_turns():
    scopes.create(Workspace(), "team")
    scopes.link(Workspace(), "global", "team")
    for region in ("Europe", "Asia", "Africa"):
        add("memory", f"{FACT} In {region} too.", "team")
        add("memory", f"{FACT} Not so in {region}.")
    assert [scope for scope, *_ in cited("team", assembly=sections(memory=5))] == ["team", "global"] * 2 + ["team"]


def test_references_go_one_hop_and_topics_none(everything):
    for name in ("near", "far"):
        scopes.create(Workspace(), name)
    scopes.link(Workspace(), "global", "near")
    scopes.link(Workspace(), "near", "far")
    assembly = sections(profile=2, memory=2, topic_memory=2, experience=2)

    assert [family for _, family, _, _ in cited("near", assembly=assembly)] == [
        "profile",
        "atomic-memory",
        "experience",
    ]
    assert cited("far", assembly=assembly) == []
    assert context.scopes_read(Workspace(), "far") == ["far", "near"]


def test_profiles_need_no_match_and_the_scopes_own_comes_first():
    add("profile", "Be brief.")
    scopes.create(Workspace(), "team")
    scopes.link(Workspace(), "global", "team")
    assert cited("team", assembly=sections(profile=1)) == [("global", "profile", "profile", 1)]
    add("profile", "Be thorough.", "team")
    assert [scope for scope, *_ in cited("team", assembly=sections(profile=8))] == ["team", "global"]


def test_a_topic_shows_the_passage_that_the_query_concerns():
    add("topic", "Billing owns this. Retries back off until the webhook is acknowledged. Ask in the channel.")
    body = "Title: Refund webhook retries\n\nSummary: When refund webhooks time out.\n\nSnippet: Retries back off until"
    assert body.replace("\n", "\n>     ") in prepare(assembly=sections(topic_memory=1)).content


def test_a_cited_topic_is_returned_exactly_or_not_at_all():
    made = add("topic", "First.")
    records.edit(Workspace(), "topic", made["id"], text="Second.")
    path = Path(made["path"])
    path.write_text(path.read_text().replace("Second.", "By hand."))
    by_hand = cited(assembly=sections(topic_memory=1))[0][3]
    assert [read_topic(made["id"], number).detail for number in (1, 2, by_hand)] == ["First.", "Second.", "By hand."]

    path.write_text(path.read_text().replace("By hand.", "Again."))
    for name, number in [(made["id"], by_hand), (made["id"], 3), (made["id"], 10**400), ("../x", 1), ("other", 1)]:
        assert refusal(read_topic, name, number).code == "artifact_not_found"


def test_no_draft_of_a_topic_can_be_read():
    made = add("topic", "Unreviewed.", status="draft")
    assert refusal(read_topic, made["id"], 1).code == "artifact_not_found"
    records.activate(Workspace(), "topic", made["id"])
    assert read_topic(made["id"], 2).detail == "Unreviewed."
    assert refusal(read_topic, made["id"], 1).code == "artifact_not_found"
    assert refusal(read_topic, made["id"], 2, "nowhere").code == "scope_not_found"


@pytest.mark.parametrize(
    "fields",
    [
        *(
            {"assembly": value}
            for value in (None, [], "{}", {"sort_by": "x"}, {"min_confidence": 1}, {"format": "json"})
        ),
        *({"assembly": {"sections": value}} for value in (None, [{"family": "memory"}], [{"limit": 1}])),
        {"assembly": {"sections": [{"family": "memory", "limit": 1}] * 2}},
        *({"assembly": sections(memory=limit)} for limit in (0, 9, True, "2", 2.0)),
        *({"assembly": sections(**limits)} for limits in ({"experience": 3}, {"skill": 1})),
        *({"assembly": {"show": value}} for value in (None, ["confidence"] * 2, ["score"])),
        *({"max_bytes": value} for value in (None, 511, 32769, "8000")),
        *({"query": value} for value in ("", " \n", "\u3000", None, "\ud800")),
        *({"scope_id": value} for value in ("", " ", "x" * 257)),
        {"bootstrap_receipt_id": "a b"},
        {"cwd": "/"},
    ],
    ids=ascii,
)
def test_a_malformed_request_is_refused_with_its_field(fields):
    error = refusal(prepare, **fields)
    assert error.code == "invalid_request"
    assert set(error.details["errors"][0]) == {"type", "loc", "msg"}
    assert error.details["errors"][0]["loc"][0] in fields


def test_the_cap_comes_from_the_argument_or_the_environment(monkeypatch):
    large = sections(memory=8, profile=8)
    error = refusal(prepare, assembly=large)
    assert (error.code, error.details) == ("invalid_request", None)
    assert refusal(prepare, "nowhere", assembly=large).code == "scope_not_found"
    assert prepare(assembly=large, cap=16).status == "empty"

    monkeypatch.setenv(CAP_VARIABLE, "16")
    assert prepare(assembly=large).status == "empty"
    monkeypatch.setenv(CAP_VARIABLE, "7")
    assert refusal(prepare, assembly={}).code == "invalid_request"
    assert prepare().status == prepare(assembly={"sections": []}).status == "empty"
    for wrong in ("0", "-1", "many"):
        monkeypatch.setenv(CAP_VARIABLE, wrong)
        assert CAP_VARIABLE in str(refusal(prepare, assembly={}))


def test_a_long_query_is_no_error_outside_http(everything):
    assert prepare(query=f"{QUERY}\n" + "." * 20_000).status == "ready"


@pytest.mark.parametrize("scope_id", ["project", "../scopes", "/", "GLOBAL"])
def test_a_scope_id_is_never_a_path_or_a_short_form(scope_id, repository, monkeypatch):
    monkeypatch.chdir(repository()[0])
    assert refusal(prepare, scope_id, assembly={"sections": []}).code == "scope_not_found"


def test_a_fault_inside_an_assembly_is_named_by_its_path_alone(ome):
    message = ome.error("context", "prepare", "x", "--assembly", '{"sections": [{"family": "memory", "limit": 0}]}')
    assert message == "The request is invalid: assembly.sections.0.limit: Input should be greater than or equal to 1"

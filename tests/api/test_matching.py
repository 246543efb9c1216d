import io
import json
import sys

import pytest

import ome_hooks

REQUEST = {"prompt": "Fix UI and validate in browser", "provider": "codex", "limit": 4, "budget": {"maxChars": 6000}}


def test_a_match_carries_its_scores_evidence_and_library(ome, repository):
    root, project = repository()
    project.add_examples()
    (match,) = ome("match", REQUEST["prompt"], "--cwd", root)["matches"]
    assert (match["rank"], match["id"], match["title"]) == (1, "browser-validation", "Browser Validation")
    assert (match["strongAnchor"], match["card"]["libraryScope"]) == (True, "project")
    assert {"triggers", "signals"} <= set(match["evidenceFamilies"])
    assert {"triggers", "ruleSignals"} <= {reason["field"] for reason in match["reasons"]}
    assert 40 <= match["postSelectionScore"] <= match["score"] <= 100
    assert min(match["rawScore"], match["rankScore"]) > 0


def test_a_request_gives_the_same_budgeted_context_in_python_and_on_the_command_line(ome, library, monkeypatch):
    library.add_examples()
    context = ome_hooks.match(REQUEST)
    assert (context.cards, context.truncated) == (["browser-validation"], False)
    assert context.budget_used_chars == len(context.additional_context)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(REQUEST).encode())))
    assert json.loads(ome.text("match", "--request", "-")) == context.model_dump()


def test_a_budget_too_small_for_one_card_gives_nothing(library):
    library.add_examples()
    context = ome_hooks.match(REQUEST | {"budget": {"maxChars": 300}})
    assert (context.cards, context.additional_context, context.truncated) == ([], "", True)


def test_a_wrong_request_names_its_field():
    with pytest.raises(ome_hooks.OmeError, match=r"budget\.maxChars"):
        ome_hooks.match(REQUEST | {"budget": {"maxChars": 0}})


def test_the_readable_account_says_why(ome, library):
    library.add("keys", "rotate the signing key")
    library.add("hsm", "rotate the signing key", criteria={"ignore_when": ["by hand"]})
    account = ome.text("match", "rotate the signing key by hand")
    assert "triggers: rotate the signing key" in account
    assert 'rejected: the prompt has its ignore_when phrase "by hand"' in account


def test_every_public_name_loads():
    assert all(getattr(ome_hooks, name).__name__ == name for name in ome_hooks.__all__)


def test_a_listed_or_matched_card_has_only_the_fields_of_a_shown_one(ome, library):
    library.add("refunds", "stripe refund webhook")
    fields = ome("experience", "show", "refunds")["card"].keys()
    assert ome("experience", "list")["experiences"][0].keys() == fields
    matched = ome("match", "stripe refund webhook")["matches"][0]["card"]
    assert matched.keys() - fields == {"libraryScope", "libraryPath", "projectRoot"}

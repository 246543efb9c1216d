import sys

import pytest

from ome_hooks.index import vocabulary

CARD = ("basement-flooding", "basement flooding")
PROMPT = "地下室 flooding"


def score(ome):
    return ome("match", PROMPT, "--explain")["diagnostics"]["candidates"][0]["score"]


@pytest.fixture(autouse=True)
def own_cache(home, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))


def test_related_words_reach_the_hook_without_the_model(ome, hook, library, monkeypatch):
    pytest.importorskip("sentence_transformers", reason="the [semantic] extra is not installed")
    sample = [*vocabulary.words_to_embed()[::100], "basement", "地下室"]  # all of them take minutes
    monkeypatch.setattr(vocabulary, "words_to_embed", lambda: sorted(set(sample)))
    library.add(*CARD)
    by_words = score(ome)

    assert ome("index", "--semantic")["semantic"]
    assert score(ome) > by_words
    library.add(*CARD, rule="Edited since.")
    assert "(basement-flooding)" in hook.context(PROMPT)
    assert "(basement-flooding)" in hook.context("basement flooding")

    library.add(*CARD)
    assert not ome("index", "--no-semantic")["semantic"]
    assert score(ome) == by_words


def test_a_model_that_cannot_be_loaded_is_named_and_switches_nothing_on(ome, home):
    pytest.importorskip("sentence_transformers", reason="the [semantic] extra is not installed")
    ome("config", "set", "recall.semantic.model", home / "no" / "model")
    assert "could not be loaded" in ome.error("index", "--semantic")
    assert ome("config", "get", "recall.semantic.enabled")["value"] is False


def test_without_the_extra_the_error_says_how_to_get_it(ome, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    assert "OME_EXTRAS=semantic" in ome.error("index", "--semantic")

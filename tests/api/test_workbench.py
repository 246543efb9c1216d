import pytest

from ome_hooks.api import workbench
from ome_hooks.errors import OmeError
from ome_hooks.workspace import Workspace


def trial(prompt):
    return workbench.trial(Workspace(), prompt, "codex")


def teach(lesson, wording, card="refunds"):
    return workbench.teach(Workspace(), card, "global", lesson, wording, wording, "codex")


@pytest.mark.parametrize(
    ("prompt", "marked"),
    [
        ("Hello… the Refund Webhooks, again", ["Refund Webhooks"]),
        ("你好，退款回调又来了。", ["退款回调"]),
        ("㈱ cafe\u0301 🙂 it’s ｒｅｆｕｎｄ ｗｅｂｈｏｏｋ!", ["ｒｅｆｕｎｄ ｗｅｂｈｏｏｋ"]),
    ],
)
def test_matched_words_are_marked_as_they_were_typed(library, prompt, marked):
    library.add("refunds", "refund webhook", "退款回调")
    pieces = trial(prompt)["pieces"]
    assert "".join(piece["text"] for piece in pieces) == prompt
    assert [piece["text"] for piece in pieces if piece["cards"]] == marked


def test_the_text_is_the_hooks_with_its_memories_and_nothing_is_recorded(library, ome, hook):
    library.add("refunds", "refund webhook")
    ome("memory", "add", "The refund webhook runs in the billing service.")
    context = trial("fix the refund webhook")["context"]
    assert ome("stats")["prompts"] == 0
    assert "billing service" in context
    assert context == hook.context("fix the refund webhook")


def test_a_card_is_not_called_shown_where_the_hook_would_inject_nothing(library, ome):
    library.add("refunds", "refund webhook")
    assert trial("ome match refund webhook")["context"] == ""
    ome("config", "set", "retrieval.additionalContextMaxChars", 10)
    (card,) = trial("fix the refund webhook")["cards"]
    assert (card["shown"], card["verdict"].partition(":")[0]) == (False, "left out")


def test_a_near_miss_ends_a_wrong_recall_and_an_example_takes_it_back(library, ome):
    library.add("refunds", "refund webhook")
    prompt = "refund webhook: draw a watercolour mascot sticker"
    effect = teach("near miss", prompt)
    assert (effect["before"]["shown"], effect["mended"]) == (True, True)
    assert (ome.recalled(prompt), ome.recalled("fix the refund webhook")) == ([], ["refunds"])
    assert teach("example", prompt.upper())["mended"]
    assert ome("experience", "show", "refunds")["card"]["nearMisses"] == []


def test_a_lesson_that_changes_nothing_is_not_called_a_repair(library):
    library.add("refunds", "refund webhook", scope={"level": "project", "project_key": "github.com/acme/other"})
    assert not teach("example", "fix the refund webhook")["mended"]


@pytest.mark.parametrize("wording", [" ", "word " * 200, "use the key AKIA" + "Q7R2M5N8P3T6V9W4"])
def test_a_blank_long_or_secret_example_is_refused(library, wording):
    path = library.add("refunds", "refund webhook")
    before = path.read_bytes()
    with pytest.raises(OmeError):
        teach("example", wording)
    assert path.read_bytes() == before

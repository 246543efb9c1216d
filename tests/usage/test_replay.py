"""Cooling over many conversations. Run with `-s` to see the counts.

A story has one narrow card and 218 loosely related prompts, four in five of them typed in other repositories. The model
cites cards where they help: another card before these prompts, and none during them.
"""

import random
import re
import shutil
import tomllib
from itertools import cycle
from pathlib import Path

import pytest

from benchmarks import labelled
from benchmarks.hookbench import SHOWN_ID, card_markdown
from ome_hooks.usage import cooling

STORIES = Path(__file__).with_name("stories")


@pytest.fixture
def places(repository):
    """The first is where the stories' cards were learned."""
    names = ("chat2x", "shop", "admin", "portal", "gateway")
    return [repository(name, f"https://github.com/acme/{name}")[0] for name in names]


@pytest.fixture
def off_and_on(ome, library):
    """Runs a replay without governance, forgets it, and runs it with."""

    def both(replay):
        ome("config", "set", "recall.governance", "off")
        ungoverned = replay()
        shutil.rmtree(library.root / "usage")
        ome("config", "set", "recall.governance", "on")
        return ungoverned, replay()

    return both


@pytest.mark.parametrize("name", [path.stem for path in sorted(STORIES.iterdir())])
def test_governance_cuts_the_noise_and_keeps_the_prompts_that_the_card_was_written_for(
    ome, talk, library, places, off_and_on, name
):
    story = tomllib.loads((STORIES / f"{name}.toml").read_text(encoding="utf-8"))
    loose = [prompt.strip() for prompt in re.split(r"[|\n]", story["loosely_related"].strip())]
    assert len(set(loose)) == 218
    library.add("narrow", **story["card"])
    other = library.add("refunds", "stripe refund webhook")

    def gets_it(chat, prompt):
        return "narrow" in SHOWN_ID.findall(chat.ask(prompt))

    def replay():
        first = talk(places[0])
        first.ask("fix the stripe refund webhook")
        first.answer(f"Used 1 card: [it](<{other}>)")
        noise = 0
        for prompt, place in zip(loose, cycle(places)):
            noise += gets_it(chat := talk(place), prompt)
            chat.answer()
        return noise, *(sum(gets_it(talk(place), prompt) for prompt in story["on_target"]) for place in places[:2])

    off, on = off_and_on(replay)
    queue = [(item["id"], item["kind"]) for item in ome("govern")["queue"]]
    print(f"\n{name}: loose, then on target at home and away: {off} off, {on} on")
    # A card that seldom shows still has to be ignored a few times before anything is known.
    assert on[0] <= max(off[0] / 10, 2 * cooling.FORGIVEN) < off[0]
    assert on[1] >= off[1] - 2
    assert ("narrow", "noisy") in queue


def test_good_cards_are_not_cooled_away_by_a_model_that_often_forgets_to_cite(talk, library, places, off_and_on):
    cards, cases = labelled.variants("web-team")["plain"], labelled.cases("web-team")["cases"]
    links = {card["id"]: library.write(f"{card['id']}.md", card_markdown(card)) for card in cards}

    def replay():
        chance, served = random.Random(0), 0
        for case in 3 * chance.sample(cases, len(cases)):
            chat = talk(chance.choice(places[:3]))
            cited = {name for name in case["expectedCards"] if chance.random() < 0.5}
            right = set(case["expectedCards"]).intersection(SHOWN_ID.findall(chat.ask(case["prompt"])))
            chat.answer(" ".join(["Done.", *(str(links[name]) for name in right & cited)]))
            served += len(right)
        return served

    off, on = off_and_on(replay)
    print(f"\nright cards shown: {off} off, {on} on")
    assert on >= 0.97 * off > 0

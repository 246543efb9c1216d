"""A narrow card among 218 loosely related prompts, four in five of them from other repositories.

The model cites the card where it helps, which is once before these prompts and never during them. Run with `-s` to
see the counts.
"""

import re
import shutil
import tomllib
from itertools import cycle
from pathlib import Path

STORY = tomllib.loads(Path(__file__).with_name("nuxt_story.toml").read_text(encoding="utf-8"))
LOOSE = [prompt.strip() for prompt in re.split(r"[|\n]", STORY["loosely_related"].strip())]


def replay(talk, places, link):
    """How often the loose prompts got the card, and then how often those that it was written for, in every place."""
    first = talk(places[0])
    assert first.ask(STORY["on_target"][0])
    first.answer(f"Used 1 card: [it](<{link}>)")
    noise = 0
    for prompt, place in zip(LOOSE, cycle(places)):
        chat = talk(place)
        noise += bool(chat.ask(prompt))
        chat.answer()
    return noise, sum(bool(talk(place).ask(prompt)) for prompt in STORY["on_target"] for place in places)


def test_governance_cuts_the_noise_and_keeps_the_prompts_that_the_card_was_written_for(ome, talk, library, repository):
    assert len(set(LOOSE)) == 218
    link = library.add("nuxt-build", **STORY["card"])
    names = ("chat2x", "shop", "admin", "portal", "gateway")
    places = [repository(name, f"https://github.com/acme/{name}")[0] for name in names]

    ome("config", "set", "recall.governance", "off")
    ungoverned, served_ungoverned = replay(talk, places, link)
    shutil.rmtree(library.root / "usage")
    ome("config", "set", "recall.governance", "on")
    governed, served = replay(talk, places, link)

    queue = [(item["id"], item["kind"]) for item in ome("govern")["queue"]]
    print(f"\nloose: {ungoverned} off, {governed} on; on target: {served_ungoverned} off, {served} on")
    assert served == served_ungoverned == len(STORY["on_target"]) * len(places)
    assert governed <= ungoverned / 2
    assert queue == [("nuxt-build", "noisy")]

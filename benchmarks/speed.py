"""Time each feature through each interface, with oh-my-experience beside it where it has the feature.

python -m benchmarks.speed --ome PATH [--peer PATH] [--cards 100 1000 10000]

`--ome` should be an ordinary install, not an editable one. The prompts are those of the held-out suite.
"""

import argparse
import random
import shlex
import shutil
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from benchmarks import doors, labelled
from benchmarks.hookbench import Installation, grown, installed

SUITE = labelled.HELD_OUT[0]
#: The features whose time depends on the prompt.
TAKES_TEXT = ("prompt", "stop", "error", "match", "prepare", "recall", "workbench")


def milliseconds(action: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    action(*arguments)
    return 1000 * (time.perf_counter() - start)


def cold_paths(ome: Installation, prompts: list[str]) -> dict[str, float]:
    shutil.rmtree(ome.home / ".cache")
    first_build = milliseconds(ome.run, "index")
    card, after_edit = next(ome.home.glob("library/experiences/active/*.md")), []
    for prompt in prompts[:5]:
        card.write_bytes(card.read_bytes() + b"\nOne more line.\n")
        after_edit.append(milliseconds(ome.recall, prompt))
    return {"first build, lexicon included": first_build, "first prompt after an edit": median(after_edit)}


def measure(options: argparse.Namespace, size: int) -> dict[str, str]:
    cards = grown(labelled.variants(SUITE)["plain"], size)
    typed = [case["prompt"] for case in labelled.cases(SUITE)["cases"]]
    short = random.Random(0).sample(typed, options.runs)
    long = "\n".join(random.Random(0).choices(typed, k=20_000)).encode()[:1_000_000].decode(errors="ignore")
    python = str(Path(shlex.split(options.ome)[0]).resolve().with_name("python"))

    with ExitStack() as stack:
        ome = stack.enter_context(installed(options.ome, cards, ["index"]))
        cells = {name: f"{time:.0f}" for name, time in cold_paths(ome, short).items()}
        peer = options.peer and stack.enter_context(installed(options.peer, cards, []))
        theirs = doors.shared_commands(peer, cards[0]) if peer else {}
        ours: doors.Actions = {"bare Python": lambda _: subprocess.run([python, "-c", "pass"], capture_output=True)}
        ours |= doors.shared_commands(ome, cards[0]) | doors.hook_events(ome) | doors.own_commands(ome)
        for door in (doors.in_python, doors.over_mcp, doors.over_http, doors.web_pages):
            ours |= stack.enter_context(door(ome))

        for name, action in ours.items():
            contenders = [action, theirs[name]] if name in theirs else [action]
            for one in contenders:
                one(short[0])
            times = zip(*[[milliseconds(one, prompt) for one in contenders] for prompt in short], strict=True)
            own, *other = map(median, times)
            cells[name] = f"{own:.1f}" if own < 20 else f"{own:.0f}"
            if name.endswith(TAKES_TEXT):
                cells[name] += f" / {median(milliseconds(action, long) for _ in range(3)):.0f}"
            cells[name] += "".join(f" ({time:.0f})" for time in other)
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--ome", required=True)
    parser.add_argument("--peer")
    parser.add_argument("--cards", type=int, nargs="+", default=[100, 1000, 10_000])
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()
    rows: dict[str, list[str]] = defaultdict(list)
    for size in options.cards:
        for name, cell in measure(options, size).items():
            rows[name].append(cell)
    print("| Median ms: short / long prompt (peer) |", " | ".join(f"{size:,} cards" for size in options.cards), "|")
    print("|---" * (len(options.cards) + 1) + "|")
    for name, cells in rows.items():
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()

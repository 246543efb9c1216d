"""What was shown and what was used: the `usage/` folder of the global library.

Hooks and feedback append to the `journal`. `folding` adds its entries up in the `rollup`, and derives from that the
small `cooling` table. A prompt reads only that table and its own `conversation`.
"""

import os

COOLING = "cooling.jsonl"
#: How long a journal segment and an idle conversation are kept.
KEPT_DAYS = 30
DAY = 86_400


def path(data_dir: str, *names: str) -> str:
    return os.path.join(data_dir, "usage", *names)


def cooling_table(data_dir: str) -> bytes:
    """Here rather than in `cooling`, so that a prompt imports nothing more while no card is cooled or muted."""
    try:
        with open(path(data_dir, COOLING), "rb") as file:
            return file.read()
    except OSError:
        return b""

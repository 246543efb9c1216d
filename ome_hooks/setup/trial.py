"""Running a hook command for real, on an example card in a library of its own.

The user's journal stays as it is, so a trial is never taken for a host's own call.
"""

import json
import os
import subprocess
import time
from typing import NamedTuple

from ome_hooks.context.frame import HEADING
from ome_hooks.errors import OmeError
from ome_hooks.files import write_atomic
from ome_hooks.library.folders import ACTIVE, Library
from ome_hooks.setup.installation import example_cards
from ome_hooks.text import one_line
from ome_hooks.workspace import Workspace

PROMPT = "The Stripe refund webhook inserts a second row when it is retried"
_CARD = "refund-webhook-idempotency.md"


class Trial(NamedTuple):
    context: str
    milliseconds: int


def run(workspace: Workspace, command: list[str], timeout: int) -> Trial:
    """Raises OmeError, with a cause that reads on from "the hook", unless the card comes back."""
    library = Library(os.path.join(workspace.cache.folder, "trial"), "global")
    if not os.path.exists(card := library.path(ACTIVE, _CARD)):
        write_atomic(card, example_cards()[_CARD])
    prepared = Workspace(library.root, library.root)
    _ = prepared.settings, prepared.index(library)  # so that the time is that of an ordinary prompt

    # Each host finds the prompt under its own key. Without a session, no card counts as shown before.
    payload = {"prompt": PROMPT, "user_message": PROMPT, "cwd": library.root}
    started = time.monotonic()
    try:
        done = subprocess.run(
            command,
            input=json.dumps(payload),
            env=os.environ | {"OH_MY_EXPERIENCE_DATA_DIR": library.root},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        raise OmeError(f"gave no answer in {timeout} seconds") from None
    except OSError as error:
        raise OmeError(f"could not be started: {error}") from None
    if HEADING not in (context := _context(done.stdout)):
        said = (done.stderr.strip() or done.stdout.strip() or "nothing").splitlines()[-1]
        raise OmeError(f"did not recall the example card; it printed {one_line(said, 200)}")
    return Trial(context, round(1000 * (time.monotonic() - started)))


def _context(printed: str) -> str:
    try:
        reply = json.loads(printed)
        return str(reply.get("context") or reply["hookSpecificOutput"]["additionalContext"])
    except (ValueError, LookupError, AttributeError):
        return ""

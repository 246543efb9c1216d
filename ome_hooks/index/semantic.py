"""The `[semantic]` extra: an embedding model finds related words ahead of time, so the hook loads no model.

The words compared are the language's, not the library's. Scores stay independent of the other cards, and a card
written or edited later gains at once.
"""

import os
from collections.abc import Callable
from typing import Any

from ome_hooks.errors import OmeError

_LEAST_SIMILAR = 0.75
_NEIGHBOURS = 4
_BATCH = 512


def related_words(model: str, words: list[str], progress: Callable[[int, int], None]) -> dict[str, list[str]]:
    """For each word, those that are among its nearest and have it among theirs."""
    encoder = _load(model)
    import numpy as np

    starts = range(0, len(words), _BATCH)
    batches = []
    for done, start in enumerate(starts):
        batches.append(encoder.encode(words[start : start + _BATCH], batch_size=_BATCH, show_progress_bar=False))
        progress(done, 2 * len(starts))
    vectors = np.vstack(batches)
    # All single words lean the same way in a sentence model; what is left tells them apart.
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)

    nearest: list[list[int]] = []
    for done, start in enumerate(starts, len(starts) + 1):
        for own, similarities in enumerate(vectors[start : start + _BATCH] @ vectors.T, start):
            close = [int(other) for other in np.flatnonzero(similarities >= _LEAST_SIMILAR) if other != own]
            nearest.append(sorted(close, key=similarities.__getitem__, reverse=True)[:_NEIGHBOURS])
        progress(done, 2 * len(starts))
    mutual = {words[own]: [words[at] for at in close if own in nearest[at]] for own, close in enumerate(nearest)}
    return {word: others for word, others in mutual.items() if others}


def _load(model: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise OmeError("Semantic matching needs its extra. In a clone, run: OME_EXTRAS=semantic ./install.sh") from None
    try:
        return SentenceTransformer(os.path.expanduser(model))
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise OmeError(f"The model {model} (recall.semantic.model) could not be loaded: {cause}") from None
